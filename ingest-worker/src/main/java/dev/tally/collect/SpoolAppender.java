package dev.tally.collect;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.LongPredicate;

/** Adds frames to a run. Those that come while the disk syncs share the next write and sync. Thread-safe. */
final class SpoolAppender implements Closeable {
    static final int SEGMENT_BYTES = 2 << 20;

    enum Outcome {
        SYNCED,
        NO_ROOM
    }

    private record PendingFrame(ByteBuffer frame, CompletableFuture<Outcome> outcome) {}

    private final SpoolRun run;
    private final LongPredicate hasRoomFor;
    private final Queue<PendingFrame> queue = new ConcurrentLinkedQueue<>();
    // Unlike a channel, it is not closed by an interrupt of one of the threads that use it.
    private RandomAccessFile segment;
    private long segmentStart;
    private long end;

    SpoolAppender(SpoolRun run, LongPredicate hasRoomFor) throws IOException {
        this.run = run;
        this.hasRoomFor = hasRoomFor;
        segment = create(run.segment(0));
        run.markSynced(0, 0);
    }

    private static RandomAccessFile create(Path path) throws IOException {
        path.toFile().createNewFile();
        syncDirectory(path.resolveSibling(""));
        return new RandomAccessFile(path.toFile(), "rw");
    }

    static void syncDirectory(Path directory) throws IOException {
        // Windows cannot open a directory.
        if (File.separatorChar == '/') {
            try (FileChannel entries = FileChannel.open(directory)) {
                entries.force(true);
            }
        }
    }

    /** The result is complete. If it holds an IOException, the frame was not kept. */
    CompletableFuture<Outcome> append(ByteBuffer frame) {
        PendingFrame pending = new PendingFrame(frame, new CompletableFuture<>());
        queue.add(pending);
        synchronized (this) {
            if (!pending.outcome().isDone()) {
                writeQueued();
            }
        }
        return pending.outcome();
    }

    private void writeQueued() {
        List<PendingFrame> accepted = new ArrayList<>();
        long bytes = 0;
        for (PendingFrame next = queue.poll(); next != null; next = queue.poll()) {
            if (hasRoomFor.test(bytes + next.frame().limit())) {
                bytes += next.frame().limit();
                accepted.add(next);
            } else {
                next.outcome().complete(Outcome.NO_ROOM);
            }
        }
        try {
            if (!accepted.isEmpty()) {
                ByteBuffer all = ByteBuffer.allocate(Math.toIntExact(bytes));
                accepted.forEach(each -> all.put(each.frame().array()));
                write(all.array());
            }
            accepted.forEach(each -> each.outcome().complete(Outcome.SYNCED));
        } catch (IOException | RuntimeException | Error e) {
            // The requests of other threads wait for these.
            accepted.forEach(each -> each.outcome().completeExceptionally(e));
        }
    }

    private void write(byte[] bytes) throws IOException {
        if (end - segmentStart >= SEGMENT_BYTES) {
            RandomAccessFile full = segment;
            // What a failed write left would otherwise seem to reach into the next segment.
            full.setLength(end - segmentStart);
            segment = create(run.segment(end));
            segmentStart = end;
            run.markSynced(end, end);
            full.close();
        }
        try {
            segment.seek(end - segmentStart);
            segment.write(bytes);
            segment.getFD().sync();
        } catch (IOException e) {
            // These requests are refused, so a later start must not find them.
            segment.setLength(end - segmentStart);
            throw e;
        }
        end += bytes.length;
        run.markSynced(segmentStart, end);
    }

    @Override
    public synchronized void close() throws IOException {
        segment.close();
    }
}
