/** What scripts/demo runs. */
@NullMarked
package dev.tally.local.demo;

import org.jspecify.annotations.NullMarked;
