package dev.tally.collect;

import dev.tally.fault.SettingException;
import dev.tally.fault.UnavailableException;
import dev.tally.publish.producer.CollectedEventSender.CommittedPosition;
import dev.tally.publish.producer.CollectedEventSender.Event;
import dev.tally.publish.producer.CollectedEventSender.Route;
import dev.tally.support.ThrottledLog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A collector's own run, and those that it has taken over from ended collectors in the same directory. */
final class Spool implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Spool.class);

    private final Path directory;
    private final long limit;
    private final SpoolRun ownRun;
    private final SpoolAppender appender;
    /** Those taken over come first. */
    private final List<SpoolRun> runs = new CopyOnWriteArrayList<>();

    private final ThrottledLog throttledLog = new ThrottledLog();
    /** The size of what was last refused, or 0. */
    private volatile long refusedBytes;
    /** The size of what last could not be written, or 0. */
    private volatile int failedBytes;

    private volatile long oversizedBytes;

    Spool(Path path, long limit, String store, String topic) {
        this.limit = limit;
        try {
            directory =
                    createDirectoriesDurably(path.toAbsolutePath().normalize()).toRealPath();
            adoptOrphanedRuns();
            ownRun = new SpoolRun(
                    SpoolRunFile.create(directory, new Route(UUID.randomUUID().toString(), store, topic)));
            runs.add(ownRun);
            appender = new SpoolAppender(ownRun, this::hasRoomFor);
        } catch (IOException e) {
            throw new SettingException(
                    "--spool must be a directory that Tally can write to, but " + path + " is not ("
                            + e.getClass().getSimpleName() + ": " + e.getMessage() + ")",
                    e);
        }
    }

    static Path createDirectoriesDurably(Path directory) throws IOException {
        Path parent = directory.getParent();
        if (parent != null && !Files.isDirectory(directory)) {
            createDirectoriesDurably(parent);
            Files.createDirectories(directory);
            SpoolAppender.syncDirectory(parent);
        }
        return directory;
    }

    /** Takes over the runs that no running collector has locked, and notices room that another has freed. */
    void adoptOrphanedRuns() throws IOException {
        oversizedBytes = OversizedEvents.bytes(directory);
        try (DirectoryStream<Path> files = Files.newDirectoryStream(directory, "*" + SpoolRunFile.SUFFIX)) {
            for (Path path : files) {
                Optional<SpoolRunFile> taken = SpoolRunFile.tryLock(path);
                if (taken.isPresent()) {
                    SpoolRun run = new SpoolRun(taken.get());
                    try {
                        run.load();
                    } catch (IOException e) {
                        run.close();
                        throw e;
                    }
                    runs.add(0, run);
                    LOG.info("Taking over up to {} bytes that an earlier collector has not sent", run.unsentBytes());
                }
            }
        }
    }

    /** Returns once the events are on disk. If it throws, none of them was kept. */
    void add(List<Event> events) {
        ByteBuffer frame = ByteBuffer.wrap(SpoolFrames.encode(events));
        boolean synced;
        try {
            synced = appender.append(frame).join() == SpoolAppender.Outcome.SYNCED;
        } catch (CompletionException e) {
            failedBytes = frame.limit();
            throttledLog.warn("Cannot write the spool in " + directory + ": " + e.getMessage());
            throw new UnavailableException("the spool cannot be written", e);
        }
        refusedBytes = synced ? 0 : frame.limit();
        if (!synced) {
            throttledLog.warn("The spool is full, so events are refused: see --spool-size"
                    + (oversizedBytes > 0 ? ", and send those in its oversized/" : ""));
            throw new UnavailableException("the spool is full");
        }
    }

    boolean isFull() {
        return refusedBytes > 0 && !hasRoomFor(refusedBytes);
    }

    private boolean hasRoomFor(long bytes) {
        return unsentBytes() + oversizedBytes + bytes <= limit;
    }

    /** Returns the batch's events of at most this length. The others go on taking up room. */
    List<Event> setAside(SpoolRun run, SpoolRun.EventBatch batch, long maxBytes) throws IOException {
        List<Event> rest = OversizedEvents.setAside(directory, run.route(), batch, maxBytes);
        if (rest.size() < batch.events().size()) {
            oversizedBytes = OversizedEvents.bytes(directory);
        }
        return rest;
    }

    /** Kafka has committed the run up to this position. */
    void advance(SpoolRun run, CommittedPosition committed) throws IOException {
        OversizedEvents.release(directory, run.route(), committed.position());
        run.advance(committed);
    }

    long oversizedBytes() {
        return oversizedBytes;
    }

    /** After a failed write it tries the disk itself, since a load balancer sends no request that would. */
    boolean isWritable() {
        if (failedBytes > 0 && ownRun.canWrite(failedBytes)) {
            failedBytes = 0;
        }
        return failedBytes == 0;
    }

    long unsentBytes() {
        return runs.stream().mapToLong(SpoolRun::unsentBytes).sum();
    }

    boolean isFinished() {
        return runs.stream().allMatch(SpoolRun::isFinished);
    }

    List<SpoolRun> runsWithOpenTransaction() {
        return runs.stream().filter(run -> !run.isTransactionClosed()).toList();
    }

    long limit() {
        return limit;
    }

    Path directory() {
        return directory;
    }

    /** The run to send from. */
    SpoolRun nextRunToSend() {
        return runs.get(0);
    }

    boolean isOwn(SpoolRun run) {
        return run.equals(ownRun);
    }

    /** For a run that was taken over, once Kafka has all of it. */
    void remove(SpoolRun run) throws IOException {
        run.delete();
        runs.remove(run);
    }

    /** Leaves what is unfinished to the next collector. */
    @Override
    public void close() {
        try {
            appender.close();
            for (SpoolRun run : runs) {
                if (run.isFinished()) {
                    run.delete();
                } else {
                    run.close();
                }
            }
        } catch (IOException e) {
            LOG.warn("Cannot clean up the spool in {}: {}", directory, e.getMessage());
        }
    }
}
