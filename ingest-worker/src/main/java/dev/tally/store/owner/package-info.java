/** The formats that keep very many counters under one entity: the values of a breakdown, or a flood of series. */
@NullMarked
package dev.tally.store.owner;

import org.jspecify.annotations.NullMarked;
