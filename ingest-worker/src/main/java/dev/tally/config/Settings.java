package dev.tally.config;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tally.collect.CollectSettings;
import dev.tally.decode.schema.RegistrySettings;
import dev.tally.event.Resolution;
import dev.tally.fault.SettingException;
import dev.tally.fault.Suggestion;
import dev.tally.http.server.HttpSettings;
import dev.tally.http.token.TokenKeys;
import dev.tally.ingest.resume.StartPosition;
import dev.tally.kafka.KafkaSettings;
import dev.tally.kafka.TablesTopic;
import dev.tally.mapping.GivenMapping;
import dev.tally.mapping.Mapping;
import dev.tally.mapping.StoredMapping;
import dev.tally.redis.RedisSettings;
import dev.tally.redis.RedisUrl;
import dev.tally.store.format.StoreSettings;
import dev.tally.support.Tls;
import dev.tally.worker.WorkerSettings;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The checked settings of one call of any command. */
public final class Settings {
    private KafkaSettings kafka;
    private final RedisSettings redis;
    private final boolean namesRedis;
    private final StoreSettings store;
    private final StartPosition start;
    private final Duration flushInterval;
    private final Duration maxFlushInterval;
    private final Optional<HttpSettings> http;
    private final TokenKeys tokenKeys;
    private List<String> chosenTopics;
    private final GivenMapping given;
    private Mapping mapping;
    private final @Nullable RegistrySettings registry;
    private final CollectSettings collect;
    private final LogLevel logLevel;
    private final LogFormat logFormat;

    /** Throws one SettingException that names every fault. */
    public Settings(Flags flags, Map<String, String> environment) {
        ConfigErrors errors = new ConfigErrors();
        SettingSources sources = new SettingSources(flags, environment, errors);
        List<RangeTable.Row> ranges = RangeTable.read(sources, errors);
        store = readStore(sources, ranges, errors);
        redis = readRedis(sources, ranges);
        namesRedis = sources.isSet(Setting.REDIS) || !ranges.isEmpty();
        kafka = readKafka(sources, store.name(), KafkaProperties.read(flags, environment, sources, errors), errors);
        start = sources.one(Setting.START, SettingParsers::start);
        flushInterval = sources.one(Setting.FLUSH_INTERVAL, SettingParsers::interval);
        Duration maxInterval = sources.one(Setting.MAX_FLUSH_INTERVAL, SettingParsers::interval);
        boolean maxBelowInterval = maxInterval.compareTo(flushInterval) < 0;
        if (maxBelowInterval && sources.isSet(Setting.MAX_FLUSH_INTERVAL)) {
            errors.add("max-flush-interval must not be shorter than flush-interval");
        }
        maxFlushInterval = maxBelowInterval ? flushInterval : maxInterval;
        String token = sources.optional(Setting.TOKEN, SettingParsers::token);
        Duration drain = sources.one(Setting.DRAIN, SettingParsers::drain);
        tokenKeys = new TokenKeys(
                sources.all(Setting.SIGNING_KEY, SettingParsers::signingKey),
                sources.optional(Setting.JWKS, SettingParsers::jwks));
        collect = CollectSettingParsers.read(sources);
        http = sources.one(Setting.HTTP, text -> SettingParsers.http(text, token, drain))
                .map(address -> address.with(tokenKeys, collect.origins()));
        chosenTopics =
                sources.isSet(Setting.TOPIC) ? sources.all(Setting.TOPIC, SettingParsers::topic) : kafka.topics();
        given = MappingSettings.given(sources, errors);
        mapping = given.mapping();
        registry = MappingSettings.registry(sources);
        logLevel = sources.one(Setting.LOG_LEVEL, text -> SettingParsers.choice(LogLevel.class, text));
        logFormat = sources.one(Setting.LOG_FORMAT, text -> SettingParsers.choice(LogFormat.class, text));
        errors.throwIfAny();
    }

    private static StoreSettings readStore(SettingSources sources, List<RangeTable.Row> ranges, ConfigErrors errors) {
        Integer shards = sources.optional(Setting.SHARDS, SettingParsers::shards);
        if (shards != null && shards < ranges.size()) {
            errors.add("shards must be at least " + ranges.size() + ", one for each of the ranges");
        }
        return new StoreSettings(
                sources.one(Setting.NAME, SettingParsers::name),
                sources.optional(Setting.ZONE, SettingParsers::zone),
                sources.optional(Setting.RESOLUTION, text -> SettingParsers.choice(Resolution.class, text)),
                shards,
                ranges.stream().map(RangeTable.Row::ids).toList(),
                sources.optional(Setting.RETENTION, SettingParsers::months),
                sources.optional(Setting.VISITOR_RETENTION, SettingParsers::months),
                sources.optional(Setting.RECENT, SettingParsers::recent),
                sources.optional(Setting.BREAKDOWN_RETENTION, SettingParsers::months));
    }

    private static RedisSettings readRedis(SettingSources sources, List<RangeTable.Row> ranges) {
        List<RedisUrl> urls = ranges.isEmpty()
                ? sources.all(Setting.REDIS, SettingParsers::redisUrl)
                : ranges.stream().map(RangeTable.Row::redis).toList();
        Tls tls = sources.tls("--redis", Setting.REDIS_CA, Setting.REDIS_KEYSTORE, Setting.REDIS_KEYSTORE_PASSWORD);
        return new RedisSettings(urls, !ranges.isEmpty(), tls.hasFiles() ? tls : null);
    }

