package dev.tally.benchmarks.peer;

import org.jspecify.annotations.Nullable;

/**
 * What a peer needs of a record.
 *
 * @param entity one id or a list of them
 */
record Fields(
        Object entity,
        String event,
        long time,
        long count,
        @Nullable String id,
        boolean robot) {}
