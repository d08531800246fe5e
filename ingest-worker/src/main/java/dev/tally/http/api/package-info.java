/** The query API and the dashboard. */
@NullMarked
package dev.tally.http.api;

import org.jspecify.annotations.NullMarked;
