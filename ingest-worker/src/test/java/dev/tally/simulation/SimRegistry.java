package dev.tally.simulation;

import dev.tally.event.Increments;
import dev.tally.event.RawRecord;
import dev.tally.event.RecordDecoder;
import dev.tally.event.Rejection;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** A schema registry whose schemas come late, go missing and come back, also between two records. */
final class SimRegistry {
    private static final List<String> SCHEMAS = List.of("7", "8");

    private final Random random;
    private final boolean used;
    private final Set<String> known = new HashSet<>();

    SimRegistry(Random random, boolean used) {
        this.random = random;
        this.used = used;
    }

    boolean isUsed() {
        return used;
    }

    /** Null for a record that needs none. */
    String anySchema() {
        return used && random.nextInt(4) > 0 ? SCHEMAS.get(random.nextInt(SCHEMAS.size())) : null;
    }

    void drift() {
        if (used && random.nextInt(12) == 0) {
            String schema = SCHEMAS.get(random.nextInt(SCHEMAS.size()));
            if (!known.add(schema) && random.nextBoolean()) {
                known.remove(schema);
            }
        }
    }

    void loseAll() {
        known.clear();
    }

    void importAll() {
        known.addAll(SCHEMAS);
    }

    /** The mapping, for those records whose schema is here at the moment. */
    RecordDecoder before(SimMapping mapping, Simulation world) {
        return new RecordDecoder() {
            @Override
            public void decode(RawRecord raw, Increments out) throws Rejection {
                String schema = ((SimSlice) raw).record().schema();
                if (schema != null && (!known.contains(schema) || world.faultChance(8))) {
                    throw new Rejection(Rejection.Reason.UNKNOWN_SCHEMA, "no schema " + schema, schema);
                }
                mapping.decode(raw, out);
            }

            @Override
            public int duplicateWindow() {
                return mapping.duplicateWindow();
            }

            @Override
            public boolean comparesContentOfRepeats() {
                return mapping.comparesContentOfRepeats();
            }
        };
    }
}
