package dev.tally.recount;

import dev.tally.event.Series;

/** A counter that is wrong. The entity is empty for a shard's total over its entities. */
public record CounterDifference(int shard, String entity, Series series, int period, long stored, long recounted) {}
