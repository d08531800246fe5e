/** Finds the server of each shard and pipelines script calls to it. Knows no key names. */
@NullMarked
package dev.tally.redis;

import org.jspecify.annotations.NullMarked;
