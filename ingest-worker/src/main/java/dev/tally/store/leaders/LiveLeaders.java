package dev.tally.store.leaders;

import dev.tally.event.Periods;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.store.format.KeyNames;
import dev.tally.store.shard.HashScanner;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.Shards;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * The stored leaders of one live hash. The hash holds a low and a high bound for each series, and a flush lists each
 * counter that leaves them. So every counter outside them is listed, and some inside.
 */
final class LiveLeaders {
    private static final Script WRITE = LuaSource.load("leaders/write-live-leaders.lua");

    /** One field in this many chooses the first bounds. HSCAN gives them in an order that is as good as random. */
    private static final int SAMPLED = 8;

    private final Shards shards;
    private final int shard;
    private final String name;
    private final long fields;

    LiveLeaders(Shards shards, int shard, String name, long fields) {
        this.shards = shards;
        this.shard = shard;
        this.name = name;
        this.fields = fields;
    }

    /**
     * Sets narrow bounds from a sample. Once flushes watch those, it walks the hash for the counters that are outside
     * already, and widens the bounds to leave just the leaders.
     *
     * @param server as a listing before this call gave it
     */
    void build(String server, BooleanSupplier stopping) {
        LiveLists sample = new LiveLists(depth());
        long[] unsampled = {fields / SAMPLED};
        walk(page -> {
            unsampled[0] -= page.size() / 2;
            return sample.addPage(page) && unsampled[0] > 0;
        });
        if (sample.hasTooManySeries()) {
            restart("");
            return;
        }
        sample.limitTo(LeaderLimits.MAX_LIVE_LEADERS / 2 / SAMPLED);
        String narrow = sample.bounds();
        restart(narrow);

        LiveLists all = sample.withSameBounds(depth());
        List<byte[]> outside = new ArrayList<>();
        boolean whole = walk(page -> {
            for (int i = 0; i < page.size(); i += 2) {
                if (sample.isOutsideBounds(Resp.text(page.get(i)), Resp.text(page.get(i + 1)))) {
                    outside.add(Resp.bytes(page.get(i)));
                    all.addPage(page.subList(i, i + 2));
                }
            }
            return outside.size() < LeaderLimits.MAX_LIVE_LEADERS
                    && !all.hasTooManySeries()
                    && !stopping.getAsBoolean();
        });
        if (whole) {
            write(narrow, boundsOf(all), server, outside);
        } else {
            restart("");
        }
    }

    /** Widens the bounds to where the counts have grown, and unlists the counters inside. Returns how many remain. */
    long trim() {
        Periods periods = shards.layout().periods();
        LocalDate date = periods.date(KeyNames.periodOf(periods, name));
        Optional<LeaderListing.Hash> found =
                LeaderListing.withLists(shards, List.of(shard), date, date, List.of()).get(0).hashes().stream()
                        .filter(hash -> hash.name().equals(name) && hash.hasLeaders())
                        .findFirst();
        if (found.isEmpty()) {
            return 0;
        }
        LiveLists lists = found.get().liveLists(depth());
        if (lists.hasTooManySeries()) {
            restart("");
            return 0;
        }
        List<byte[]> listed = new ArrayList<>();
        for (int i = 0; i < found.get().counters().size(); i += 2) {
            listed.add(Resp.bytes(found.get().counters().get(i)));
        }
        return write(found.get().version(), boundsOf(lists), "", listed);
    }

    private int depth() {
        // An entity has about two counters.
        return LeaderLimits.depth(fields / 2, 1, shards.layout().shards());
    }

    /** Leaves room for the list to grow until the next trim. */
    private static String boundsOf(LiveLists lists) {
        lists.limitTo(LeaderLimits.MAX_LIVE_LEADERS / 4);
        return lists.bounds();
    }

    private boolean walk(Predicate<List<?>> pages) {
        return new HashScanner(shards)
                .walk(List.of(new HashScanner.Hash(shard, name)), (hash, page) -> pages.test(page));
    }

    /** Forgets all leaders. Empty bounds leave the hash without any. */
    private void restart(String bounds) {
        write("", bounds, "", List.of());
    }

    private long write(String expectedBounds, String bounds, String server, List<byte[]> counters) {
        List<byte[]> arguments = Resp.arguments(shards.layoutText(), name, expectedBounds, bounds, server);
        arguments.addAll(counters);
        return Resp.number(
                shards.run(shards.call(shard, WRITE, List.of(name, KeyNames.leadersOf(name)), () -> arguments)));
    }
}
