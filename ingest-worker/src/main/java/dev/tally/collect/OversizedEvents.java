package dev.tally.collect;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tally.publish.producer.CollectedEventSender.Event;
import dev.tally.publish.producer.CollectedEventSender.Route;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps events that are too large for the topic in a spool of their own, which a collector can send later. */
final class OversizedEvents {
    private static final Logger LOG = LoggerFactory.getLogger(OversizedEvents.class);

    private static final String DIRECTORY = "oversized";
    /** Ends the name of a run file that no collector may take yet, as its events may still go with their batch. */
    private static final String HELD_SUFFIX = ".held";

    private OversizedEvents() {}

    /** What is set aside in this spool, by any collector. */
    static long bytes(Path spool) {
        File[] segments = spool.resolve(DIRECTORY).toFile().listFiles((directory, name) -> name.endsWith(".events"));
        return segments == null
                ? 0
                : Arrays.stream(segments).mapToLong(File::length).sum();
    }

    /**
     * Returns the batch's events of at most this length, once the others are on disk. What an earlier try set aside
     * stays there, as some partitions may have committed that try.
     */
    static List<Event> setAside(Path spool, Route route, SpoolRun.EventBatch batch, long maxBytes) throws IOException {
        Path directory = spool.resolve(DIRECTORY);
        String id = idOf(route, batch.start());
        Path held = directory.resolve(route.id() + "." + batch.start() + HELD_SUFFIX);
        Path segment = directory.resolve(id + ".0.events");
        List<Event> alreadySetAside = new ArrayList<>();
        if (Files.exists(held)) {
            SpoolFrames.decode(Files.readAllBytes(segment), alreadySetAside);
        } else if (Files.exists(segment)) {
            Files.deleteIfExists(directory.resolve(id + SpoolRunFile.SUFFIX));
            Files.delete(segment);
            SpoolAppender.syncDirectory(directory);
        }
        List<Event> large = new ArrayList<>();
        List<Event> rest = new ArrayList<>();
        for (Event event : batch.events()) {
            if (!alreadySetAside.remove(event)) {
                (event.json().limit() > maxBytes ? large : rest).add(event);
            }
        }
        if (large.isEmpty()) {
            return rest;
        }
        Spool.createDirectoriesDurably(directory);
        try (FileOutputStream out = new FileOutputStream(segment.toFile(), true)) {
            for (Event event : large) {
                out.write(SpoolFrames.encode(List.of(event)));
            }
            out.getFD().sync();
        }
        if (!Files.exists(held)) {
            SpoolRunFile.createAt(held, new Route(id, route.store(), route.topic()))
                    .close();
        }
        SpoolAppender.syncDirectory(directory);
        LOG.warn(
                "Events too large for the topic {}: {}. Raise its max.message.bytes, then send them with"
                        + " tally collect --spool {}",
                route.topic(),
                large.size(),
                directory);
        return rest;
    }

    /** Hands over what was set aside from the run's batches below the position, which Kafka has committed. */
    static void release(Path spool, Route route, long position) throws IOException {
        Path directory = spool.resolve(DIRECTORY);
        if (!Files.isDirectory(directory)) {
            return;
        }
        try (DirectoryStream<Path> files = Files.newDirectoryStream(directory, route.id() + ".*" + HELD_SUFFIX)) {
            for (Path held : files) {
                long start = SpoolRun.positionIn(held);
                if (start < position) {
                    Files.move(
                            held,
                            directory.resolve(idOf(route, start) + SpoolRunFile.SUFFIX),
                            StandardCopyOption.ATOMIC_MOVE);
                    SpoolAppender.syncDirectory(directory);
                }
            }
        }
    }

    /** Named by the batch, so that each try at sending it finds what an earlier one set aside. */
    private static String idOf(Route route, long start) {
        return UUID.nameUUIDFromBytes((route.id() + " " + start).getBytes(UTF_8))
                .toString();
    }
}
