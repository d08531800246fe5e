package dev.tally.backup;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;

/** A copy is named after its time, so that the order of names is the order of age. */
final class BackupIds {
    static final String PATTERN = "\\d{8}T\\d{6}\\.\\d{3}Z";

    private static final DateTimeFormatter FORMAT =
            DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss.SSS'Z'").withZone(ZoneOffset.UTC);

    private BackupIds() {}

    static String of(Instant time) {
        return FORMAT.format(time);
    }

    static Instant time(String id) {
        return FORMAT.parse(id, Instant::from);
    }
}
