/** The HTTP server and the query API. */
@NullMarked
package dev.tally.http;

import org.jspecify.annotations.NullMarked;
