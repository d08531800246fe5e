package dev.tally.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tally.decode.value.IsoTime;
import dev.tally.decode.value.ZoneOffsetCache;
import dev.tally.fault.SettingException;
import dev.tally.mapping.Mapping;
import dev.tally.mapping.ValueSource;
import dev.tally.mapping.WireFormat;
import dev.tally.schemas.Event;
import dev.tally.schemas.EventAvro;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.util.RandomData;
import org.junit.jupiter.api.Test;

/** Damages good input at random, with fixed seeds. */
class FuzzTest {
    private static final int ROUNDS = 10_000;
    private static final byte[] JSON = """
            {"entity": [12, "é\\n😀"], "x": {"a": [-1.5e3, true, null, {}], "b": "\\u00e9\\"ü"}, "event": "view",
             "time": "2023-11-14T22:13:20.5+01:00", "count": -30, "id": "a"}""".getBytes(UTF_8);

    private final Random random = new Random(5);

    private byte[] damage(byte[] good, String alphabet) {
        byte[] bytes = good.clone();
        for (int edits = 1 + random.nextInt(2); edits > 0 && bytes.length > 1; edits--) {
            int at = random.nextInt(bytes.length);
            switch (random.nextInt(8)) {
                case 0 -> bytes = Arrays.copyOf(bytes, at);
                case 1 -> bytes[at] = (byte) random.nextInt(256);
                case 2 -> {
                    System.arraycopy(bytes, at + 1, bytes, at, bytes.length - at - 1);
                    bytes = Arrays.copyOf(bytes, bytes.length - 1);
                }
                default -> bytes[at] = (byte) alphabet.charAt(random.nextInt(alphabet.length()));
            }
        }
        return bytes;
    }

    @Test
    void aResultDependsOnTheRecordAloneAndIsNeverACrash() {
        byte[] avro = EventAvro.encode(Event.of(List.of("12", "é"), "view")
                .withTime(Decoding.SENT)
                .withId("a")
                .withProp("k", "v"));
        Decoding veteran = new Decoding(Mapping.DEFAULT, "UTC", null);
        Decoding other = new Decoding(Mapping.DEFAULT, "UTC", null);
        for (int round = 0; round < ROUNDS; round++) {
            byte[] record =
                    round % 2 == 0 ? damage(JSON, "{}[]\",:\\ 09e-") : damage(avro, "\0\1\2\4\u007f\u0080\u00ff");
            other.decode(round % 3 == 0 ? avro : JSON);

            assertThat(veteran.decode(record))
                    .as(HexFormat.of().formatHex(record))
                    .isEqualTo(other.decode(record));
        }
    }

    @Test
    void jsonIsMalformedJustWhenJacksonsTreeReaderSaysSo() {
        ObjectMapper jackson = new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
        Decoding own = Decoding.of("{}");
        for (int round = 0; round < ROUNDS; round++) {
            String text = new String(damage(JSON, "{}[]\",:\\ 09e-.tn"), UTF_8);
            boolean valid;
            try {
                valid = jackson.readTree(text).isContainerNode();
            } catch (IOException e) {
                valid = false;
            }

            String result = own.decode(text.getBytes(UTF_8));
            assertThat(result.startsWith("malformed") || result.startsWith("unknown-"))
                    .as(text + " gave " + result)
                    .isEqualTo(!valid);
        }
    }

    @Test
    void unmappedAvroFieldsArePassedJustAsAvrosOwnReaderPassesThem() throws IOException {
        Schema schema = new Schema.Parser().parse("""
                {"type": "record", "name": "Wide", "fields": [
                  {"name": "a", "type": "string"}, {"name": "b", "type": ["null", "long"]},
                  {"name": "c", "type": ["bytes", "null"]}, {"name": "d", "type": "double"},
                  {"name": "e", "type": "long"}, {"name": "f", "type": ["null", "float"]},
                  {"name": "g", "type": "null"}, {"name": "entity", "type": "long"},
                  {"name": "h", "type": "boolean"}, {"name": "i", "type": ["long", "string", "null"]},
                  {"name": "j", "type": "long"}]}""");
        Decoding own =
                new Decoding(Decoding.mapping("{event: {const: e}}", WireFormat.AVRO_BARE, false, schema), "UTC", null);
        int valid = 0;
        for (Object sample : new RandomData(schema, ROUNDS, 5)) {
            ByteArrayOutputStream body = new ByteArrayOutputStream();
            new GenericDatumWriter<>(schema).write(sample, EncoderFactory.get().directBinaryEncoder(body, null));
            byte[] record = damage(body.toByteArray(), "\0\1\2\4\u007f\u0080\u0082\u00ff");
            Object entity = entityByAvro(schema, record);

            assertThat(own.decode(record))
                    .as(HexFormat.of().formatHex(record))
                    .startsWith(entity == null ? "malformed" : "entity " + entity + " e 1");
            valid += entity == null ? 0 : 1;
        }
        assertThat(valid).isBetween(ROUNDS / 10, ROUNDS - ROUNDS / 10);
    }

    private static Object entityByAvro(Schema schema, byte[] record) {
        try {
            BinaryDecoder decoder = DecoderFactory.get().binaryDecoder(record, null);
            GenericRecord read = new GenericDatumReader<GenericRecord>(schema).read(null, decoder);
            return decoder.isEnd() ? read.get("entity") : null;
        } catch (IOException | RuntimeException malformed) {
            return null;
        }
    }

    @Test
    void isoTimesAgreeWithTheJdk() {
        IsoTime iso = new IsoTime(new ZoneOffsetCache(ZoneOffset.UTC));
        int compared = 0;
        for (int round = 0; round < 2 * ROUNDS; round++) {
            byte[] text = damage("2024-02-29T23:50:09.123456-03:30".getBytes(UTF_8), "01234567890123456789-:+.TZ ");
            long parsed = iso.parse(text, 0, text.length);
            String typed = new String(text, UTF_8);
            // Only the forms that both accept: each has a few of its own.
            if (typed.matches("\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:[0-57-9]\\d\\.\\d{1,9}(Z|[-+]\\d\\d:\\d\\d)")) {
                assertThat(parsed).as(typed).isEqualTo(byTheJdk(typed));
                compared++;
            }
        }
        assertThat(compared).isGreaterThan(ROUNDS / 5);
    }

    private static long byTheJdk(String time) {
        try {
            return OffsetDateTime.parse(time).toInstant().toEpochMilli();
        } catch (DateTimeParseException e) {
            return IsoTime.INVALID;
        }
    }

    @Test
    void aPathIsRefusedOrLosesNoneOfItsText() {
        for (int round = 0; round < ROUNDS; round++) {
            String path = new String(damage("a.bc[].d[\"e.f\"][]".getBytes(UTF_8), ".[]\"x "), UTF_8);
            try {
                assertThat(String.join("", ValueSource.path(path).steps()).replaceAll("[.\\[\\]\"]", ""))
                        .isEqualTo(path.replaceAll("[.\\[\\]\"]", ""));
            } catch (SettingException e) {
                assertThat(e).hasMessageContaining("is not a path");
            }
        }
    }
}
