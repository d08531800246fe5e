package dev.tally.metrics.member;

import dev.tally.event.Partition;
import dev.tally.kafka.KafkaGroup;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the name under which this worker owns its partitions. It has the address that the broker sees, so it is asked for. */
public final class MemberName {
    private static final Logger LOG = LoggerFactory.getLogger(MemberName.class);
    /** A worker that joins its group again gets a new name. */
    private static final Duration RECHECK_INTERVAL = Duration.ofSeconds(10);

    private final Supplier<@Nullable Set<Partition>> assigned;
    private final Supplier<KafkaGroup.@Nullable Members> members;
    private @Nullable String candidate;
    private Instant confirmedAt = Instant.MIN;
    private volatile @Nullable String name;

    public MemberName(Supplier<@Nullable Set<Partition>> assigned, Supplier<KafkaGroup.@Nullable Members> members) {
        this.assigned = assigned;
        this.members = members;
    }

    /** Null until the worker has owned a partition. */
    public @Nullable String get() {
        return name;
    }

    /** A name must be seen twice in a row, as a worker that wakes from a pause takes its successor's partitions for its own. */
    public void update() {
        if (confirmedAt.isAfter(Instant.now().minus(RECHECK_INTERVAL))) {
            return;
        }
        String seen = ownerOfAssignment();
        if (seen != null && seen.equals(candidate)) {
            confirmedAt = Instant.now();
            if (!seen.equals(name)) {
                LOG.info("This worker owns its partitions as {}", seen);
            }
            name = seen;
        }
        candidate = seen;
    }

    private @Nullable String ownerOfAssignment() {
        Set<Partition> own = assigned.get();
        KafkaGroup.Members group = own == null || own.isEmpty() ? null : members.get();
        if (own == null || group == null || !own.equals(assigned.get())) {
            return null;
        }
        return group.owners().get(own.iterator().next());
    }
}
