package dev.tally.store.maintenance;

import dev.tally.batch.Batch;
import dev.tally.event.Periods;
import dev.tally.mapping.RecordLimits;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptCall;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.MinuteWindow;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.Shards;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A worker's part in keeping minutes. It records its own setting once, and from then on follows the store's. Workers
 * need not agree at any moment: a flush that writes by day or hour tells its shard which minutes that leaves short.
 */
public final class MinuteRetention {
    private static final Logger LOG = LoggerFactory.getLogger(MinuteRetention.class);
    private static final Script SCRIPT = LuaSource.load("maintenance/expire-minutes.lua");
    private static final Duration FAR_AHEAD = Duration.ofHours(RecordLimits.HOURS_AHEAD + 1);

    private final Shards shards;
    private final Periods periods;
    private final InstantSource clock;
    private @Nullable Duration unrecorded;
    private MinuteWindow window = MinuteWindow.OFF;
    private volatile long horizonMillis = Long.MAX_VALUE;

    public MinuteRetention(Shards shards, InstantSource clock) {
        this.shards = shards;
        this.clock = clock;
        periods = shards.layout().periods();
        unrecorded = shards.settings().recent();
    }

    /** Tells a batch which of its next increments to keep by the minute. */
    public void applyTo(Batch batch) {
        batch.keepMinutes(horizonMillis, clock.millis() + FAR_AHEAD.toMillis());
    }

    /** Brings every shard to the newest setting, and removes the hours that have left the window. */
    public synchronized void enforce(List<ShardInventory> all) {
        MinuteWindow before = window;
        window = all.stream()
                .map(ShardInventory::minutes)
                .reduce(window, (one, other) -> MinuteWindow.BY_REVISION.compare(one, other) < 0 ? other : one);
        if (unrecorded != null && !unrecorded.equals(window.kept())) {
            if (window.isOn()) {
                LOG.warn("This worker's --recent replaces the store's, which kept {}", window.describe());
            }
            window = new MinuteWindow(unrecorded, window.revision() + 1, null);
        }
        unrecorded = null;
        if (!window.kept().equals(before.kept())) {
            LOG.info("The store keeps {}", window.describe());
        }
        Instant now = clock.instant();
        horizonMillis = window.isOn() ? startOfHour(now.minus(window.kept())) : Long.MAX_VALUE;
        List<ScriptCall> calls = new ArrayList<>();
        all.stream()
                .filter(inventory -> inventory.retention() != null)
                .forEach(inventory -> update(inventory, now).ifPresent(calls::add));
        if (!calls.isEmpty()) {
            shards.run(calls);
        }
    }

    private long startOfHour(Instant time) {
        int minute = Periods.minuteAt(time.toEpochMilli());
        return Periods.millisOfMinute(minute - periods.minuteOfDay(minute) % 60);
    }

    private Optional<ScriptCall> update(ShardInventory inventory, Instant now) {
        List<String> expired = inventory.sizes().keySet().stream()
                .filter(name -> KeyNames.isMinutes(KeyNames.baseName(name)) && endOf(name) <= horizonMillis)
                .toList();
        Instant held = inventory.minutes().completeFrom();
        long from = window.isOn() ? horizonMillis : 0;
        for (String name : expired) {
            from = Math.max(from, endOf(name));
        }
        if (held == null && window.isOn()) {
            // A shard of an earlier format does not know how recent its counts are.
            from = now.truncatedTo(ChronoUnit.MINUTES).plusSeconds(60).toEpochMilli();
        }
        if (expired.isEmpty()
                && from <= (held == null ? 0 : held.toEpochMilli())
                && MinuteWindow.BY_REVISION.compare(inventory.minutes(), window) == 0) {
            return Optional.empty();
        }
        return Optional.of(call(shards, inventory.shard(), window, from, expired));
    }

    private long endOf(String minutesName) {
        return Periods.millisOfMinute(KeyNames.firstPeriodOf(periods, minutesName) + 60);
    }

    /** The days lack nothing, so the loss only moves the time from which minutes are complete. */
    static void acceptLost(Shards shards, ShardInventory inventory, String minutesName) {
        long end = Periods.millisOfMinute(KeyNames.firstPeriodOf(shards.layout().periods(), minutesName) + 60);
        shards.run(call(shards, inventory.shard(), inventory.minutes(), end, List.of(minutesName)));
    }

    private static ScriptCall call(Shards shards, int shard, MinuteWindow window, long from, List<String> removed) {
        List<byte[]> arguments = Resp.arguments(shards.layoutText(), window.settingText(), from);
        removed.forEach(name -> arguments.add(Resp.utf8(name)));
        return shards.call(shard, SCRIPT, arguments);
    }
}
