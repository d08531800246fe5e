package dev.tally.store;

import java.time.Instant;
import java.util.List;

/** When a starting worker made the store. Shard 0 records it, to tell which of two stores of one name came second. */
public final class CreationTime {
    private CreationTime() {}

    /** The epoch if it is not on record. */
    public static Instant of(Shards shards) {
        String millis = Wire.text(
                Wire.list(shards.run(shards.call(0, Scripts.PROBE, List.of()))).get(4));
        return Instant.ofEpochMilli(millis.isEmpty() ? 0 : Long.parseLong(millis));
    }

    /** Returns the step, which must be the one that makes shard 0. */
    public static Step recordedBy(Step creation, Instant now) {
        creation.set("made", String.valueOf(now.toEpochMilli()));
        return creation;
    }
}
