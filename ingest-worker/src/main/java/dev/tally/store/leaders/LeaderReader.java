package dev.tally.store.leaders;

import dev.tally.event.Series;
import dev.tally.redis.ReplyReader;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.SeriesNames;
import dev.tally.store.shard.HashScanner;
import dev.tally.store.shard.Shards;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;

/** Fetches every shard's leaders for a question. It ranks a hash that has none by walking it, if that is soon done. */
public final class LeaderReader {
    /** Over all hashes and attempts. It allows for the small ones, and for a shard's month that is being sealed. */
    private static final long MAX_WALKED_FIELDS = 200_000;

    private static final int MAX_ATTEMPTS = 3;
    /** In place of the server, for a shard that is missing, damaged or replaced. The scan says which. */
    private static final String LOST = "lost";

    private final Shards shards;
    private final LocalDate from;
    private final LocalDate to;
    private final List<String> events;
    private final Predicate<Series> selected;
    private final int depth;
    private final Map<Integer, ShardLeaders> byShard = new HashMap<>();
    private long walkedFields;

    /**
     * @param events those that can be selected; empty for all
     * @param limit the length of the top list
     */
    public LeaderReader(
            Shards shards, LocalDate from, LocalDate to, List<String> events, Predicate<Series> selected, int limit) {
        this.shards = shards;
        this.from = from;
        this.to = to;
        this.events = events;
        this.selected = selected;
        depth = 32 + 8 * limit / shards.layout().shards();
    }

    /** In the order of the shards. Empty if too much of the store has no leaders. */
    public Optional<List<ShardLeaders>> read() {
        List<Integer> pending = shards.all();
        for (int attempt = 0; !pending.isEmpty(); attempt++) {
            if (attempt == MAX_ATTEMPTS) {
                return Optional.empty();
            }
            List<LeaderListing> listings = LeaderListing.withLists(shards, pending, from, to, events);
            List<LeaderListing> incomplete =
                    listings.stream().filter(listing -> !addStored(listing)).toList();
            if (listings.stream().anyMatch(listing -> listing.server().equals(LOST)) || !walk(incomplete)) {
                return Optional.empty();
            }
            pending = changedSince(incomplete);
        }
        return Optional.of(shards.all().stream().map(this::of).toList());
    }

    /** Returns whether every hash had leaders. */
    private boolean addStored(LeaderListing listing) {
        int shard = listing.shard();
        byShard.put(shard, new ShardLeaders());
        for (LeaderListing.Hash hash : listing.hashes()) {
            if (KeyNames.isLive(hash.name())) {
                hash.liveLists(LeaderLimits.MAX_LIVE_LEADERS)
                        .forEach((series, list) -> add(shard, series, list.encode()));
            } else {
                for (ReplyReader lists = new ReplyReader(hash.lists()); lists.hasNext(); ) {
                    add(shard, lists.text(), lists.bytes());
                }
            }
        }
        return listing.hashes().stream().allMatch(LeaderListing.Hash::hasLeaders);
    }

    private boolean walk(List<LeaderListing> listings) {
        Map<HashScanner.Hash, Predicate<List<?>>> pageTakers = new HashMap<>();
        List<Runnable> afterWalk = new ArrayList<>();
        for (LeaderListing listing : listings) {
            int shard = listing.shard();
            for (LeaderListing.Hash hash : listing.hashes()) {
                if (hash.hasLeaders()) {
                    continue;
                }
                if (KeyNames.isPages(hash.name())) {
                    return false;
                }
                HashScanner.Hash key = new HashScanner.Hash(shard, hash.name());
                if (KeyNames.isLive(hash.name())) {
                    LiveLists lists = new LiveLists(depth);
                    pageTakers.put(key, lists::addPage);
                    afterWalk.add(() -> lists.forEach((series, list) -> add(shard, series, list.encode())));
                } else {
                    MonthLists lists = selectedDays(KeyNames.monthOf(hash.name()));
                    SeriesNames names = new SeriesNames(hash.seriesNames());
                    pageTakers.put(key, page -> lists.addPage(page, names));
                    afterWalk.add(() -> lists.forEach((series, day, list) -> add(shard, series, list.encode())));
                }
            }
        }
        boolean whole = new HashScanner(shards).walk(List.copyOf(pageTakers.keySet()), (hash, page) -> {
            walkedFields += page.size() / 2;
            return walkedFields <= MAX_WALKED_FIELDS
                    && Objects.requireNonNull(pageTakers.get(hash)).test(page);
        });
        if (whole) {
            afterWalk.forEach(Runnable::run);
        }
        return whole;
    }

    private MonthLists selectedDays(YearMonth month) {
        int first = YearMonth.from(from).equals(month) ? from.getDayOfMonth() : 1;
        int last = YearMonth.from(to).equals(month) ? to.getDayOfMonth() : month.lengthOfMonth();
        return new MonthLists(
                shards.layout().periods(), month, depth, day -> day >= first && day <= last, day -> false);
    }

    private List<Integer> changedSince(List<LeaderListing> before) {
        List<LeaderListing> after = LeaderListing.withoutLists(
                shards, before.stream().map(LeaderListing::shard).toList(), from, to);
        List<Integer> changed = new ArrayList<>();
        for (int i = 0; i < before.size(); i++) {
            if (!before.get(i).hasSameServerAndMonths(after.get(i))) {
                changed.add(before.get(i).shard());
            }
        }
        return changed;
    }

    private void add(int shard, String seriesText, byte[] encodedList) {
        Series series = Series.parse(seriesText);
        if (selected.test(series)) {
            of(shard).add(series, encodedList);
        }
    }

    private ShardLeaders of(int shard) {
        return Objects.requireNonNull(byShard.get(shard));
    }
}
