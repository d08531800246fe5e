package dev.tally.backup;

import dev.tally.fault.SettingException;
import dev.tally.place.Place;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;

/** Keeps copies of a Redis server's own files. Those of one file name are pruned together. */
public final class RedisFileBackups {
    private static final String FOLDER = "redis";

    private RedisFileBackups() {}

    /** Returns the file's name in the place. */
    public static String ship(Path file, Place place, int keep, Instant now) {
        if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
            throw new SettingException(file + " is not a readable file");
        }
        Pattern sameServer =
                Pattern.compile(FOLDER + "/" + BackupIds.PATTERN + Pattern.quote("-" + file.getFileName()));
        List<String> older = place.list(FOLDER).stream()
                .map(Place.Entry::name)
                .filter(sameServer.asMatchPredicate())
                .toList();
        String name = FOLDER + "/" + BackupIds.of(now) + "-" + file.getFileName();
        place.write(name, out -> Files.copy(file, out));
        older.subList(0, Math.max(0, older.size() - keep + 1)).forEach(place::delete);
        return name;
    }
}
