/** The HTTP server: routing, access control and limits on memory and time. */
@NullMarked
package dev.tally.http.server;

import org.jspecify.annotations.NullMarked;
