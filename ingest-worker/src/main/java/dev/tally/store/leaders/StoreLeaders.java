package dev.tally.store.leaders;

import dev.tally.store.format.Coverage;
import java.util.List;

/** Every shard's leaders for a question. The coverage is from before they were read, so they are at least as fresh. */
public record StoreLeaders(Coverage coverage, List<ShardLeaders> shards) {}
