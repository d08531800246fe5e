package dev.tally.benchmarks.peer;

import dev.tally.benchmarks.workload.SiteRecord;
import dev.tally.schemas.EventAvro;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/** Avro's fast reader, with a reader schema that skips unused fields, and a reused decoder and record. */
final class AvroFields {
    private static final int HEADER_BYTES = 10;

    private final boolean site;
    private final DatumReader<GenericRecord> reader;
    private @Nullable BinaryDecoder decoder;
    private @Nullable GenericRecord reused;

    AvroFields(boolean site) {
        this.site = site;
        Schema writer = site ? SiteRecord.SCHEMA : EventAvro.SCHEMA;
        Stream<String> used = site
                ? Stream.of("listingId", "action", "occurredAt", "isRobot")
                : Stream.of("entity", "event", "time", "count", "id");
        Schema projection = Schema.createRecord(
                writer.getName(),
                null,
                writer.getNamespace(),
                false,
                used.map(name -> new Schema.Field(name, writer.getField(name).schema()))
                        .toList());
        reader = new GenericDatumReader<>(writer, projection, new GenericData().setFastReaderEnabled(true));
    }

    Fields read(ByteBuffer value) throws IOException {
        int body = value.arrayOffset() + value.position() + HEADER_BYTES;
        decoder = DecoderFactory.get().binaryDecoder(value.array(), body, value.remaining() - HEADER_BYTES, decoder);
        GenericRecord record = reader.read(reused, decoder);
        reused = record;
        return new Fields(
                record.get(0),
                record.get(1).toString(),
                (Long) record.get(2),
                site ? 1 : (Long) record.get(3),
                site ? null : Objects.toString(record.get(4), null),
                site && (Boolean) record.get(3));
    }
}
