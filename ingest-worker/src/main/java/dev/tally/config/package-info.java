/** Settings from flags, the environment and the configuration file, checked together. */
@NullMarked
package dev.tally.config;

import org.jspecify.annotations.NullMarked;
