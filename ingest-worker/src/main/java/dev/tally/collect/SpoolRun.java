package dev.tally.collect;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.tally.publish.producer.CollectedEventSender.CommittedPosition;
import dev.tally.publish.producer.CollectedEventSender.Event;
import dev.tally.publish.producer.CollectedEventSender.Route;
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
    private static final Pattern SENT_FILE_FORMAT = Pattern.compile("(\\d{1,18}) (\\S+) (\\d{1,18})\n");
    /** A commit is mostly waiting, so a backlog is sent several segments at a time. */
    static final int BATCH_BYTES = 4 * SpoolAppender.SEGMENT_BYTES;

    /** Events, and the positions before and after them. */
    record EventBatch(List<Event> events, long start, long end) {
        EventBatch filter(Predicate<Event> wanted) {
            return new EventBatch(events.stream().filter(wanted).toList(), start, end);
        }
    }

    private final SpoolRunFile file;
    /** Where each segment's synced bytes end, by where they begin. */
    private final ConcurrentNavigableMap<Long, Long> segments = new ConcurrentSkipListMap<>();

    private volatile CommittedPosition sent = CommittedPosition.NONE;
    private volatile boolean transactionClosed = true;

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
        transactionClosed = segments.values().stream().allMatch(end -> end == 0);
        Path sentFile = sibling("sent");
        Matcher fields = SENT_FILE_FORMAT.matcher(
                Files.exists(sentFile) ? Files.readString(sentFile, StandardCharsets.ISO_8859_1) : "");
        if (fields.matches()) {
            sent = new CommittedPosition(
                    Long.parseLong(fields.group(1)), fields.group(2), Long.parseLong(fields.group(3)));
        }
    }

    /** Of a file named {@code ID.POSITION.ENDING}. */
    static long positionIn(Path name) {
        return Long.parseLong(String.valueOf(name.getFileName()).split("\\.", -1)[1]);
    }

    Route route() {
        return file.route();
    }

    CommittedPosition sent() {
        return sent;
    }

    Path segment(long start) {
        return sibling(start + ".events");
    }

    private Path sibling(String suffix) {
        return file.path().resolveSibling(route().id() + "." + suffix);
    }

    void markSynced(long start, long end) {
        segments.put(start, end);
    }

    long unsentBytes() {
        long position = sent.position();
        return segments.entrySet().stream()
                .mapToLong(segment -> Math.max(0, segment.getValue() - Math.max(position, segment.getKey())))
                .sum();
    }

    /** False while Kafka may hold its last transaction open, which only a sender of this run can close. */
    boolean isTransactionClosed() {
        return transactionClosed;
    }

    void setTransactionClosed(boolean closed) {
        transactionClosed = closed;
    }

    boolean isFinished() {
        return unsentBytes() == 0 && transactionClosed;
    }

    /** The first unsent events, up to the end of a segment. There must be unsent bytes. */
    EventBatch read() throws IOException {
        return read(Long.MAX_VALUE);
    }

    /** As {@link #read()}, but a limit other than the greatest is where the batch ends. */
    EventBatch read(long limit) throws IOException {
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
            return new EventBatch(events, from, limit);
        }
        long end = segment.getValue();
        read(segment.getKey(), from, end, events);
        // Only into a segment that begins just here, as the one before may have grown since its end was read.
        while (end - from < BATCH_BYTES && segments.getOrDefault(end, end) > end) {
            long start = end;
            end = segments.getOrDefault(start, start);
            read(start, start, end, events);
        }
        return new EventBatch(events, from, end);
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
    void advance(CommittedPosition committed) throws IOException {
        sent = committed;
        for (Long start : segments.keySet()) {
            // The end is read second, as it is final only once there is a later segment.
            if (segments.higherKey(start) != null && segments.getOrDefault(start, 0L) <= committed.position()) {
                Files.deleteIfExists(segment(start));
                segments.remove(start);
            }
        }
        try {
            Path temporary = Files.writeString(
                    sibling("new"), committed.position() + " " + committed.topicId() + " " + committed.offset() + "\n");
            Files.move(temporary, sibling("sent"), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            // The checkpoint in Kafka is authoritative, and only further sending frees a full disk.
            LOG.debug("Cannot write the sent position to the spool", e);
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
