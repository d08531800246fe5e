package dev.tally.simulation;

import dev.tally.event.Erasures;
import dev.tally.event.Partition;
import dev.tally.ingest.log.DeadLetterSink;
import dev.tally.ingest.log.RejectedAt;
import dev.tally.ingest.log.TopicLog;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;

/** Kafka in memory: partitions with leader epochs and gaps in their offsets, commits and dead letters. */
final class SimLog implements TopicLog {
    Erasures erasures = Erasures.NONE;

    static final Partition REPLAY = new Partition("replay", 0);
    static final List<String> ENTITIES = List.of("1", "2", "3", "4", "5", "a long id, past eight bytes", "é");
    /** Four days across the end of a month. */
    static final int FIRST_DAY = 20_452;

    /** By offset; null stands for a transaction marker. */
    private final Map<Partition, List<SimRecord>> records = new LinkedHashMap<>();

    private final Map<Partition, List<Integer>> epochs = new HashMap<>();
    private final Map<Partition, Long> starts = new HashMap<>();
    final Map<Partition, Long> commits = new HashMap<>();
    final Map<String, DeadLetterSink.Letter> letters = new LinkedHashMap<>();
    private final List<String> replayed = new ArrayList<>();
    private final InstantSource clock;
    private int epoch;

    SimLog(InstantSource clock) {
        this.clock = clock;
        add(REPLAY);
        addPartition();
        addPartition();
    }

    void addPartition() {
        add(new Partition("events", records.size() - 1));
    }

    private void add(Partition partition) {
        records.put(partition, new ArrayList<>());
        epochs.put(partition, new ArrayList<>());
    }

    List<Partition> partitions() {
        return List.copyOf(records.keySet());
    }

    Partition anyEventPartition(Random random) {
        return partitions().get(1 + random.nextInt(records.size() - 1));
    }

    void produce(Partition partition, Random random, String schema) {
        List<String> entities = random.ints(1 + random.nextInt(2), 0, ENTITIES.size())
                .mapToObj(ENTITIES::get)
                .toList();
        SimRecord record = new SimRecord(
                end(partition),
                epoch,
                entities,
                random.nextInt(8) == 0 ? null : "view" + random.nextInt(2),
                random.nextInt(8) == 0 ? null : "click",
                FIRST_DAY + random.nextInt(4),
                random.nextInt(6) == 0 ? -1 - random.nextInt(3) : 1 + random.nextInt(1000),
                random.nextBoolean() ? schema + "-id" + random.nextInt(5) : null,
                schema,
                List.of());
        append(partition, random.nextInt(10) == 0 ? null : record);
    }

    private void append(Partition partition, SimRecord record) {
        records.get(partition).add(record);
        epochs.get(partition).add(epoch);
    }

    /** As the command does: each dead letter once. */
    void replayLetters() {
        List.copyOf(letters.entrySet()).forEach(letter -> {
            if (!replayed.contains(letter.getKey())) {
                replayed.add(letter.getKey());
                List<RejectedAt> places = letter.getValue().places();
                SimRecord original = at(places.get(0).partition(), places.get(0).offset());
                append(REPLAY, original.copiedTo(end(REPLAY), epoch, places));
            }
        });
    }

    void deadLetter(DeadLetterSink.Letter letter) {
        RejectedAt place = letter.places().get(letter.places().size() - 1);
        letters.putIfAbsent(place.partition() + "@" + place.offset(), letter);
    }

    void electLeader() {
        epoch++;
    }

    void truncate(Partition partition, int end) {
        records.get(partition).subList(end, (int) end(partition)).clear();
        epochs.get(partition).subList(end, epochs.get(partition).size()).clear();
        electLeader();
    }

    void trim(Partition partition, long start) {
        starts.put(partition, start);
    }

    long start(Partition partition) {
        return starts.getOrDefault(partition, 0L);
    }

    long end(Partition partition) {
        return records.get(partition).size();
    }

    SimRecord at(Partition partition, long offset) {
        return records.get(partition).get((int) offset);
    }

    SimSlice slice(Partition partition, long from, long to) {
        List<SimRecord> found = records.get(partition).subList((int) from, (int) to).stream()
                .filter(Objects::nonNull)
                .toList();
        return new SimSlice(partition, found, to, epochs.get(partition).get((int) to - 1));
    }

    @Override
    public Bounds bounds() {
        Map<Partition, OffsetRange> extents = new HashMap<>();
        for (Partition partition : partitions()) {
            extents.put(partition, new OffsetRange(partition.topic() + "-id", start(partition), end(partition), epoch));
        }
        return new Bounds(clock.instant(), extents);
    }

    @Override
    public Map<String, String> topicIds() {
        return Map.of("events", "events-id", "replay", "replay-id");
    }

    @Override
    public boolean isReplay(String topic) {
        return topic.equals(REPLAY.topic());
    }

    @Override
    public boolean hasCommits() {
        return !commits.isEmpty();
    }

    @Override
    public Optional<String> storeDescriptor() {
        return Optional.empty();
    }

    @Override
    public Erasures erasures() {
        return erasures;
    }

    @Override
    public OptionalLong offsetAt(Partition partition, Instant time) {
        throw new AssertionError("the simulated store starts at the earliest offset");
    }

    @Override
    public Instant timeAt(Partition partition, long offset) {
        return clock.instant();
    }

    @Override
    public OptionalLong divergence(Partition partition, long offset, int ofEpoch) {
        long epochEnd =
                epochs.get(partition).stream().filter(each -> each <= ofEpoch).count();
        return epochEnd < offset ? OptionalLong.of(epochEnd) : OptionalLong.empty();
    }
}
