package dev.tally.config;

import dev.tally.mapping.Mapping;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Every setting that is a flag, a variable and a key of the file at once. */
public enum Setting {
    CONFIG("FILE", null, "A YAML file of settings."),
    KAFKA("HOST:PORT", "localhost:9092", "Kafka brokers."),
    TOPIC("NAME", "events", "A topic of events."),
    REDIS("URL", "redis://localhost:6379", "A server, Cluster node or Sentinel set; several share the data."),
    REDIS_CA("FILE", null, "PEM certificates to trust for rediss://."),
    REDIS_KEYSTORE("FILE", null, "A PKCS #12 file with a client certificate for rediss://."),
    REDIS_KEYSTORE_PASSWORD("PASSWORD", null, "The password of that file."),
    NAME("NAME", "tally", "The store's key prefix and consumer group."),
    ZONE("ZONE", null, "Where days begin. A new store takes UTC."),
    RESOLUTION("day|hour", null, "The shortest period kept. A new store takes day."),
    SHARDS("N", null, "Shards, from 1 to 16384. A new store takes 16, or more for many servers."),
    RETENTION("MONTHS", null, "Calendar months to keep. Without it, everything is kept."),
    VISITOR_RETENTION("MONTHS", null, "Calendar months of visitors to keep. Default: 13, or --retention if less."),
    BREAKDOWN_RETENTION("MONTHS", null, "Calendar months of breakdowns to keep. Default: as many as of counts."),
    RECENT(
            "TIME",
            null,
            "Also keeps counts by the minute, for this long, such as 48h; or off. The store remembers it."),
    START("WHERE", "earliest", "Where a new store begins: earliest, latest or a date."),
    FLUSH_INTERVAL("TIME", "100ms", "How often a worker that has caught up writes to Redis."),
    MAX_FLUSH_INTERVAL("TIME", "5s", "How long a batch may grow while a worker is behind."),
    REGISTRY("URL", null, "A schema registry."),
    REGISTRY_TOKEN("TOKEN", null, "A bearer token for the registry."),
    REGISTRY_CA("FILE", null, "PEM certificates to trust for the registry."),
    REGISTRY_KEYSTORE("FILE", null, "A PKCS #12 file with a client certificate for the registry."),
    REGISTRY_KEYSTORE_PASSWORD("PASSWORD", null, "The password of that file."),
    SCHEMA("FILE", null, "A schema of the site's own: .avsc or .proto."),
    MESSAGE("NAME", null, "The Protobuf message in --schema, if not the first."),
    WIRE("FORMAT", "auto", "auto goes by each record's marker; avro-bare and protobuf-bare take --schema."),
    DUPLICATE_WINDOW(
            "N",
            String.valueOf(Mapping.DEFAULT_DUPLICATE_WINDOW),
            "How many earlier offsets of a partition are searched for a record's id; 0 for none."),
    HTTP("HOST:PORT", "127.0.0.1:8080", "Where to serve HTTP, or off."),
    TOKEN("TOKEN", null, "The bearer token for HTTP. It reads everything."),
    SIGNING_KEY("SECRET", null, "A secret that scoped tokens are signed with (HS256). The first one signs."),
    JWKS("URL", null, "Where the public keys of scoped tokens are published (RS256, ES256)."),
    DRAIN("TIME", "5s", "How long HTTP goes on answering after SIGTERM, if it was in use."),
    SPOOL("DIR", "tally-spool", "Where a collector keeps events until Kafka has them."),
    SPOOL_SIZE("SIZE", "1GB", "How much may wait there."),
    ORIGIN("ORIGIN", null, "A site whose pages may send to a collector without the token, and read with one."),
    RATE("N", "50", "How much one address without the token may add to counters in a second."),
    PROXIES("N", null, "How many proxies stand before a collector, if some have public addresses."),
    LOG_LEVEL("LEVEL", "info", "error, warn, info or debug."),
    LOG_FORMAT("text|json", "text", "How log lines are written.");

    private final String label;
    private final @Nullable String defaultValue;
    private final String description;

    Setting(String label, @Nullable String defaultValue, String description) {
        this.label = label;
        this.defaultValue = defaultValue;
        this.description = description;
    }

    public String key() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public String flag() {
        return "--" + key();
    }

    public String variable() {
        return "TALLY_" + name();
    }

    public boolean repeats() {
        return this == KAFKA
                || this == TOPIC
                || this == REDIS
                || this == SCHEMA
                || this == ORIGIN
                || this == SIGNING_KEY;
    }

    public String label() {
        return label;
    }

    public @Nullable String defaultValue() {
        return defaultValue;
    }

    public String description() {
        return description;
    }
}
