package dev.tally.config;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tally.event.IdRange;
import dev.tally.fault.SettingException;
import dev.tally.redis.RedisUrl;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The file's table of id ranges and their servers, in ascending order. */
final class RangeTable {
    static final String KEY = "ranges";

    record Row(IdRange ids, RedisUrl redis) {}

    private RangeTable() {}

    static List<Row> read(SettingSources sources, ConfigErrors errors) {
        JsonNode table = sources.section(KEY);
        String location = sources.locationInFile(KEY);
        if (table.isMissingNode()) {
            return List.of();
        }
        if (!table.isArray() || table.isEmpty()) {
            errors.add(location + " must be a list of rows, each with from, to and redis");
            return List.of();
        }
        if (sources.isSet(Setting.REDIS)) {
            errors.add(location + " names the servers, so --redis, TALLY_REDIS and redis must be left out");
        }
        List<Row> rows = new ArrayList<>();
        for (int i = 0; i < table.size(); i++) {
            String rowLocation = location + ", row " + (i + 1);
            sources.checkKeys(table.path(i), List.of("from", "to", "redis"), rowLocation);
            try {
                rows.add(row(table.path(i)));
            } catch (SettingException e) {
                errors.add(rowLocation + ": " + e.getMessage());
            }
        }
        rows.sort(Comparator.comparingLong(row -> row.ids().from()));
        for (int i = 1; i < rows.size() && rows.size() == table.size(); i++) {
            IdRange lower = rows.get(i - 1).ids();
            IdRange upper = rows.get(i).ids();
            if (upper.from() <= lower.to()) {
                errors.add(location + ": " + lower + " and " + upper + " overlap (both ends are included)");
            } else if (upper.from() - 1 != lower.to()) {
                errors.add(location + " has a gap at " + new IdRange(lower.to() + 1, upper.from() - 1));
            }
        }
        return List.copyOf(rows);
    }

    private static Row row(JsonNode node) {
        IdRange ids = new IdRange(id(node, "from"), node.hasNonNull("to") ? id(node, "to") : Long.MAX_VALUE);
        if (ids.from() > ids.to()) {
            throw new SettingException("from is greater than to");
        }
        try {
            return new Row(ids, SettingParsers.redisUrl(node.path("redis").asText()));
        } catch (SettingException e) {
            throw new SettingException("redis " + e.getMessage());
        }
    }

    private static long id(JsonNode row, String key) {
        try {
            return Long.parseLong(row.path(key).asText().replace("_", ""));
        } catch (NumberFormatException e) {
            throw new SettingException(key + " must be a whole number of at most 64 bits");
        }
    }
}
