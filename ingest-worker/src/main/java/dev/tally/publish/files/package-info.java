/** Reads the records of CSV, JSON and Avro files. */
@NullMarked
package dev.tally.publish.files;

import org.jspecify.annotations.NullMarked;
