/** Where archives and backups are kept: a directory, or a bucket in S3. */
@NullMarked
package dev.tally.place;

import org.jspecify.annotations.NullMarked;
