package dev.tally.collect;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What only a collector needs.
 *
 * @param spoolBytes how much may wait for Kafka
 * @param origins whose pages may send without the token, as browsers write them; {@code *} for any
 * @param rate events a second from one address without the token
 * @param proxies how many stand in front; null takes every private address for one
 */
public record CollectSettings(
        Path spool,
        long spoolBytes,
        List<String> origins,
        int rate,
        @Nullable Integer proxies) {}
