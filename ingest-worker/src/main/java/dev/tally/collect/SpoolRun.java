package dev.tally.collect;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.tally.publish.producer.Relay.Event;
import dev.tally.publish.producer.Relay.Mark;
import dev.tally.publish.producer.Relay.Route;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What one start of a collector has spooled, and how much of it Kafka has. A position counts bytes from the run's
 * beginning. No later start adds to a run, so a position never comes to mean other events, even in a copied directory.
 */
final class SpoolRun implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(SpoolRun.class);
    private static final Pattern MARK = Pattern.compile("(\\d{1,18}) (\\S+) (\\d{1,18})\n");
    /** A commit is mostly waiting, so a backlog is sent several segments at a time. */
    static final int STRETCH_BYTES = 4 * SpoolAppender.SEGMENT_BYTES;

    /** Events, and the positions before and after them. */
    record Stretch(List<Event> events, long start, long end) {
        Stretch only(Predicate<Event> wanted) {
            return new Stretch(events.stream().filter(wanted).toList(), start, end);
        }
    }

    private final SpoolRunFile file;
    /** Where each segment's synced bytes end, by where they begin. */
    private final ConcurrentNavigableMap<Long, Long> segments = new ConcurrentSkipListMap<>();

    private volatile Mark sent = Mark.NONE;
    private volatile boolean settled = true;

    SpoolRun(SpoolRunFile file) {
        this.file = file;
    }

    /** For the run of a collector that has ended. */
    void load() throws IOException {
        Path directory = file.path().resolveSibling("");
        try (DirectoryStream<Path> files = Files.newDirectoryStream(directory, route().id() + ".*.events")) {
            for (Path segment : files) {
                long start = positionIn(segment);
                segments.put(start, start + Files.size(segment));
            }
        }
        settled = segments.values().stream().allMatch(end -> end == 0);
        Path hint = sibling("sent");
        Matcher mark = MARK.matcher(Files.exists(hint) ? Files.readString(hint, StandardCharsets.ISO_8859_1) : "");
        if (mark.matches()) {
            sent = new Mark(Long.parseLong(mark.group(1)), mark.group(2), Long.parseLong(mark.group(3)));
        }
    }

    /** Of a file named {@code ID.POSITION.ENDING}. */
    static long positionIn(Path name) {
        return Long.parseLong(String.valueOf(name.getFileName()).split("\\.", -1)[1]);
    }

    Route route() {
        return file.route();
    }

    Mark sent() {
        return sent;
    }

    Path segment(long start) {
        return sibling(start + ".events");
    }

    private Path sibling(String ending) {
        return file.path().resolveSibling(route().id() + "." + ending);
    }

    void noteSynced(long start, long end) {
        segments.put(start, end);
    }

    long unsentBytes() {
        long position = sent.position();
        return segments.entrySet().stream()
                .mapToLong(segment -> Math.max(0, segment.getValue() - Math.max(position, segment.getKey())))
                .sum();
    }

    /** False while Kafka may hold its last transaction open, which only a sender of this run can close. */
    boolean isSettled() {
        return settled;
    }

    void noteSettled(boolean isSettled) {
        settled = isSettled;
    }

    boolean isFinished() {
        return unsentBytes() == 0 && settled;
    }

    /** The first unsent events, up to the end of a segment. There must be unsent bytes. */
    Stretch read() throws IOException {
        return read(Long.MAX_VALUE);
    }

    /** As {@link #read()}, but a limit other than the greatest is where the stretch ends. */
    Stretch read(long limit) throws IOException {
        Map.Entry<Long, Long> segment = segments.entrySet().stream()
                .filter(each -> each.getValue() > Math.max(sent.position(), each.getKey()))
                .findFirst()
                .orElseThrow();
        long from = Math.max(sent.position(), segment.getKey());
        List<Event> events = new ArrayList<>();
        if (limit < Long.MAX_VALUE) {
            for (Map.Entry<Long, Long> each : segments.entrySet()) {
                long start = Math.max(from, each.getKey());
                long end = Math.min(limit, each.getValue());
                if (start < end) {
                    read(each.getKey(), start, end, events);
                }
            }
            return new Stretch(events, from, limit);
        }
        long end = segment.getValue();
        read(segment.getKey(), from, end, events);
        // Only into a segment that begins just here, as the one before may have grown since its end was read.
        while (end - from < STRETCH_BYTES && segments.getOrDefault(end, end) > end) {
            long start = end;
            end = segments.getOrDefault(start, start);
            read(start, start, end, events);
        }
        return new Stretch(events, from, end);
    }

    private void read(long segmentStart, long from, long end, List<Event> events) throws IOException {
        byte[] bytes = new byte[Math.toIntExact(end - from)];
        try (RandomAccessFile in = new RandomAccessFile(segment(segmentStart).toFile(), "r")) {
            in.seek(from - segmentStart);
            in.readFully(bytes);
        }
        int skipped = SpoolFrames.decode(bytes, events);
        if (skipped > 0) {
            LOG.warn(
                    "{} bytes of the spool are no whole request, from a crash in mid-write or a faulty disk."
                            + " The requests around them are sent, and {}",
                    skipped,
                    keepCopy(sibling(from + ".damaged"), bytes));
        }
    }

    private static String keepCopy(Path copy, byte[] bytes) {
        try {
            return Files.write(copy, bytes) + " keeps a copy";
        } catch (IOException e) {
            return "no copy could be kept: " + e.getMessage();
        }
    }

    /** Whether the disk takes and syncs this many bytes. */
    synchronized boolean canWrite(int bytes) {
        try {
            Files.delete(Files.write(sibling("probe"), new byte[bytes], CREATE, WRITE, SYNC));
            return true;
        } catch (IOException e) {
            sibling("probe").toFile().delete();
            return false;
        }
    }

    /** Frees the segments that Kafka has, but for the last, which may still grow. */
    void advance(Mark mark) throws IOException {
        sent = mark;
        for (Long start : segments.keySet()) {
            // The end is read second, as it is final only once there is a later segment.
            if (segments.higherKey(start) != null && segments.getOrDefault(start, 0L) <= mark.position()) {
                Files.deleteIfExists(segment(start));
                segments.remove(start);
            }
        }
        try {
            Path fresh = Files.writeString(
                    sibling("new"), mark.position() + " " + mark.topicId() + " " + mark.offset() + "\n");
            Files.move(fresh, sibling("sent"), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            // Kafka has the truth, and a full disk is emptied only by sending on.
            LOG.debug("Cannot note how much is sent", e);
        }
    }

    void delete() throws IOException {
        for (Long start : segments.keySet()) {
            Files.deleteIfExists(segment(start));
        }
        Files.deleteIfExists(sibling("probe"));
        Files.deleteIfExists(sibling("new"));
        Files.deleteIfExists(sibling("sent"));
        file.delete();
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
