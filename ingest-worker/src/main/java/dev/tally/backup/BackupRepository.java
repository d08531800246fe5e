package dev.tally.backup;

import dev.tally.fault.SettingException;
import dev.tally.fault.UnavailableException;
import dev.tally.place.Place;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One store's backups in a place. Each is a data file and a manifest; other files are left alone. */
public record BackupRepository(Place place, String store) {
    private static final String ROOT = "backups";
    private static final String MANIFEST = "json";
    private static final String DATA = "shards";
    private static final Pattern FILE = Pattern.compile(ROOT + "/([^/]+)/(" + BackupIds.PATTERN + ")\\.(json|shards)");

    /** One that holds a backup. With {@code orOnlyStore}, a place's only store is taken whatever its name. */
    public static BackupRepository find(Place place, String store, boolean orOnlyStore) {
        List<String> stores = stores(place);
        if (stores.isEmpty()) {
            throw new SettingException(place + " holds no backup");
        }
        if (!stores.contains(store) && !(orOnlyStore && stores.size() == 1)) {
            throw new SettingException(place + " has no backup of " + store + ": choose one of "
                    + String.join(", ", stores) + " with --of");
        }
        return new BackupRepository(place, stores.contains(store) ? store : stores.get(0));
    }

    public String idOrNewest(@Nullable String id) {
        List<String> ids = ids();
        if (id != null && !ids.contains(id)) {
            throw new SettingException("--id must be one of " + String.join(", ", ids));
        }
        return id == null ? ids.get(ids.size() - 1) : id;
    }

    /** The stores that have a finished backup here. */
    public static List<String> stores(Place place) {
        return files(place, ROOT, MANIFEST)
                .map(file -> file.group(1))
                .distinct()
                .toList();
    }

    private static Stream<Matcher> files(Place place, String folder, String ending) {
        return place.list(folder).stream()
                .map(entry -> FILE.matcher(entry.name()))
                .filter(file -> file.matches() && file.group(3).equals(ending));
    }

    /** The finished backups, oldest first. */
    public List<String> ids() {
        return ids(MANIFEST);
    }

    /** The data files, which include those of backups that were cut or are still being made. */
    List<String> startedIds() {
        return ids(DATA);
    }

    private List<String> ids(String ending) {
        return files(place, ROOT + "/" + store, ending)
                .map(file -> file.group(2))
                .toList();
    }

    public Optional<Instant> newestTime() {
        return ids().stream().reduce((older, newer) -> newer).map(BackupIds::time);
    }

    /** Empty if it is damaged. */
    Optional<Manifest> manifest(String id) {
        try (InputStream in = place.read(manifestFile(id))) {
            return Manifest.read(in);
        } catch (IOException e) {
            throw unreadable(id, e);
        }
    }

    /** The backups that may hold counts which the next readable one lacks. */
    List<String> lastBeforeEachLoss() {
        List<Map.Entry<String, Manifest>> readable = ids().stream()
                .flatMap(id -> manifest(id).map(manifest -> Map.entry(id, manifest)).stream())
                .toList();
        return IntStream.range(0, readable.size() - 1)
                .filter(i -> readable.get(i + 1)
                        .getValue()
                        .followsLossSince(readable.get(i).getValue()))
                .mapToObj(i -> readable.get(i).getKey())
                .toList();
    }

    UnavailableException unreadable(String id, IOException cause) {
        return new UnavailableException(
                "Cannot read the backup " + id + " in " + place + ": " + cause.getMessage(), cause);
    }

    void delete(String id) {
        place.delete(manifestFile(id));
        place.delete(dataFile(id));
    }

    String manifestFile(String id) {
        return ROOT + "/" + store + "/" + id + "." + MANIFEST;
    }

    String dataFile(String id) {
        return ROOT + "/" + store + "/" + id + "." + DATA;
    }
}
