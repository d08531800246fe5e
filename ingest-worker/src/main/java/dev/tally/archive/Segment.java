package dev.tally.archive;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.tally.event.Partition;
import dev.tally.fault.TallyException;
import dev.tally.kafka.KafkaPartitionRecords;
import dev.tally.place.Place;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.time.LocalDate;
import java.util.Objects;
import java.util.OptionalLong;
import org.apache.avro.file.DataFileWriter;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.output.CountingOutputStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** A partition's next file. It grows in a temporary file without a name, which no crash can leave behind. */
final class Segment implements AutoCloseable {
    private static final int BLOCK_BYTES = 256 << 10;

    final Partition partition;
    final String topicId;
    final long start;
    final ReferencedSchemas schemas = new ReferencedSchemas();

    private final OptionalLong pendingEnd;
    private final RollPolicy rollPolicy;
    private final FileChannel tempFile;
    private final CountingOutputStream written;
    private final DataFileWriter<ConsumerRecord<ByteBuffer, ByteBuffer>> writer;
    private @Nullable LocalDate date;
    private long end;
    private long records;
    /** The leader's at the offset before the end, or -1 if unknown. */
    private int epoch = -1;

    private long begunNanos;
    private boolean finished;

    /** With a {@link PendingFile}'s end it stops exactly there, since an earlier owner may yet write that very file. */
    Segment(Partition partition, String topicId, long start, OptionalLong pendingEnd, RollPolicy rollPolicy) {
        this.partition = partition;
        this.topicId = topicId;
        this.start = start;
        this.pendingEnd = pendingEnd;
        this.rollPolicy = rollPolicy;
        end = start;
        try {
            tempFile = FileChannel.open(Files.createTempFile("tally-archive", null), READ, WRITE, DELETE_ON_CLOSE);
            written = new CountingOutputStream(Channels.newOutputStream(tempFile));
            writer = RecordFormat.writer(written, topicId, (int) Math.min(BLOCK_BYTES, rollPolicy.bytes()));
        } catch (IOException e) {
            throw writeFailure(e);
        }
    }

    /** Takes records until it is finished. */
    void append(KafkaPartitionRecords batch, boolean collectSchemas) {
        if (end == start) {
            begunNanos = System.nanoTime();
        }
        long limit = pendingEnd.orElse(Long.MAX_VALUE);
        int laterEpoch = batch.endEpoch();
        for (ConsumerRecord<ByteBuffer, ByteBuffer> record : batch.records()) {
            LocalDate day = ArchiveFile.dateOf(record.timestamp());
            boolean rolls = date != null && (day.isAfter(date) || written.getByteCount() >= rollPolicy.bytes());
            if (record.offset() >= limit || (rolls && pendingEnd.isEmpty())) {
                limit = Math.min(limit, record.offset());
                laterEpoch = record.leaderEpoch().orElse(-1);
                break;
            }
            date = Objects.requireNonNullElse(date, day);
            append(record);
            if (collectSchemas) {
                schemas.note(record);
            }
        }
        long reached = Math.min(batch.endOffset(), limit);
        if (reached == batch.endOffset() && reached > end) {
            epoch = batch.endEpoch();
        } else if (reached > end && epoch != laterEpoch) {
            // Cut after markers, whose epoch is known only if it is the same on both sides of them.
            epoch = -1;
        }
        end = reached;
        finished = end == limit;
    }

    private void append(ConsumerRecord<ByteBuffer, ByteBuffer> record) {
        try {
            writer.append(record);
        } catch (IOException e) {
            throw writeFailure(e);
        }
        records++;
        end = record.offset() + 1;
        epoch = record.leaderEpoch().orElse(-1);
    }

    void finishIfOld() {
        if (System.nanoTime() - begunNanos >= rollPolicy.age().toNanos()) {
            finish();
        }
    }

    /** Does nothing if it covers no offset yet, or has a pending end to reach. */
    void finish() {
        finished |= end > start && pendingEnd.isEmpty();
    }

    boolean isFinished() {
        return finished;
    }

    long end() {
        return end;
    }

    /** May be called again after a failure, and then writes the same file. */
    ArchiveFile writeTo(Place place) {
        // A file of transaction markers alone has no record to be dated by.
        date = Objects.requireNonNullElse(date, ArchiveFile.dateOf(System.currentTimeMillis()));
        ArchiveFile file = new ArchiveFile(partition, topicId, date, start, end, records, epoch);
        try {
            writer.flush();
        } catch (IOException e) {
            throw writeFailure(e);
        }
        place.write(
                file.name(),
                out -> Channels.newInputStream(tempFile.position(0)).transferTo(out));
        return file;
    }

    private static TallyException writeFailure(IOException cause) {
        return new TallyException(
                "cannot write a temporary file in " + System.getProperty("java.io.tmpdir") + ": " + cause.getMessage(),
                cause);
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(tempFile);
    }
}
