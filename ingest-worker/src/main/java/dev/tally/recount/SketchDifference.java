package dev.tally.recount;

import dev.tally.store.format.SketchName;
import org.jspecify.annotations.Nullable;

/**
 * A sketch whose registers are wrong, with its two estimates, which may yet be equal.
 *
 * @param stored null if it is missing
 */
public record SketchDifference(
        int shard, SketchName name, @Nullable Long stored, long recounted) {}
