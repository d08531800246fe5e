package dev.tally.archive;

import dev.tally.event.Erasures;
import dev.tally.fault.TallyException;
import dev.tally.fault.UnavailableException;
import dev.tally.ingest.log.TopicLog;
import dev.tally.place.Place;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** An archive's copy of the erasures. Each file is named by its content, so archivers never overwrite one another. */
final class ArchivedErasures {
    private static final String FOLDER = "erasures";
    private static final Duration INTERVAL = Duration.ofMinutes(1);

    private final Place place;
    private Instant due = Instant.MIN;
    private String copiedVersion = "";

    ArchivedErasures(Place place) {
        this.place = place;
    }

    Erasures read() {
        return read(files());
    }

    /** Replaces the files by one that also holds the log's erasures. */
    void copyIfDue(TopicLog log) {
        if (Instant.now().isBefore(due)) {
            return;
        }
        Erasures inLog = log.erasures();
        if (inLog.size() > 0 && !inLog.version().equals(copiedVersion)) {
            List<String> earlier = files();
            Erasures all = read(earlier).and(inLog);
            if (!earlier.contains(fileOf(all))) {
                place.write(fileOf(all), out -> out.write(all.toBytes()));
            }
            earlier.stream().filter(file -> !file.equals(fileOf(all))).forEach(place::delete);
            copiedVersion = inLog.version();
        }
        due = Instant.now().plus(INTERVAL);
    }

    private Erasures read(List<String> files) {
        Erasures all = Erasures.NONE;
        for (String file : files) {
            try (InputStream in = place.read(file)) {
                all = all.and(Erasures.parse(in.readAllBytes())
                        .filter(found -> fileOf(found).equals(file))
                        .orElseThrow(() -> new TallyException("The file " + file + " in " + place
                                + " is damaged: replace it, or remove it and erase its ids again")));
            } catch (IOException e) {
                throw new UnavailableException("cannot read " + file + " in " + place + ": " + e.getMessage(), e);
            }
        }
        return all;
    }

    private List<String> files() {
        return place.list(FOLDER).stream()
                .map(Place.Entry::name)
                .filter(name -> name.matches(FOLDER + "/\\d+-\\p{XDigit}{16}"))
                .toList();
    }

    private static String fileOf(Erasures erasures) {
        return FOLDER + "/" + erasures.version();
    }
}
