package dev.tally.archive;

import dev.tally.fault.TallyException;
import dev.tally.fault.UnavailableException;
import dev.tally.place.Place;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.file.DataFileStream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Streams one file's records. A damaged file is a TallyException, and never a shorter list. */
public final class ArchiveFileReader implements AutoCloseable {
    private static final int CHUNK_RECORDS = 2_000;
    private static final int CHUNK_BYTES = 1 << 20;

    private final Place place;
    private final ArchiveFile file;
    private final InputStream in;
    private @Nullable DataFileStream<ConsumerRecord<ByteBuffer, ByteBuffer>> records;
    private long seen;

    ArchiveFileReader(Place place, ArchiveFile file) {
        this.place = place;
        this.file = file;
        // Avro would pass off a failure of the place as one of the file.
        in = new ProxyInputStream(place.read(file.name())) {
            @Override
            protected void handleIOException(IOException e) {
                throw new UnavailableException(
                        "cannot read " + file.name() + " in " + place + ": " + e.getMessage(), e);
            }
        };
    }

    public ArchiveFile file() {
        return file;
    }

    /** The next records from an offset on. Empty only at the file's end. */
    public List<ConsumerRecord<ByteBuffer, ByteBuffer>> next(long from) {
        List<ConsumerRecord<ByteBuffer, ByteBuffer>> chunk = new ArrayList<>();
        try {
            if (records == null) {
                records = RecordFormat.reader(in, file.topicId());
            }
            for (long bytes = 0; chunk.size() < CHUNK_RECORDS && bytes < CHUNK_BYTES && records.hasNext(); seen++) {
                ConsumerRecord<ByteBuffer, ByteBuffer> record = records.next();
                if (record.partition() != file.partition().number()
                        || record.offset() < file.start()
                        || record.offset() >= file.end()) {
                    throw new IOException("it holds other records than its name says");
                }
                if (record.offset() >= from) {
                    chunk.add(record);
                    bytes += record.serializedKeySize() + record.serializedValueSize();
                }
            }
            // Avro takes a file that was cut short for one that has ended.
            if (chunk.isEmpty() && seen != file.records()) {
                throw new IOException("it holds " + seen + " of its " + file.records() + " records");
            }
            return chunk;
        } catch (IOException | AvroRuntimeException | IllegalArgumentException | UnsupportedOperationException e) {
            throw new TallyException(
                    "The archive's file " + file.name() + " in " + place + " is damaged (" + e.getMessage()
                            + "): replace it, or move it away to leave a gap",
                    e);
        }
    }

    @Override
    public void close() {
        try {
            IOUtils.closeQuietly(in);
        } catch (UnavailableException alreadyBroken) {
            // Nothing more was wanted of it.
        }
    }
}
