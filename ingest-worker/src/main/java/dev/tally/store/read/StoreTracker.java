package dev.tally.store.read;

import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.format.StoreSettings;
import dev.tally.store.shard.ShardProbe;
import dev.tally.store.shard.Shards;
import dev.tally.store.shard.StoreLocation;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a reader on the generation in use. A recount pauses the store for at least {@link #RECHECK_INTERVAL} before it
 * switches, and a reader that sees the pause looks again before every read. So no read begins in a replaced generation.
 */
public final class StoreTracker {
    public static final Duration RECHECK_INTERVAL = Duration.ofMillis(500);

    /** The first shard's server may be down for long, and reads of other shards must not keep waiting for it. */
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(5);

    private record Checked(StoreHandle handle, long validUntilNanos, boolean failed) {}

    private final ScriptRunner configured;
    private final StoreSettings settings;
    private volatile @Nullable Checked last;

    public StoreTracker(ScriptRunner redis, StoreSettings settings) {
        configured = redis;
        this.settings = settings;
    }

    /** One read takes it once, and stays with it. */
    public StoreHandle current() {
        long now = System.nanoTime();
        Checked known = last;
        if (known == null) {
            return find(configured, null, now);
        } else if (known.handle().isReplaced()) {
            return findFromLast(known.handle(), now);
        } else if (now - known.validUntilNanos() < 0) {
            return known.handle();
        }
        Checked failed = new Checked(known.handle(), now + AFTER_FAILURE.toNanos(), true);
        if (known.failed()) {
            last = failed;
        }
        try {
            return findFromLast(known.handle(), now);
        } catch (TallyException leftToTheRead) {
            last = new Checked(known.handle(), System.nanoTime() + AFTER_FAILURE.toNanos(), true);
            return known.handle();
        }
    }

    /** The servers that a store has left may be gone. They are asked only if Redis has gone back to before the move. */
    private StoreHandle findFromLast(StoreHandle handle, long now) {
        try {
            return find(handle.shards().redis(), handle, now);
        } catch (SettingException notThere) {
            return find(configured, handle, now);
        }
    }

    private StoreHandle find(ScriptRunner redis, @Nullable StoreHandle known, long now) {
        StoreLocation.Current current = StoreLocation.current(redis, settings);
        Shards shards = Shards.find(current, settings).orElseGet(() -> Shards.open(redis, settings));
        StoreHandle handle = known != null
                        && !known.isReplaced()
                        && known.shards().generation().equals(shards.generation())
                ? known
                : new StoreHandle(shards);
        boolean paused = current.firstShard().filter(ShardProbe::isPaused).isPresent();
        last = new Checked(handle, paused ? now : now + RECHECK_INTERVAL.toNanos(), false);
        return handle;
    }
}
