package dev.tally.ingest.flush;

import dev.tally.store.format.SchemaRefusals;

/** How far a partition had been read when its batch closed. */
public record ReadPosition(ShardPositions shardPositions, long next, int epoch, SchemaRefusals refusals) {}
