package dev.tally.kafka;

import dev.tally.fault.SettingException;
import dev.tally.support.HeapBudget;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.metrics.JmxReporter;
import org.apache.kafka.common.security.oauthbearer.ClientJwtValidator;

/**
 * How to reach Kafka, and the client settings that follow from it.
 *
 * @param name the store's name, which is also the consumer group
 * @param overrides the user's {@code -X} settings, which may hold passwords
 */
public record KafkaSettings(String brokers, String name, List<String> topics, Map<String, String> overrides) {
    /** The guarantee rests on these. */
    private static final Map<String, String> FIXED = Map.of(
            "auto.offset.reset", "none",
            "isolation.level", "read_committed",
            "enable.auto.commit", "false",
            "allow.auto.create.topics", "false",
            "acks", "all",
            "enable.idempotence", "true");

    private static final Map<String, String> SET_ELSEWHERE = Map.of(
            "group.id", "use --name",
            "bootstrap.servers", "use --kafka",
            "transactional.id", "Tally names its own transactions");

    /** Each poll has a fixed cost, so it takes as many records of 1 KB as its budget allows. */
    private static final int POLL_RECORDS = (int) Math.max(2_000, Math.min(10_000, HeapBudget.POLL / 1024));

    /** A producer's 32 MB must hold an open batch for each partition, or it sends them all nearly empty. */
    private static final int BATCH_BYTES = 64 * 1024;

    public KafkaSettings {
        overrides.forEach((key, value) -> {
            String fixed = FIXED.get(key);
            if (fixed != null && !fixed.equalsIgnoreCase(value) && !(key.equals("acks") && value.equals("-1"))) {
                throw new SettingException("-X " + key + " must stay " + fixed + ", or counts could go wrong");
            }
            if (SET_ELSEWHERE.containsKey(key)) {
                throw new SettingException("-X " + key + " cannot be set: " + SET_ELSEWHERE.get(key));
            }
        });
    }

    public KafkaSettings withTopics(List<String> others) {
        return new KafkaSettings(brokers, name, others, overrides);
    }

    public String deadTopic() {
        return name + ".dead";
    }

    public String replayTopic() {
        return name + ".replay";
    }

    public String tablesTopic() {
        return name + ".tables";
    }

    public String storeTopic() {
        return name + ".store";
    }

    public String erasuresTopic() {
        return name + ".erasures";
    }

    public String publishedTopic() {
        return name + ".published";
    }

    public String collectedTopic() {
        return name + ".collected";
    }

    /** Every topic that some command makes for the store. */
    public List<String> ownTopics() {
        return List.of(
                deadTopic(),
                replayTopic(),
                tablesTopic(),
                erasuresTopic(),
                publishedTopic(),
                collectedTopic(),
                storeTopic());
    }

    /** The site's topics, and the replay topic. */
    public List<String> consumedTopics() {
        return Stream.concat(topics.stream(), Stream.of(replayTopic()))
                .distinct()
                .toList();
    }

    /**
     * For a job that stops at the log's end. The broker holds a fetch there for half a second by default, and both
     * turning to another partition and closing wait for it.
     */
    public KafkaSettings toTheEnd() {
        Map<String, String> shortWait = new HashMap<>(overrides);
        shortWait.putIfAbsent("fetch.max.wait.ms", "20");
        return new KafkaSettings(brokers, name, topics, shortWait);
    }

    public Map<String, Object> admin() {
        // The client refuses a request's timeout above a call's, so each default gives way to the user's other one.
        long callMillis = millis("default.api.timeout.ms", Math.max(5_000, millis("request.timeout.ms", 0)));
        return config(
                AdminClientConfig.configNames(),
                Map.of("request.timeout.ms", (int) Math.min(5_000, callMillis), "default.api.timeout.ms", (int)
                        callMillis));
    }

    public Map<String, Object> producer() {
        return config(
                ProducerConfig.configNames(),
                Map.of("compression.type", "lz4", "linger.ms", 10, "batch.size", BATCH_BYTES, "max.block.ms", 10_000));
    }

    /** For the store's own topics. It gives up after about one request, as a flush waits for its dead letters. */
    Map<String, Object> internalProducer() {
        Map<String, Object> config = producer();
        config.putIfAbsent("max.request.size", InternalTopics.MAX_RECORD_BYTES);
        config.putIfAbsent("buffer.memory", 2L * InternalTopics.MAX_RECORD_BYTES);
        long deliveryMillis = millis("request.timeout.ms", 30_000) + millis("linger.ms", 0) + 5_000;
        config.putIfAbsent("delivery.timeout.ms", (int) Math.min(Integer.MAX_VALUE, deliveryMillis));
        return config;
    }

    /** For a consumer outside the group, which assigns partitions to itself. */
    public Map<String, Object> reader() {
        Map<String, Object> config = config(
                ConsumerConfig.configNames(),
                Map.of(
                        "max.poll.records", POLL_RECORDS,
                        "fetch.max.bytes", 8 * 1024 * 1024,
                        "receive.buffer.bytes", -1,
                        "metadata.max.age.ms", 10_000,
                        "default.api.timeout.ms", 10_000));
        config.remove("group.instance.id");
        return config;
    }

    /** For a short-lived consumer. With a shared {@code client.id}, its MBeans would displace the main consumer's. */
    public Map<String, Object> sideReader() {
        Map<String, Object> config = toTheEnd().reader();
        config.put(
                "metric.reporters",
                Stream.of(overrides.getOrDefault("metric.reporters", "").split(",", -1))
                        .map(String::strip)
                        .filter(reporter -> !reporter.isEmpty() && !reporter.equals(JmxReporter.class.getName()))
                        .toList());
        return config;
    }

    public Map<String, Object> groupMember() {
        Map<String, Object> config = reader();
        config.put("group.id", name);
        overrides.entrySet().stream()
                .filter(setting -> setting.getKey().equals("group.instance.id"))
                .forEach(setting -> config.put(setting.getKey(), setting.getValue()));
        // Under the newer protocol the broker owns these, and the client refuses them.
        if (!"consumer".equalsIgnoreCase(overrides.get("group.protocol"))) {
            config.putIfAbsent("partition.assignment.strategy", CooperativeStickyAssignor.class.getName());
            config.putIfAbsent("session.timeout.ms", (int) Math.max(10_000, 3 * millis("heartbeat.interval.ms", 0)));
            config.putIfAbsent("heartbeat.interval.ms", 500);
        }
        return config;
    }

    /** The user's value of a setting, if there is one. */
    public long millis(String key, long otherwise) {
        String text = overrides.getOrDefault(key, Long.toString(otherwise));
        return KafkaFailures.construct(this, () -> (Long) ConfigDef.parseType(key, text, ConfigDef.Type.LONG));
    }

    private Map<String, Object> config(Set<String> known, Map<String, Object> defaults) {
        OAuthAllowList.extend(overrides);
        Map<String, Object> config = new HashMap<>(defaults);
        config.put("enable.metrics.push", false);
        // Kafka's default ends up using this one too, but cannot load without a library that only brokers need.
        config.put("sasl.oauthbearer.jwt.validator.class", ClientJwtValidator.class.getName());
        config.putAll(overrides);
        FIXED.forEach((key, value) -> {
            if (known.contains(key)) {
                config.put(key, value);
            }
        });
        config.put("bootstrap.servers", brokers);
        return config;
    }

    @Override
    public String toString() {
        return brokers;
    }
}
