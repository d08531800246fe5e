package dev.tally.decode;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.mapping.WireFormat;
import dev.tally.schemas.Event;
import dev.tally.schemas.EventAvro;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AvroDecodingTest {
    private static final String ENTITY_AND_EVENT =
            "{'name': 'entity', 'type': 'long'}, {'name': 'event', 'type': 'string'}";

    private static Schema schema(String fields) {
        return new Schema.Parser()
                .parse(("{'type': 'record', 'name': 'R', 'fields': [" + fields + "]}").replace('\'', '"'));
    }

    private static byte[] framed(Schema schema, byte[] body) {
        return ByteBuffer.allocate(10 + body.length)
                .put((byte) 0xC3)
                .put((byte) 1)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(SchemaNormalization.parsingFingerprint64(schema))
                .put(body)
                .array();
    }

    /** Written by Avro's own encoder, with the sized blocks that few writers use. */
    private static byte[] body(Schema schema, String avroJson) throws IOException {
        Object datum = new GenericDatumReader<>(schema)
                .read(null, DecoderFactory.get().jsonDecoder(schema, avroJson.replace('\'', '"')));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        Encoder out = EncoderFactory.get().blockingBinaryEncoder(bytes, null);
        new GenericDatumWriter<>(schema).write(datum, out);
        out.flush();
        return bytes.toByteArray();
    }

    @Test
    void tallysOwnEventNeedsNoSchema() {
        Event event = Event.of(List.of("1", "é😀"), "view")
                .withTime(Instant.parse("2024-01-01T00:00:00Z"))
                .withCount(-2)
                .withId("x")
                .withVisitor("v")
                .withProp("a", "b")
                .withProp("device", "mobile");

        assertThat(Decoding.of("where: {props.device: mobile}").decode(EventAvro.encode(event)))
                .isEqualTo("entity 1 view -2 2024-01-01T00:00:00Z; entity é😀 view -2 2024-01-01T00:00:00Z; id x");
    }

    @Test
    void interleavedVersionsAreEachReadWithTheirWritersSchema() throws IOException {
        Schema first = schema(ENTITY_AND_EVENT);
        Schema second = schema("""
                {'name': 'event', 'type': ['null', 'string']}, {'name': 'added', 'type': 'float'},
                {'name': 'entity', 'type': 'string'}, {'name': 'count', 'type': 'int'}""");
        Decoding own = Decoding.of("{}", first, second);

        for (int round = 0; round < 2; round++) {
            assertThat(own.decode(framed(first, body(first, "{'entity': 1, 'event': 'a'}"))))
                    .isEqualTo("entity 1 a 1");
            assertThat(own.decode(framed(
                            second,
                            body(second, "{'event': {'string': 'b'}, 'added': 1.5, 'entity': '2', 'count': 3}"))))
                    .isEqualTo("entity 2 b 3");
        }
    }

    @Test
    void listsOfRecordsAreReadAndEveryOtherTypeIsSkipped() throws IOException {
        Schema page = schema("""
                {'name': 'skipped', 'type': {'type': 'map', 'values': {'type': 'array', 'items':
                    ['null', 'boolean', 'double', 'bytes', {'type': 'fixed', 'name': 'F', 'size': 2}]}}},
                {'name': 'r', 'type': {'type': 'array', 'items': {'type': 'record', 'name': 'Hit', 'fields': [
                    {'name': 'id', 'type': 'int'}, {'name': 'ad', 'type': 'boolean'},
                    {'name': 'how', 'type': {'type': 'enum', 'name': 'How', 'symbols': ['list', 'map']}}]}}}""");
        byte[] body = body(page, """
                {'skipped': {'k': [null, {'boolean': true}, {'double': 1.5}, {'bytes': 'ab'}, {'F': 'cd'}]},
                 'r': [{'id': 1, 'ad': false, 'how': 'map'}, {'id': 2, 'ad': true, 'how': 'map'},
                       {'id': 3, 'ad': false, 'how': 'list'}]}""");

        assertThat(Decoding.of("{entity: 'r[].id', event: 'r[].how', where: {'r[].ad': false}}", page)
                        .decode(framed(page, body)))
                .isEqualTo("entity 1 map 1; entity 3 list 1");
    }

    @ParameterizedTest
    @CsvSource({
        "int, date, 19675, 2023-11-13T15:00:00Z",
        "long, timestamp-millis, 1000, 1970-01-01T00:00:01Z",
        "long, timestamp-micros, -1, 1969-12-31T23:59:59.999Z",
        "long, timestamp-nanos, 1700000000123456789, 2023-11-14T22:13:20.123Z",
        "long, local-timestamp-millis, 1700000000000, 2023-11-14T13:13:20Z",
        "long, local-timestamp-micros, 1700000000000000, 2023-11-14T13:13:20Z"
    })
    void logicalTypesGiveTheTime(String type, String logical, long value, String instant) throws IOException {
        Schema timed = schema(ENTITY_AND_EVENT + ", {'name': 'time', 'type': {'type': '" + type + "', 'logicalType': '"
                + logical + "'}}");
        Decoding bare = new Decoding(Decoding.mapping("{}", WireFormat.AVRO_BARE, false, timed), "Asia/Tokyo", null);

        assertThat(bare.decode(body(timed, "{'entity': 0, 'event': 'v', 'time': " + value + "}")))
                .isEqualTo("entity 0 v 1 " + instant);
    }

    @Test
    void binaryUuidsAndDecimalsAreSpelledOut() {
        Schema binary = schema("""
                {'name': 'entity', 'type': {'type': 'fixed', 'name': 'U', 'size': 16, 'logicalType': 'uuid'}},
                {'name': 'count', 'type': {'type': 'bytes', 'logicalType': 'decimal', 'precision': 9, 'scale': 2}}""");
        byte[] body = HexFormat.of().parseHex("00112233445566778899aabbccddeeff" + "04012c");

        assertThat(Decoding.of("event: {const: v}", binary).decode(framed(binary, body)))
                .isEqualTo("entity 00112233-4455-6677-8899-aabbccddeeff v 3");
    }

    @Test
    void everyCutOffOrOverlongBodyIsRejected() {
        Decoding own = Decoding.of("{}");
        byte[] whole = EventAvro.encode(
                Event.of(123, "view").withTime(Decoding.SENT).withId("some id").withProp("a", "b"));

        for (int length = 10; length < whole.length; length++) {
            assertThat(own.decode(Arrays.copyOf(whole, length))).startsWith("malformed: the Avro body is cut off");
        }
        assertThat(own.decode(Arrays.copyOf(whole, whole.length + 1)))
                .startsWith("malformed: the Avro body has bytes left");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'string'                           | feffffff0f61
            'string'                           | 0161
            {'type': 'array', 'items': 'null'} | feffffffffffffff7f00
            {'type': 'array', 'items': 'null'} | ffffffffffffffffff0100
            ['null', 'long']                   | 04
            """)
    void declaredLengthsAreNotBelieved(String type, String hex) {
        Schema hostile = schema("{'name': 'x', 'type': " + type + "}");

        assertThat(Decoding.of("{}", hostile)
                        .decode(framed(hostile, HexFormat.of().parseHex(hex))))
                .startsWith("malformed");
    }

    @Test
    void endlessNestingIsRejected() {
        Schema chain = schema("{'name': 'next', 'type': ['null', 'R']}");
        byte[] body = new byte[500_000];
        Arrays.fill(body, (byte) 2);

        assertThat(Decoding.of("{}", chain).decode(framed(chain, body))).startsWith("over-limit");
    }

    @Test
    void anUnknownSchemaNamesTheSettingThatWouldHelp() {
        Decoding own = Decoding.of("{}");

        assertThat(own.decode(framed(schema(""), new byte[0]))).contains("unknown-schema", "--schema");
        assertThat(own.decode(new byte[] {0, 0, 0, 0, 1, 2})).contains("unknown-schema", "--registry");
        assertThat(own.decode(new byte[] {6, 'a', 'b', 'c'})).contains("unknown-format", "--wire avro-bare");
    }
}
