package dev.tally.store.leaders;

import dev.tally.redis.ReplyReader;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.store.format.KeyNames;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.Shards;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;

/** The stored leaders of one shard's sealed month. They count only while their header has the month's stamp. */
final class MonthLeaders {
    private static final Script FETCH = LuaSource.load("leaders/fetch-month-leaders.lua");
    private static final Script WRITE = LuaSource.load("leaders/write-month-leaders.lua");

    /**
     * @param days a bit for each day of the month that has a list
     * @param decreases how many negative counts have been sealed since the lists were made anew
     */
    record Header(String stamp, long days, long decreases, Set<String> series) {
        static Header of(String stamp) {
            return new Header(stamp, 0, 0, Set.of());
        }

        static Header parse(String text) {
            List<String> lines = Arrays.asList(text.split("\n", -1));
            String[] words = lines.get(0).split(" ", -1);
            return new Header(
                    words[0],
                    Long.parseLong(words[1]),
                    Long.parseLong(words[2]),
                    new LinkedHashSet<>(lines.subList(1, lines.size())));
        }

        String text() {
            List<String> lines = new ArrayList<>(List.of(stamp + " " + days + " " + decreases));
            lines.addAll(series);
            return String.join("\n", lines);
        }
    }

    /** @param header empty if there are no leaders */
    record Stored(String header, long entities, List<byte[]> lists) {}

    private final Shards shards;
    private final int shard;
    private final YearMonth month;

    MonthLeaders(Shards shards, int shard, YearMonth month) {
        this.shards = shards;
        this.shard = shard;
        this.month = month;
    }

    MonthLists emptyLists(long entities, int series, IntPredicate listedDays) {
        int depth = LeaderLimits.depth(entities, series, shards.layout().shards());
        return new MonthLists(shards.layout().periods(), month, depth, day -> true, listedDays);
    }

    Stored fetch(Iterable<String> fields) {
        List<byte[]> arguments = Resp.arguments(KeyNames.sealed(month));
        fields.forEach(field -> arguments.add(Resp.utf8(field)));
        ReplyReader reply = new ReplyReader(shards.run(shards.call(shard, FETCH, arguments)));
        return new Stored(reply.text(), reply.number(), reply.byteStrings());
    }

    /** Stores lists of the whole month, unless that has changed or moved since it had this stamp on this server. */
    void replace(String stamp, String server, MonthLists lists) {
        Map<String, byte[]> encoded = new LinkedHashMap<>();
        byField(lists).forEach((field, list) -> encoded.put(field, list.encode()));
        write("", server, including(Header.of(stamp), lists), encoded);
    }

    /** Merges in the lists of the entities that have changed, if the stored header is still the expected one. */
    void merge(String expectedHeader, Header updated, MonthLists lists) {
        Map<String, LeaderList> fresh = byField(lists);
        List<byte[]> stored = fetch(fresh.keySet()).lists();
        Header header = including(updated, lists);
        if (stored.size() != fresh.size() || header.series().size() >= LeaderLimits.MAX_SERIES) {
            return;
        }
        Map<String, byte[]> changed = new LinkedHashMap<>();
        int index = 0;
        for (Map.Entry<String, LeaderList> each : fresh.entrySet()) {
            byte[] before = stored.get(index++);
            each.getValue().merge(before);
            byte[] after = each.getValue().encode();
            if (!Arrays.equals(before, after)) {
                changed.put(each.getKey(), after);
            }
        }
        write(expectedHeader, "", header, changed);
    }

    private static Map<String, LeaderList> byField(MonthLists lists) {
        Map<String, LeaderList> byField = new LinkedHashMap<>();
        lists.forEach((series, day, list) -> byField.put(day + " " + series, list));
        return byField;
    }

    private static Header including(Header header, MonthLists lists) {
        Set<String> allSeries = new LinkedHashSet<>(header.series());
        long[] days = {header.days()};
        lists.forEach((series, day, list) -> {
            allSeries.add(series);
            days[0] |= day == MonthLists.SUM ? 0 : 1L << day;
        });
        return new Header(header.stamp(), days[0], header.decreases(), allSeries);
    }

    private void write(String expectedHeader, String server, Header header, Map<String, byte[]> lists) {
        String sealed = KeyNames.sealed(month);
        List<byte[]> arguments = Resp.arguments(shards.layoutText(), sealed, expectedHeader, server, header.text());
        lists.forEach((field, list) -> arguments.addAll(List.of(Resp.utf8(field), list)));
        shards.run(shards.call(shard, WRITE, List.of(KeyNames.leadersOf(sealed)), () -> arguments));
    }
}
