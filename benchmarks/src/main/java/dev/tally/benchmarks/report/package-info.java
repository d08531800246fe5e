/** Figures as Markdown tables and a chart. */
@NullMarked
package dev.tally.benchmarks.report;

import org.jspecify.annotations.NullMarked;
