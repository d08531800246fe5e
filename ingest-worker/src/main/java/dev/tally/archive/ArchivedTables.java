package dev.tally.archive;

import dev.tally.fault.TallyException;
import dev.tally.fault.UnavailableException;
import dev.tally.mapping.LookupTable;
import dev.tally.mapping.TableSource;
import dev.tally.place.Place;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** The lookup tables of an archive or of backups, each once, in a file named by its digest. */
public record ArchivedTables(Place place) implements TableSource {
    private static final String FOLDER = "tables";

    public void addMissing(Collection<String> digests, TableSource source) {
        List<String> held = digests.isEmpty() ? List.of() : files();
        for (String digest : digests) {
            if (!held.contains(file(digest))) {
                LookupTable table = source.require(digest);
                place.write(file(digest), out -> {
                    try (var zipped = new GZIPOutputStream(out, 64 * 1024)) {
                        zipped.write(table.content());
                    }
                });
            }
        }
    }

    @Override
    public Optional<LookupTable> find(String digest) {
        if (!files().contains(file(digest))) {
            return Optional.empty();
        }
        byte[] zipped;
        try (InputStream in = place.read(file(digest))) {
            zipped = in.readAllBytes();
        } catch (IOException e) {
            throw new UnavailableException("cannot read " + file(digest) + " in " + place + ": " + e.getMessage(), e);
        }
        try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(zipped))) {
            return Optional.of(
                    LookupTable.of(in.readNBytes(LookupTable.MAX_BYTES), digest).orElseThrow(IOException::new));
        } catch (IOException e) {
            throw new TallyException(
                    "The file " + file(digest) + " in " + place + " is damaged: replace or remove it", e);
        }
    }

    private List<String> files() {
        return place.list(FOLDER).stream().map(Place.Entry::name).toList();
    }

    private static String file(String digest) {
        return FOLDER + "/" + digest + ".gz";
    }
}
