package dev.tally.archive;

import dev.tally.event.Erasures;
import dev.tally.event.Partition;
import dev.tally.place.Place;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** What an archive held of some topics when it was listed. */
public final class ArchiveCatalog {
    /** Files of one partition with no offset missing between them, in order. */
    public record Run(Partition partition, String topicId, List<ArchiveFile> files, Instant written) {
        public long start() {
            return files.get(0).start();
        }

        public long end() {
            return last().end();
        }

        public ArchiveFile last() {
            return files.get(files.size() - 1);
        }
    }

    /** For reading from Kafka alone. */
    public static final ArchiveCatalog EMPTY = new ArchiveCatalog(null, List.of(), (partition, id) -> id);

    private record Listed(ArchiveFile file, Instant written) {}

    private record Chain(Partition partition, String topicId) {}

    private final @Nullable Place place;
    private final List<Listed> listing;
    private final List<Run> runs = new ArrayList<>();

    private ArchiveCatalog(
            @Nullable Place place, List<Listed> listing, BiFunction<Partition, String, String> presentId) {
        this.place = place;
        this.listing = listing;
        Map<Chain, List<Listed>> chains = new HashMap<>();
        for (Listed listed : listing) {
            Partition partition = listed.file().partition();
            Chain chain = new Chain(
                    partition, presentId.apply(partition, listed.file().topicId()));
            chains.computeIfAbsent(chain, unused -> new ArrayList<>()).add(listed);
        }
        chains.forEach((chain, files) -> runs.addAll(runsOf(chain.topicId(), files)));
        runs.sort(Comparator.comparing((Run run) -> run.partition().topic())
                .thenComparing(run -> run.partition().number())
                .thenComparing(Run::topicId)
                .thenComparing(Run::start));
    }

    public static ArchiveCatalog of(Place place, Collection<String> topics) {
        List<Listed> listing = new ArrayList<>();
        for (String topic : topics) {
            for (Place.Entry entry : place.list(ArchiveFile.TOPICS + topic)) {
                ArchiveFile.parse(entry.name()).ifPresent(file -> listing.add(new Listed(file, entry.modified())));
            }
        }
        return new ArchiveCatalog(place, listing, (partition, id) -> id);
    }

    /** Joins the files of topic ids that share their offsets, under the id that the function gives for them. */
    public ArchiveCatalog joining(BiFunction<Partition, String, String> presentId) {
        return new ArchiveCatalog(place, listing, presentId);
    }

    /** Files overlap if two stores archived one topic here, or its id changed. One that adds nothing is left out. */
    private static List<Run> runsOf(String topicId, List<Listed> chain) {
        chain.sort(Comparator.comparing(listed -> listed.file().start()));
        List<Run> runs = new ArrayList<>();
        List<ArchiveFile> files = new ArrayList<>();
        for (Listed listed : chain) {
            ArchiveFile file = listed.file();
            long end = files.isEmpty() ? -1 : files.get(files.size() - 1).end();
            if (file.start() > end) {
                files = new ArrayList<>();
            } else if (file.end() > end) {
                runs.remove(runs.size() - 1);
            } else {
                continue;
            }
            files.add(file);
            runs.add(new Run(file.partition(), topicId, files, listed.written()));
        }
        return runs;
    }

    /** Read afresh. */
    public Erasures erasures() {
        return place == null ? Erasures.NONE : new ArchivedErasures(place).read();
    }

    public List<Run> runs() {
        return List.copyOf(runs);
    }

    public List<Run> runs(Partition partition, String topicId) {
        return runs.stream()
                .filter(run ->
                        run.partition().equals(partition) && run.topicId().equals(topicId))
                .toList();
    }

    @Nullable
    ArchiveFile last(Partition partition, String topicId) {
        List<Run> all = runs(partition, topicId);
        return all.isEmpty() ? null : all.get(all.size() - 1).last();
    }

    /** A topic has several if it was deleted and made again. The one that was archived last comes last. */
    public List<String> topicIds(String topic) {
        Map<String, Instant> written = new TreeMap<>();
        runs.stream()
                .filter(run -> run.partition().topic().equals(topic))
                .forEach(run -> written.merge(run.topicId(), run.written(), (a, b) -> a.isAfter(b) ? a : b));
        return written.entrySet().stream()
                .sorted(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .toList();
    }

    public ArchiveFileReader open(ArchiveFile file) {
        return new ArchiveFileReader(Objects.requireNonNull(place), file);
    }
}
