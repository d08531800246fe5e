package dev.tally.store.leaders;

import dev.tally.event.Periods;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.SeriesNames;
import dev.tally.store.shard.HashScanner;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.Shards;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** Makes leaders for the large hashes that have none or stale ones. Safe beside flushes, sealers and other workers. */
public final class LeaderMaintenance {
    private final Shards shards;
    private final BooleanSupplier stopping;
    private final long smallFields;
    /** By live hash, how long its list was when it was last seen short. It is trimmed at twice that. */
    private Map<HashScanner.Hash, Long> shortLengths = Map.of();

    /** Once {@code stopping} holds, it gives up what it has begun. */
    public LeaderMaintenance(Shards shards, BooleanSupplier stopping) {
        this(shards, stopping, LeaderLimits.SMALL_FIELDS);
    }

    LeaderMaintenance(Shards shards, BooleanSupplier stopping, long smallFields) {
        this.smallFields = smallFields;
        this.shards = shards;
        this.stopping = stopping;
    }

    /** Keeps the lists of live hashes short, which costs little. */
    public synchronized void trim(List<ShardInventory> all) {
        Map<HashScanner.Hash, Long> lengths = new HashMap<>();
        for (ShardInventory inventory : all) {
            inventory.sizes().forEach((name, fields) -> {
                long length = KeyNames.isLive(name) ? inventory.sizes().getOrDefault(KeyNames.leadersOf(name), 0L) : 0;
                if (length > 0) {
                    HashScanner.Hash hash = new HashScanner.Hash(inventory.shard(), name);
                    long shortLength = shortLengths.getOrDefault(hash, 0L);
                    lengths.put(
                            hash,
                            length > 2 * shortLength
                                    ? new LiveLeaders(shards, inventory.shard(), name, fields).trim()
                                    : Math.min(length, shortLength));
                }
            });
        }
        shortLengths = lengths;
    }

    /** Walks each hash that needs leaders. */
    public void build(List<ShardInventory> all) {
        List<ShardInventory> shuffled = new ArrayList<>(all);
        // Workers that build at once then seldom meet in a shard.
        Collections.shuffle(shuffled);
        for (ShardInventory inventory : shuffled) {
            if (!stopping.getAsBoolean()
                    && inventory.sizes().keySet().stream().anyMatch(name -> isWorthLeaders(inventory, name))) {
                build(inventory);
            }
        }
    }

    private boolean isWorthLeaders(ShardInventory inventory, String name) {
        // A live minute is sealed before its leaders could pay off.
        boolean lasts = KeyNames.isSealed(name)
                || (KeyNames.isLive(name)
                        && !Periods.isMinute(KeyNames.periodOf(shards.layout().periods(), name)));
        return lasts
                && inventory.sizes().getOrDefault(name, 0L)
                        > smallFields / shards.layout().shards();
    }

    private void build(ShardInventory inventory) {
        int shard = inventory.shard();
        LeaderListing listing = LeaderListing.withoutLists(
                        shards, List.of(shard), Periods.FIRST_DATE, Periods.LAST_DATE)
                .get(0);
        for (LeaderListing.Hash hash : listing.hashes()) {
            boolean overgrown = KeyNames.isLive(hash.name())
                    && inventory.sizes().getOrDefault(KeyNames.leadersOf(hash.name()), 0L)
                            > LeaderLimits.MAX_LIVE_LEADERS;
            if ((overgrown || !hash.hasLeaders())
                    && isWorthLeaders(inventory, hash.name())
                    && !stopping.getAsBoolean()) {
                long fields = inventory.sizes().getOrDefault(hash.name(), 0L);
                if (KeyNames.isLive(hash.name())) {
                    new LiveLeaders(shards, shard, hash.name(), fields).build(listing.server(), stopping);
                } else {
                    buildMonth(listing, hash, fields);
                }
            }
        }
    }

    private void buildMonth(LeaderListing listing, LeaderListing.Hash hash, long entities) {
        int series = (int) hash.seriesNames().lines().count();
        if (series >= LeaderLimits.MAX_SERIES) {
            return;
        }
        MonthLeaders leaders = new MonthLeaders(shards, listing.shard(), KeyNames.monthOf(hash.name()));
        MonthLists lists = leaders.emptyLists(entities, series, day -> true);
        SeriesNames names = new SeriesNames(hash.seriesNames());
        if (new HashScanner(shards)
                .walk(
                        List.of(new HashScanner.Hash(listing.shard(), hash.name())),
                        (unused, page) -> lists.addPage(page, names) && !stopping.getAsBoolean())) {
            leaders.replace(hash.version(), listing.server(), lists);
        }
    }
}
