package dev.tally.ingest.resume;

import dev.tally.event.ErasureFilter;
import dev.tally.event.Erasures;
import dev.tally.event.Partition;
import dev.tally.fault.TallyException;
import dev.tally.ingest.log.OriginalPendingException;
import dev.tally.ingest.log.RejectedAt;
import dev.tally.ingest.log.TopicLog;
import dev.tally.ingest.read.RecordReader;
import dev.tally.store.erase.RecordedErasures;
import dev.tally.store.format.Position;
import dev.tally.store.format.StoreOrigin;
import dev.tally.store.shard.ShardState;
import dev.tally.store.shard.Shards;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every shard's state beside the log's bounds: all that a resume, or an operator, decides from. */
public final class StoreSnapshot {
    private final Shards shards;
    private final TopicLog log;
    private final List<ShardState> states;
    private final List<ShardState> damaged;
    private final TopicLog.Bounds bounds;
    private final Map<Partition, PartitionOffsets> standings = new ConcurrentHashMap<>();
    private volatile @Nullable ErasureFilter erasures;

    /** Reads the shards first, so that no other worker's progress can seem to lie past the end of the log. */
    public StoreSnapshot(Shards shards, TopicLog log) {
        this.shards = shards;
        this.log = log;
        states = ShardState.ofAll(shards);
        damaged = states.stream()
                .filter(state -> !state.inventory().missingKeys().isEmpty())
                .toList();
        List<Integer> missing = states.stream()
                .filter(state -> !state.exists())
                .map(ShardState::shard)
                .toList();
        shards.checkNotElsewhere(missing);
        bounds = log.bounds();
    }

    private StoreSnapshot(StoreSnapshot real, List<ShardState> states) {
        this.states = states;
        shards = real.shards;
        erasures = real.erasures;
        log = real.log;
        damaged = real.damaged;
        bounds = real.bounds;
    }

    /** As if every shard stood at these positions. */
    public StoreSnapshot with(Map<Partition, Position> positions) {
        return new StoreSnapshot(
                this, states.stream().map(state -> state.at(positions)).toList());
    }

    public List<ShardState> states() {
        return states;
    }

    /** Those that the store has recorded. The first call may ask Redis. */
    public ErasureFilter erasures() {
        ErasureFilter known = erasures;
        return known != null ? known : use(new RecordedErasures(shards).list());
    }

    /** Brings every shard up to the log's erasures, which one that went back may lack. Returns whether any awaits a purge. */
    boolean recordErasures() {
        RecordedErasures recorded = new RecordedErasures(shards);
        var unused = use(recorded.record(log.erasures(), false));
        return !recorded.unpurged().isEmpty();
    }

    private ErasureFilter use(Erasures all) {
        ErasureFilter filter = new ErasureFilter(all, shards.layout().zone());
        erasures = filter;
        return filter;
    }

    public TopicLog.Bounds bounds() {
        return bounds;
    }

    public List<Partition> partitions() {
        return bounds.extents().keySet().stream()
                .sorted(Comparator.comparing(Partition::topic).thenComparing(Partition::number))
                .toList();
    }

    public boolean has(Partition partition) {
        return bounds.extents().containsKey(partition);
    }

    public PartitionOffsets offsets(Partition partition) {
        return standings.computeIfAbsent(
                partition,
                unused -> new PartitionOffsets(
                        partition,
                        Objects.requireNonNull(bounds.extents().get(partition)),
                        states,
                        origin().orElse(StoreOrigin.UNKNOWN)));
    }

    /** Empty if the partition can be counted. May ask the log. */
    public Optional<StopReason> stop(Partition partition) {
        List<ShardState> damaged = damaged();
        if (!damaged.isEmpty() && !canRecount()) {
            ShardState first = damaged.get(0);
            return Optional.of(new StopReason(
                    StopReason.Kind.DAMAGED,
                    "Shard " + first.shard() + " is damaged: it has lost its key "
                            + first.inventory().missingKeys().get(0)
                            + ", and the log no longer reaches back far enough to recount it"));
        }
        return offsets(partition).discontinuities(log).stream().findFirst().map(PartitionOffsets.Discontinuity::stop);
    }

    /** Whether every shard is sound and has the partition's records below the offset, as far as the log has them. */
    public boolean isCountedUpTo(Partition partition, long offset) {
        PartitionOffsets offsets = offsets(partition);
        return states.stream().allMatch(state -> state.freshAsOf(partition) != null)
                && damaged().isEmpty()
                && offsets.lowest() >= Math.min(offset, offsets.extent().end());
    }

    /**
     * The position that tells how the store judged the record at this place. Empty if it never will judge it.
     *
     * @throws RecordReader.Unsettled if that can still change
     */
    public Optional<Position> past(RejectedAt place) {
        Partition partition = place.partition();
        if (has(partition) && offsets(partition).topicIds().contains(place.topicId())) {
            PartitionOffsets origin = offsets(partition);
            if (place.offset() < origin.firstOffset()
                    || place.offset() >= origin.extent().end()) {
                return Optional.empty();
            }
            if (place.offset() >= origin.lowest() || !origin.divergedShards().isEmpty()) {
                throw new OriginalPendingException();
            }
            return Optional.of(origin.furthest());
        }
        Optional<Position> passed = states.stream()
                .flatMap(state -> Stream.concat(
                        Stream.ofNullable(state.positions().get(partition)),
                        state.former().getOrDefault(partition, List.of()).stream()))
                .filter(position -> position.history().topicIds().contains(place.topicId()))
                .max(Comparator.comparingLong(Position::offset))
                .filter(position -> position.offset() > place.offset());
        // Until the loss of a former topic is accepted, a rebuild may yet count the rest of it.
        if (passed.isEmpty()
                && partitions().stream()
                        .anyMatch(each -> each.topic().equals(partition.topic())
                                && offsets(each).isInFormerTopic())) {
            throw new OriginalPendingException();
        }
        return passed;
    }

    /** Whether no shard has gone back since the earlier snapshot. */
    boolean continues(StoreSnapshot earlier) {
        return IntStream.range(0, states.size())
                .allMatch(shard -> earlier.states.get(shard).positions().entrySet().stream()
                        .allMatch(was -> {
                            Position is = states.get(shard).positions().get(was.getKey());
                            return is != null && was.getValue().isContinuedBy(is);
                        }));
    }

    public Optional<StoreOrigin> origin() {
        return states.stream().map(ShardState::origin).filter(Objects::nonNull).findFirst();
    }

    List<ShardState> damaged() {
        return damaged;
    }

    /** Whether the log still holds every record that the store has counted. */
    boolean canRecount() {
        return !hasCountsBeyondTheLog()
                && partitions().stream()
                        .allMatch(partition -> offsets(partition).reachesBackToOrigin());
    }

    /** Whether the store has counted records that a recount would not even miss: of a topic replaced or not read. */
    boolean hasCountsBeyondTheLog() {
        return states.stream().anyMatch(ShardState::hasAcceptedLoss)
                || states.stream()
                        .flatMap(state -> state.positions().entrySet().stream())
                        .anyMatch(position ->
                                !has(position.getKey()) && position.getValue().offset() > 0);
    }

    public boolean holdsCounts() {
        return states.stream().anyMatch(state -> state.inventory().newestMonth().isPresent());
    }

    String mappingText(String id) {
        return states.stream()
                .map(state -> state.mappings().get(id))
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow(() -> new TallyException("The store is damaged: no shard holds the mapping " + id));
    }
}
