package dev.tally.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.decode.schema.RegistrySettings;
import dev.tally.mapping.Mapping;
import dev.tally.mapping.WireFormat;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.GZIPOutputStream;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;

class ShippedRecordsTest {
    private static final String VIEW = "{'entity': 1, 'event': 'view'}";

    private final Decoding own = Decoding.of("{}");

    static byte[] gzip(String json) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
            out.write(json.replace('\'', '"').getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }

    private static Mapping ofVersion1(Mapping mapping) {
        return Mapping.fromJson(mapping.toJson().replace("\"format\":2", "\"format\":1"));
    }

    @Test
    void eachLineCountsAndABadOneIsNamed() {
        assertThat(own.json(VIEW + "\r\n\n {'entity': 2,\n'event': 'call'}\n"))
                .isEqualTo("entity 1 view 1; entity 2 call 1");
        assertThat(own.json(VIEW + "\n\n{'entity': 2}\n" + VIEW)).startsWith("missing-field: line 3: no event");
        assertThat(own.json("{'entity': 2}\n" + VIEW)).startsWith("missing-field: line 1: no event");
        assertThat(own.json(VIEW + "\n{'entity'")).startsWith("malformed: line 2: the JSON is cut off");
        assertThat(own.json(VIEW + "\n5")).startsWith("malformed: line 2: ");
        assertThat(own.json((VIEW + "\n").repeat(50_001))).startsWith("over-limit: line 50001");
        assertThat(own.json(VIEW)).isEqualTo("entity 1 view 1");
    }

    @Test
    void aGzippedValueIsUnpackedWithinTheLimitOfARecord() throws IOException {
        byte[] view = gzip(VIEW + "\n");
        byte[] empty = gzip("");
        ByteBuffer members =
                ByteBuffer.allocate(40_000 * empty.length + 2 * view.length).put(view);
        while (members.remaining() > view.length) {
            members.put(empty);
        }

        assertThat(own.decode(view)).isEqualTo("entity 1 view 1");
        assertThat(own.decode(members.put(view).array())).isEqualTo("entity 1 view 1; entity 1 view 1");
        assertThat(own.decode(gzip(VIEW + " ".repeat(9 << 20)))).startsWith("over-limit: the gzipped value");
        for (int length = 2; length < view.length; length++) {
            assertThat(own.decode(Arrays.copyOf(view, length))).startsWith("malformed: the gzipped value");
        }
    }

    @Test
    void debeziumsDateIsThatDayInTheStoresZone() {
        Schema row = new Schema.Parser().parse("""
                {"type": "record", "name": "Row", "fields": [{"name": "day",
                 "type": {"type": "int", "connect.version": 1, "connect.name": "io.debezium.time.Date"}}]}""");
        String rules = "{entity: {const: 1}, event: {const: sale}, time: day";
        Mapping avro = Decoding.mapping(rules + "}", WireFormat.AVRO_BARE, false, row);
        Mapping json = Decoding.mapping(rules + ", time-format: days}", WireFormat.AUTO, false);
        byte[] day19800 = {(byte) 0xB0, (byte) 0xB5, 0x02};
        String counted = "entity 1 sale 1 2024-03-18T04:00:00Z";

        assertThat(new Decoding(avro, "America/New_York", null).decode(day19800))
                .isEqualTo(counted);
        assertThat(new Decoding(json, "America/New_York", null).json("{'day': 19800}"))
                .isEqualTo(counted);
        assertThat(new Decoding(json, "America/New_York", null).json("{'day': 0}"))
                .startsWith("bad-time");
        assertThat(Decoding.of(rules + "}").json("{'day': 19800}")).contains("bad-time", "days");
        assertThat(new Decoding(ofVersion1(avro), "UTC", null).decode(day19800)).startsWith("bad-time");
    }

    @Test
    void apicuriosHeaderIsLookedUpInItsOwnApi() throws IOException {
        try (FakeRegistry registry = new FakeRegistry()) {
            String api = "/apis/registry/v2/";
            String click = """
                    {"type": "record", "name": "Click", "fields": [{"name": "listing", "type": "Listing"}]}""";
            for (String id : new String[] {"ids/globalIds/27", "ids/contentIds/3"}) {
                registry.entries.put(api + id, click);
                registry.entries.put(api + id + "/references", """
                        [{"groupId": null, "artifactId": "Listing", "version": "1.0", "name": "Listing"}]""");
            }
            registry.entries.put(api + "groups/default/artifacts/Listing/versions/1.0", """
                    {"type": "record", "name": "Listing", "fields": [{"name": "id", "type": "long"}]}""");
            registry.entries.put(api + "groups/default/artifacts/Listing/versions/1.0/references", "[]");
            Mapping mapping = Decoding.mapping("{entity: listing.id, event: {const: view}}", WireFormat.AUTO, true);
            var settings = new RegistrySettings(URI.create("http://" + registry.address() + "/apis/ccompat/v7"));
            Decoding clicks = new Decoding(mapping, "UTC", settings);

            clicks.headers.put("apicurio.value.contentId", id(3));
            assertThat(clicks.decode(new byte[] {0})).isEqualTo("entity 0 view 1");
            clicks.headers.put("apicurio.value.globalId", id(27));
            assertThat(clicks.decode(new byte[] {14})).isEqualTo("entity 7 view 1");
            assertThat(clicks.json("{'listing': {'id': 8}}")).isEqualTo("entity 8 view 1");
            clicks.headers.put("apicurio.value.globalId", id(3));
            assertThat(clicks.decode(new byte[] {14}))
                    .startsWith("unknown-schema: the registry has no schema globalId-3");
            clicks.headers.put("apicurio.value.globalId", new byte[2]);
            assertThat(clicks.decode(new byte[] {14})).startsWith("unknown-format");

            Decoding old = new Decoding(ofVersion1(mapping), "UTC", settings);
            old.headers.put("apicurio.value.globalId", id(27));
            assertThat(old.decode(new byte[] {14})).startsWith("unknown-format");
        }
    }

    private static byte[] id(long id) {
        return ByteBuffer.allocate(Long.BYTES).putLong(id).array();
    }

    @Test
    void version1ReadsNoneOfThese() throws IOException {
        try (FakeRegistry registry = new FakeRegistry()) {
            registry.entries.put("/schemas/ids/8", "{\"schemaType\": \"PROTOBUF\", \"schema\": \"message M {}\"}");
            Decoding old = new Decoding(
                    ofVersion1(Mapping.DEFAULT.withRegistry()),
                    "UTC",
                    new RegistrySettings(URI.create("http://" + registry.address())));

            assertThat(old.json(VIEW + "\n" + VIEW)).startsWith("malformed: more text follows");
            assertThat(old.decode(gzip(VIEW))).startsWith("unknown-format");
            assertThat(old.decode(new byte[] {0, 0, 0, 0, 8, 0})).startsWith("unknown-format: schema 8 is PROTOBUF");
        }
    }
}
