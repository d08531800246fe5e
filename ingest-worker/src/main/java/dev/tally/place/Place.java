package dev.tally.place;

import dev.tally.fault.SettingException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Files under a directory or an S3 prefix, named with slashes. Thread-safe. A transient failure is an
 * UnavailableException, and any other a TallyException.
 */
public interface Place extends AutoCloseable {
    record Entry(String name, long size, Instant modified) {}

    @FunctionalInterface
    interface Content {
        /** May close the stream. */
        void writeTo(OutputStream out) throws IOException;
    }

    /** Does no I/O. The environment holds S3's {@code AWS_*} variables. */
    static Place open(String text, Map<String, String> environment) {
        if (text.toLowerCase(Locale.ROOT).startsWith(S3Place.SCHEME)) {
            return new S3Place(text.substring(S3Place.SCHEME.length()), environment);
        }
        // A mistyped URL must not become a directory on a container's own disk.
        if (text.isBlank() || Pattern.matches("(?is)[a-z][a-z0-9+.-]+:/.*|s3:.*", text)) {
            throw new SettingException("a place is a directory or s3://BUCKET/PREFIX");
        }
        return new DirectoryPlace(Path.of(text));
    }

    /** The file appears whole and durably, replacing any of that name, or not at all. */
    void write(String name, Content content);

    /** The stream throws an IOException if it is cut short. */
    InputStream read(String name);

    /** All files at any depth below a folder, which may be empty text or absent, in the order of their names. */
    List<Entry> list(String folder);

    /** Does nothing if there is no such file. */
    void delete(String name);

    @Override
    default void close() {}
}
