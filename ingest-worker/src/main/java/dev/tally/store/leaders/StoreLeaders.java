package dev.tally.store.leaders;

import dev.tally.store.format.Coverage;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * Every shard's leaders for a question.
 *
 * @param coverage from before they were read, so that they are at least as fresh
 * @param isCurrent false once reads go to another generation of the store, of which these say nothing
 */
public record StoreLeaders(Coverage coverage, List<ShardLeaders> shards, BooleanSupplier isCurrent) {}
