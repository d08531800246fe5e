package dev.tally.http.api;

import dev.tally.fault.TallyException;
import dev.tally.query.counts.EntityCounts;
import dev.tally.query.counts.IncompleteRange;
import dev.tally.query.counts.SeriesCounts;
import dev.tally.query.rows.CounterRows;
import dev.tally.store.format.Coverage;
import dev.tally.store.read.CounterSource;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The chunks of an export. A scan pushes its rows and a reply pulls its chunks, so the scan has a thread of its own, and
 * waits until each chunk is taken.
 */
final class ExportStream implements Iterator<ByteBuffer> {
    private static final Logger LOG = LoggerFactory.getLogger(ExportStream.class);

    /** With what was known of the counts' completeness when it was made. */
    record Chunk(ByteBuffer bytes, Coverage coverage, List<IncompleteRange> incomplete, boolean last) {}

    private final CounterSource source;
    private final CounterRows rows;
    private final RowChunks chunks;
    private final Instant started;

    // The scan's thread alone uses these two.
    private @Nullable Coverage atStart;
    private boolean begun;

    private @Nullable Chunk ready;
    private @Nullable RuntimeException failure;
    private boolean cancelled;
    private boolean ended;

    ExportStream(CounterSource source, CounterRows rows, RowChunks chunks, Instant started) {
        this.source = source;
        this.rows = rows;
        this.chunks = chunks;
        this.started = started;
    }

    /** Runs until the last chunk is made, or {@link #cancel} is called. */
    void scan() {
        try {
            Coverage coverage = rows.query().scan(source, found -> atStart = found, this::add);
            if (begun) {
                requireNoNewReason(coverage);
            }
            put(chunks.takeLast(), coverage, true);
        } catch (RuntimeException | Error e) {
            fail(e);
        }
    }

    private void add(EntityCounts entity) {
        for (SeriesCounts counter : entity.counters()) {
            rows.forEach(entity.entity(), counter, chunks::add);
            if (chunks.isFull()) {
                put(chunks.take(), Objects.requireNonNull(atStart), false);
                begun = true;
            }
        }
    }

    /** Headers that said "complete" cannot be taken back, so the transfer must fail. */
    private void requireNoNewReason(Coverage atEnd) {
        List<IncompleteRange> incomplete = incomplete(atEnd);
        if (!incomplete.isEmpty() && incomplete(Objects.requireNonNull(atStart)).isEmpty()) {
            throw new TallyException("the counts proved to be incomplete: " + RowReplies.reasons(incomplete)
                    + ". `tally export` gives them all the same");
        }
    }

    private List<IncompleteRange> incomplete(Coverage coverage) {
        return IncompleteRange.find(coverage, rows.query().whole(), started);
    }

    private synchronized void put(ByteBuffer bytes, Coverage coverage, boolean last) {
        while (ready != null && !cancelled) {
            await();
        }
        if (cancelled) {
            throw new CancellationException();
        }
        ready = new Chunk(bytes, coverage, incomplete(coverage), last);
        notifyAll();
    }

    private synchronized void fail(Throwable cause) {
        if (begun && !cancelled) {
            LOG.warn("An export over HTTP was broken off: {}", cause.getMessage());
        }
        failure = cause instanceof RuntimeException e ? e : new IllegalStateException(cause);
        notifyAll();
    }

    synchronized void cancel() {
        cancelled = true;
        notifyAll();
    }

    /** Waits for the next chunk and leaves it to be taken. Throws what the scan has thrown. */
    synchronized Chunk peek() {
        while (ready == null) {
            if (failure != null) {
                throw failure;
            }
            await();
        }
        return ready;
    }

    @Override
    public synchronized boolean hasNext() {
        return !ended;
    }

    @Override
    public synchronized ByteBuffer next() {
        Chunk chunk = peek();
        ready = null;
        ended = chunk.last();
        notifyAll();
        return chunk.bytes();
    }

    @SuppressWarnings("WaitNotInLoop") // Its callers loop.
    private synchronized void await() {
        try {
            wait();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException();
        }
    }
}
