package dev.tally.it;

import dev.tally.local.LocalKafka;
import dev.tally.local.LocalS3;
import dev.tally.schemas.Event;
import dev.tally.schemas.EventAvro;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;

/**
 * One test's topic and store, under names of their own, with an independent count of what it has sent. Closing it
 * ends every call that it started, so keep it in an {@code @AutoClose} field.
 */
public final class Site implements AutoCloseable {
    private static final AtomicInteger SITES = new AtomicInteger();

    private final LocalKafka kafka;
    private final Map<String, List<String>> flags = new LinkedHashMap<>();
    private final Counts expected = new Counts();
    private final List<Tally> started = new CopyOnWriteArrayList<>();
    private final Traffic traffic = new Traffic(1, 1_000, 3);
    private final KafkaProducer<byte[], byte[]> producer;
    private final List<Load> loads = new CopyOnWriteArrayList<>();
    private Map<String, String> environment = Map.of();
    private ZoneId zone = ZoneOffset.UTC;

    /** On the shared Kafka and Redis. */
    public Site() {
        this(Shared.kafka(), Shared.redis().url());
    }

    public Site(LocalKafka kafka, String... redisUrls) {
        int number = SITES.incrementAndGet();
        this.kafka = kafka;
        this.producer = Topics.producer(kafka, Map.of());
        set("--kafka", kafka.address());
        set("--redis", redisUrls);
        set("--topic", "events-" + number);
        set("--name", "store-" + number);
        set("--http", "off");
    }

    /** Gives every later call this flag, once for each value. With no value, leaves the flag out. */
    public Site set(String flag, String... values) {
        flags.put(flag, List.of(values));
        return this;
    }

    /** For the store and for the independent count. */
    public Site inZone(String id) {
        zone = ZoneId.of(id);
        return set("--zone", id);
    }

    /** Points every later call at this server, and gives a place of this site's own there. */
    public String placeIn(LocalS3 s3) {
        environment = s3.environment();
        return s3.url(name());
    }

    public Site createTopic(int partitions) {
        kafka.createTopic(topic(), partitions);
        return this;
    }

    /** A worker that makes this topic itself may be given its partition only in a later rebalance. */
    public Site createReplayTopic() {
        kafka.createTopic(name() + ".replay", 1);
        return this;
    }

    public LocalKafka kafka() {
        return kafka;
    }

    public String topic() {
        return flags.get("--topic").get(0);
    }

    public String name() {
        return flags.get("--name").get(0);
    }

    /** What the store should hold. Add to it for records sent by {@link #sendRecords}. */
    public Counts expected() {
        return expected;
    }

    public Traffic traffic() {
        return traffic;
    }

    /** Sends so many of {@link #traffic}'s events. */
    public void send(int count) {
        send(traffic.next(count));
    }

    /** Sends events that have a time as single-object Avro, and expects them. */
    public void send(List<Event> events) {
        sendRecords(events.stream().map(event -> record(null, event)).toList());
        expect(events);
    }

    public void expect(List<Event> events) {
        events.forEach(event -> expected.add(event, zone));
    }

    /** A null partition goes by the key, which is the first entity. */
    public ProducerRecord<byte[], byte[]> record(Integer partition, Event event) {
        byte[] key = event.entities().get(0).getBytes(StandardCharsets.UTF_8);
        return new ProducerRecord<>(topic(), partition, key, EventAvro.encode(event));
    }

    /** Returns once Kafka has them all, and expects nothing of them. */
    public List<RecordMetadata> sendRecords(List<ProducerRecord<byte[], byte[]>> records) {
        return Topics.send(producer, records);
    }

    /** Sends so many events to a partition, and expects nothing of them. */
    public List<Event> sendTo(int partition, int count) {
        List<Event> events = traffic.next(count);
        // A new producer has no stale picture of a topic that was changed behind its back.
        // With one request at a time, none overtakes a first that came before the partition had its leader.
        try (KafkaProducer<byte[], byte[]> fresh =
                Topics.producer(kafka, Map.of("max.in.flight.requests.per.connection", 1))) {
            Topics.send(
                    fresh,
                    events.stream().map(event -> record(partition, event)).toList());
        }
        return events;
    }

    public Load startLoad(int perSecond) {
        Load load = new Load(perSecond, this::send);
        loads.add(load);
        return load;
    }

    public List<ConsumerRecord<byte[], byte[]>> deadLetters() {
        List<ConsumerRecord<byte[], byte[]>> letters = new ArrayList<>();
        Topics.read(kafka, name() + ".dead", letters::add);
        return letters;
    }

    /** A command and its arguments, followed by those of this site's flags that it does not give itself. */
    public List<String> args(String... command) {
        List<String> args = new ArrayList<>(List.of(command));
        flags.forEach((flag, values) -> {
            if (!List.of(command).contains(flag)) {
                values.forEach(value -> args.addAll(List.of(flag, value)));
            }
        });
        return args;
    }

    /** Runs a command to its end, in this JVM. */
    public Result call(String... command) {
        return new TallyThread(args(command), environment, new byte[0]).await();
    }

    /** Starts a command in this JVM. */
    public Tally start(String... command) {
        return track(new TallyThread(args(command), environment, new byte[0]));
    }

    /** Starts a command from tally.jar. */
    public TallyProcess spawn(String... command) {
        return spawn(List.of(), command);
    }

    public TallyProcess spawn(List<String> jvmOptions, String... command) {
        return track(new TallyProcess(jvmOptions, args(command), environment));
    }

    /** {@code run --until-caught-up}, which must succeed. */
    public Result catchUp() {
        return call("run", "--until-caught-up").assertSuccess();
    }

    /** Every counter in the store, by {@code export}, also while it has yet to catch up. */
    public Counts counts() {
        Result export = call("export", "--format", "jsonl");
        if (export.err().contains("--partial")) {
            export = call("export", "--format", "jsonl", "--partial");
        }
        return Counts.of(export.assertSuccess().rows());
    }

    public void assertExact() {
        counts().assertEqualTo(expected);
    }

    /** Waits until every counter is right. A failure shows the logs of all that was started. */
    public void awaitExact() {
        await(this::assertExact);
    }

    /** Waits until the assertions pass. A failure shows the logs of all that was started. */
    public void await(Runnable assertions) {
        try {
            Waiting.patiently().untilAsserted(assertions::run);
        } catch (RuntimeException e) {
            started.forEach(tally -> e.addSuppressed(new AssertionError("log:\n" + tally.log())));
            throw e;
        }
    }

    private <T extends Tally> T track(T tally) {
        started.add(tally);
        return tally;
    }

    @Override
    public void close() {
        try (producer) {
            started.forEach(Tally::close);
            loads.forEach(Load::close);
        }
    }
}
