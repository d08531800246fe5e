/** Signs and checks scoped tokens. */
@NullMarked
package dev.tally.http.token;

import org.jspecify.annotations.NullMarked;
