/** What several packages need of the JDK, written once. */
@NullMarked
package dev.tally.support;

import org.jspecify.annotations.NullMarked;