    private static KafkaSettings readKafka(
            SettingSources sources, String name, Map<String, String> properties, ConfigErrors errors) {
        Set<String> topics = new LinkedHashSet<>();
        JsonNode mapped = sources.section("topics");
        List<String> named = mapped.propertyStream()
                .map(Map.Entry::getKey)
                .filter(topic -> !topic.equals(Mapping.OTHER_TOPICS))
                .toList();
        if (sources.isSet(Setting.TOPIC) || named.isEmpty()) {
            topics.addAll(sources.all(Setting.TOPIC, SettingParsers::topic));
        }
        if (!mapped.isObject() && !mapped.isMissingNode()) {
            errors.add(
                    sources.locationInFile("topics") + " must give each topic's mapping; plain names go under topic");
        }
        topics.addAll(named);
        String brokers = String.join(",", sources.all(Setting.KAFKA, SettingParsers::broker));
        KafkaSettings withoutOverrides = new KafkaSettings(brokers, name, List.copyOf(topics), Map.of());
        if (topics.contains(withoutOverrides.deadTopic()) || topics.contains(withoutOverrides.replayTopic())) {
            errors.add("the topics " + withoutOverrides.deadTopic() + " and " + withoutOverrides.replayTopic()
                    + " are the store's own");
        }
        // One at a time, so that every refused key is named.
        boolean allowed = true;
        for (Map.Entry<String, String> property : properties.entrySet()) {
            Map<String, String> singleProperty = Map.of(property.getKey(), property.getValue());
            allowed &= errors.attempt(() -> new KafkaSettings(brokers, name, List.of(), singleProperty)) != null;
        }
        return allowed ? new KafkaSettings(brokers, name, withoutOverrides.topics(), properties) : withoutOverrides;
    }

    /** Variables that look like a mistyped setting. Others pass, as Kubernetes adds its own for a service named tally. */
    public static List<String> strayVariables(Map<String, String> environment) {
        List<String> keys = Arrays.stream(Setting.values()).map(Setting::name).toList();
        List<String> warnings = new ArrayList<>();
        for (String variable : environment.keySet()) {
            String key = variable.replaceFirst("^TALLY_", "");
            if (!key.equals(variable)
                    && !keys.contains(key)
                    && !variable.startsWith(KafkaProperties.VARIABLE_PREFIX)
                    && !variable.matches(".*_(PORT|SERVICE|TEST)(_.*)?")) {
                Suggestion.nearest(key, keys)
                        .ifPresent(meant -> warnings.add(variable + " is ignored (did you mean TALLY_" + meant + "?)"));
            }
        }
        return warnings;
    }

    /** Where no mapping is given, takes the store's and its topics. Otherwise the store is not asked. */
    public void completeFrom(Supplier<Optional<StoredMapping>> store) {
        if (given.isComplete()) {
            return;
        }
        store.get().ifPresent(stored -> {
            mapping = given.completedBy(stored).findingTablesIn(new TablesTopic(kafka).shared());
            kafka = kafka.withTopics(given.topics(kafka.topics(), stored));
            if (!kafka.topics().containsAll(chosenTopics)) {
                chosenTopics = kafka.topics();
            }
        });
    }

    /** Its topics are those of {@code topic} followed by those under {@code topics}. */
    public KafkaSettings kafka() {
        return kafka;
    }

    public RedisSettings redis() {
        return redis;
    }

    /** False if {@link #redis()} is only the default. */
    public boolean namesRedis() {
        return namesRedis;
    }

    public StoreSettings store() {
        return store;
    }

    public StartPosition start() {
        return start;
    }

    public Duration flushInterval() {
        return flushInterval;
    }

    public Duration maxFlushInterval() {
        return maxFlushInterval;
    }

    /** Empty if HTTP is off. */
    public Optional<HttpSettings> http() {
        return http;
    }

    public TokenKeys tokenKeys() {
        return tokenKeys;
    }

    /** For a command or option that cannot do without. */
    public HttpSettings httpFor(String user) {
        return http.orElseThrow(() -> new SettingException(user + " needs an address, but --http is off"));
    }

    /** For checking records without Redis. A zone only moves a time by hours; workers use the store's own. */
    public ZoneId zoneForChecks() {
        return Objects.requireNonNullElse(store.zone(), ZoneOffset.UTC);
    }

    public WorkerSettings worker(boolean untilCaughtUp, boolean rejectUnreadable) {
        return new WorkerSettings(
                untilCaughtUp ? kafka.toTheEnd() : kafka,
                store(),
                start(),
                given,
                mapping(),
                registry(),
                flushInterval(),
                maxFlushInterval(),
                untilCaughtUp,
                rejectUnreadable);
    }

    /** The topics that {@code topic} names, or else all. */
    public List<String> chosenTopics() {
        return chosenTopics;
    }

    /** The topic that a file's records belong to. */
    public String oneTopic() {
        if (chosenTopics.size() != 1) {
            throw new SettingException("choose one of " + String.join(", ", chosenTopics) + " with --topic");
        }
        return chosenTopics.get(0);
    }

    public Mapping mapping() {
        return mapping;
    }

    public @Nullable RegistrySettings registry() {
        return registry;
    }

    public LogFormat logFormat() {
        return logFormat;
    }

    public CollectSettings collect() {
        return collect;
    }

    public LogLevel logLevel() {
        return logLevel;
    }
}
