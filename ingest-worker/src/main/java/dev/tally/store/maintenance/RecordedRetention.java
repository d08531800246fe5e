package dev.tally.store.maintenance;

import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptCall;
import dev.tally.store.format.RetentionMonths;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.Shards;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** The retention that a store's shards record, as they were read, and a shorter one that waits for an operator. */
public final class RecordedRetention {
    private static final Script SCRIPT = LuaSource.load("maintenance/record-retention.lua");
    private static final String WAITING = "retentionWaiting";

    private final Shards shards;
    private final List<ShardInventory> all;

    public RecordedRetention(Shards shards, List<ShardInventory> all) {
        this.shards = shards;
        this.all = all;
    }

    /** The longest of any shard, so one that is made again, rolled back or restored never costs the others a month. */
    RetentionMonths months() {
        return all.stream()
                .map(ShardInventory::retention)
                .filter(Objects::nonNull)
                .reduce(RetentionMonths::orLonger)
                .orElse(RetentionMonths.NONE);
    }

    /** False if a shard has recorded another since it was read. */
    boolean record(RetentionMonths months) {
        List<ScriptCall> calls = new ArrayList<>();
        for (ShardInventory inventory : all) {
            RetentionMonths recorded = inventory.retention();
            if (recorded != null && !recorded.equals(months)) {
                calls.add(compareAndSet(inventory.shard(), RetentionMonths.FIELD, recorded.text(), months.text()));
            }
        }
        return shards.run(calls).stream().allMatch(reply -> Resp.number(reply) == 1);
    }

    Optional<RetentionMonths> waiting() {
        return Optional.of(RetentionMonths.parse(note())).filter(wanted -> wanted.keepsLessThan(months()));
    }

    /** Empty unless a worker's retention waits. */
    public Optional<String> advice() {
        return waiting().map(this::adviceOn);
    }

    String adviceOn(RetentionMonths wanted) {
        return "A shorter retention waits for `tally expire`: a worker is set to keep " + wanted.describe()
                + ", but the store keeps " + months().describe() + ". If that is a slip, put the setting back";
    }

    /** By the clock of the server that holds the note. */
    void noteWaiting(RetentionMonths wanted) {
        long second = all.get(0).serverTime().getEpochSecond();
        shards.run(compareAndSet(0, WAITING, note(), wanted.text() + " " + second));
    }

    /** Removes the note, unless it was made after this time. */
    void clearWaiting(Instant notedBy) {
        String note = note();
        if (!note.isEmpty() && Long.parseLong(note.substring(note.lastIndexOf(' ') + 1)) <= notedBy.getEpochSecond()) {
            shards.run(compareAndSet(0, WAITING, note, ""));
        }
    }

    private String note() {
        return all.get(0).waitingRetention();
    }

    private ScriptCall compareAndSet(int shard, String field, String before, String after) {
        return shards.call(shard, SCRIPT, Resp.arguments(shards.layoutText(), field, before, after));
    }
}
