package dev.tally.schemas;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/** The Avro form of an {@link Event}. */
public final class EventAvro {
    public static final Schema SCHEMA = load();

    private static final byte[] HEADER = ByteBuffer.allocate(10)
            .put((byte) 0xC3)
            .put((byte) 0x01)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putLong(SchemaNormalization.parsingFingerprint64(SCHEMA))
            .array();

    // Positions in the schema's unions.
    private static final int TEXT = 0;
    private static final int LIST = 2;
    private static final int ABSENT = 0;
    private static final int PRESENT = 1;

    private EventAvro() {}

    /** Avro's single-object encoding: a marker, the schema's fingerprint and the body. */
    public static byte[] encode(Event event) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(128);
        bytes.writeBytes(HEADER);
        try {
            write(event, EncoderFactory.get().directBinaryEncoder(bytes, null));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    private static void write(Event event, Encoder out) throws IOException {
        writeEntities(event.entities(), out);
        out.writeString(event.event());
        if (event.time() == null) {
            out.writeIndex(ABSENT);
        } else {
            out.writeIndex(PRESENT);
            out.writeLong(event.time().toEpochMilli());
        }
        out.writeLong(event.count());
        writeOptional(event.id(), out);
        writeOptional(event.visitor(), out);
        out.writeMapStart();
        out.setItemCount(event.props().size());
        for (Map.Entry<String, String> prop : event.props().entrySet()) {
            out.writeString(prop.getKey());
            out.writeString(prop.getValue());
        }
        out.writeMapEnd();
    }

    private static void writeEntities(List<String> entities, Encoder out) throws IOException {
        boolean list = entities.size() != 1;
        if (list) {
            out.writeIndex(LIST);
            out.writeArrayStart();
            out.setItemCount(entities.size());
        }
        for (String entity : entities) {
            out.writeIndex(TEXT);
            out.writeString(entity);
        }
        if (list) {
            out.writeArrayEnd();
        }
    }

    private static void writeOptional(@Nullable String text, Encoder out) throws IOException {
        out.writeIndex(text == null ? ABSENT : PRESENT);
        if (text != null) {
            out.writeString(text);
        }
    }

    private static Schema load() {
        try (InputStream text = EventAvro.class.getResourceAsStream("event.avsc")) {
            return new Schema.Parser().parse(text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
