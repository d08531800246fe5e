package dev.tally.publish;

import dev.tally.fault.TallyException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.file.DataFileReader;
import org.jspecify.annotations.Nullable;

/** The records of an Avro container as JSON, so that workers need not be given the file's schema. */
final class AvroRecords implements FileRecords, AutoCloseable {
    private final DataFileReader<byte[]> container;
    private final long length;
    private long number;

    AvroRecords(Path file) throws IOException {
        length = Files.size(file);
        try {
            container = new DataFileReader<>(file.toFile(), new AvroAsJson());
        } catch (AvroRuntimeException | IOException e) {
            throw damaged(e);
        }
    }

    @Override
    public @Nullable FileRecord next() {
        try {
            if (container.hasNext()) {
                byte[] json = container.next(null);
                return FileRecord.avro(++number, json);
            }
        } catch (AvroRuntimeException | IOException | IndexOutOfBoundsException | UnsupportedOperationException e) {
            throw damaged(e);
        } catch (NoClassDefFoundError e) {
            throw new TallyException("the Avro codec " + container.getMetaString("avro.codec")
                    + " is not supported: use deflate, snappy, zstandard or bzip2");
        }
        // Avro's reader takes a block that is cut off for the file's end.
        if (container.previousSync() != length) {
            throw new TallyException("the Avro container is cut off after record " + number);
        }
        return null;
    }

    private TallyException damaged(Exception e) {
        String cause = e.getMessage() == null ? "it is cut off" : e.getMessage();
        return new TallyException("the Avro container cannot be read after record " + number + ": " + cause, e);
    }

    @Override
    public void close() throws IOException {
        container.close();
    }
}
