package dev.tally.store.leaders;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.tally.redis.Resp;
import dev.tally.store.format.HashFields;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiConsumer;

/** Ranks the counters of a live hash, in a list for each series. */
final class LiveLists {
    /** Lua compares numbers up to this exactly. A counter that is further from zero is always listed. */
    private static final long MAX_BOUND = 99_999_999_999_999L;

    private static final JsonFactory JSON = new JsonFactory();

    private final int depth;
    private final Map<String, LeaderList> bySeries = new HashMap<>();

    LiveLists(int depth) {
        this.depth = depth;
    }

    /** Takes fields and values in turn. False once there are too many series. */
    boolean addPage(List<?> page) {
        for (int i = 0; i < page.size(); i += 2) {
            String field = Resp.text(page.get(i));
            int seriesEnd = seriesEnd(field);
            if (seriesEnd > 0) {
                LeaderList list = of(field.substring(0, seriesEnd));
                try {
                    list.offer(field.substring(seriesEnd + 1), Long.parseLong(Resp.text(page.get(i + 1))));
                } catch (NumberFormatException wideOrForeign) {
                    list.offer(field.substring(seriesEnd + 1), Long.MAX_VALUE);
                    list.widen(Long.MIN_VALUE, 0);
                }
            }
        }
        return !hasTooManySeries();
    }

    boolean hasTooManySeries() {
        return bySeries.size() >= LeaderLimits.MAX_SERIES;
    }

    /** Shortens the lists to their share of so many entries in all, where that is less than they have. */
    void limitTo(int entries) {
        bySeries.values().forEach(list -> list.limitTo(entries / bySeries.size()));
    }

    /** Negative unless the field is an entity's counter. */
    private static int seriesEnd(String field) {
        int end = field.indexOf(HashFields.BEFORE_ENTITY);
        return end == field.length() - 1 ? -1 : end;
    }

    /** Empty lists, whose bounds can only be wider than these. */
    LiveLists withSameBounds(int newDepth) {
        LiveLists other = new LiveLists(newDepth);
        bySeries.forEach((series, list) -> other.of(series).widen(low(list), high(list)));
        return other;
    }

    LeaderList of(String series) {
        return bySeries.computeIfAbsent(series, unused -> new LeaderList(depth));
    }

    void forEach(BiConsumer<String, LeaderList> visitor) {
        bySeries.forEach(visitor);
    }

    /** Whether a field is a counter that lies outside the {@link #bounds}. */
    boolean isOutsideBounds(String field, String value) {
        int seriesEnd = seriesEnd(field);
        if (seriesEnd <= 0) {
            return false;
        }
        LeaderList list = of(field.substring(0, seriesEnd));
        try {
            long count = Long.parseLong(value);
            return count > high(list) || count < low(list);
        } catch (NumberFormatException wideOrForeign) {
            return true;
        }
    }

    /** As {@code flush.lua} reads them. The id makes each text unique, so that it can serve as a version. */
    String bounds() {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = JSON.createGenerator(text)) {
            json.writeStartObject();
            json.writeStringField("id", UUID.randomUUID().toString());
            for (Map.Entry<String, LeaderList> series : bySeries.entrySet()) {
                json.writeFieldName(series.getKey() + HashFields.BEFORE_ENTITY);
                json.writeArray(new long[] {low(series.getValue()), high(series.getValue())}, 0, 2);
            }
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    private static long low(LeaderList list) {
        return Math.max(list.lowest(), -MAX_BOUND);
    }

    private static long high(LeaderList list) {
        return Math.min(list.bound(), MAX_BOUND);
    }
}
