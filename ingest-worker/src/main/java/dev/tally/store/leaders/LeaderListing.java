package dev.tally.store.leaders;

import dev.tally.redis.ReplyReader;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.store.format.KeyNames;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.Shards;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A shard's live and sealed hashes between two dates, with their leaders, all at one instant.
 *
 * @param server differs after a restart, a failover or a move; empty in a reader's listing if every hash has leaders
 */
record LeaderListing(int shard, String server, List<Hash> hashes) {
    private static final Script SCRIPT = LuaSource.load("leaders/list-leaders.lua");

    /**
     * @param version a sealed hash's stamp, or a live one's bounds
     * @param seriesNames only of a sealed hash without leaders
     * @param lists of a sealed hash, series and encoded lists in turn; of a live one, each series, its low and its high
     * @param counters the leading fields and values of a live hash, in turn
     */
    record Hash(String name, String version, boolean hasLeaders, String seriesNames, List<?> lists, List<?> counters) {
        /** For a live hash that has leaders. */
        LiveLists liveLists(int depth) {
            LiveLists all = new LiveLists(depth);
            for (ReplyReader bounds = new ReplyReader(lists); bounds.hasNext(); ) {
                all.of(bounds.text()).widen(bounds.number(), bounds.number());
            }
            all.addPage(counters);
            return all;
        }
    }

    /** With the lists of these events, or of all if there are none. */
    static List<LeaderListing> withLists(
            Shards shards, List<Integer> listed, LocalDate from, LocalDate to, List<String> events) {
        return run(shards, listed, from, to, true, events);
    }

    static List<LeaderListing> withoutLists(Shards shards, List<Integer> listed, LocalDate from, LocalDate to) {
        return run(shards, listed, from, to, false, List.of());
    }

    private static List<LeaderListing> run(
            Shards shards, List<Integer> listed, LocalDate from, LocalDate to, boolean withLists, List<String> events) {
        List<byte[]> arguments =
                Resp.arguments(KeyNames.number(from), KeyNames.number(to), withLists, LeaderLimits.MAX_LIVE_LEADERS);
        events.forEach(event -> arguments.add(Resp.utf8(event)));
        List<Object> replies = shards.run(listed.stream()
                .map(shard -> shards.call(shard, SCRIPT, arguments))
                .toList());
        List<LeaderListing> listings = new ArrayList<>();
        for (int i = 0; i < listed.size(); i++) {
            ReplyReader reply = new ReplyReader(replies.get(i));
            listings.add(new LeaderListing(
                    listed.get(i),
                    reply.text(),
                    reply.list().stream()
                            .map(ReplyReader::new)
                            .map(hash -> new Hash(
                                    hash.text(),
                                    hash.text(),
                                    hash.number() == 1,
                                    hash.text(),
                                    hash.list(),
                                    hash.list()))
                            .toList()));
        }
        return listings;
    }

    /** If not, a walk between the two listings may have missed counts. */
    boolean hasSameServerAndMonths(LeaderListing later) {
        return server.equals(later.server) && stamps().equals(later.stamps());
    }

    private Map<String, String> stamps() {
        return hashes.stream()
                .filter(hash -> KeyNames.isSealed(hash.name()))
                .collect(Collectors.toMap(Hash::name, Hash::version));
    }
}
