/** Each large hash's leading entities, and a bound on all the others, from which top lists are proven without a scan. */
@NullMarked
package dev.tally.store.leaders;

import org.jspecify.annotations.NullMarked;
