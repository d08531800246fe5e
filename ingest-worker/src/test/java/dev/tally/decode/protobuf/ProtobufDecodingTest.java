package dev.tally.decode.protobuf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.Int64Value;
import com.google.protobuf.ListValue;
import com.google.protobuf.Struct;
import com.google.protobuf.Timestamp;
import com.google.protobuf.Value;
import dev.tally.decode.Decoding;
import dev.tally.decode.FakeRegistry;
import dev.tally.decode.schema.RegistrySettings;
import dev.tally.decode.schema.SchemaFiles;
import dev.tally.mapping.Mapping;
import dev.tally.mapping.WireFormat;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The bytes are written by Google's own library. */
class ProtobufDecodingTest {
    private static final String PROTO = """
            syntax = "proto3";
            package t;
            import "google/protobuf/timestamp.proto";
            import "google/protobuf/wrappers.proto";
            import "google/protobuf/struct.proto";
            import "buf/validate/validate.proto";
            message M {
              enum Kind { NONE = 0; VIEW = 1; }
              int32 i32 = 1 [(buf.validate.field).int32 = {gt: 0}];
              uint32 u32 = 2; sint32 s32 = 3; sint64 s64 = 4; uint64 u64 = 5;
              fixed32 f32 = 6; sfixed64 sf64 = 7; float flt = 8; double dbl = 9;
              string user_name = 10;
              Kind kind = 12;
              optional int32 maybe = 13;
              google.protobuf.Int64Value wrapped = 14;
              google.protobuf.Timestamp at = 16;
              repeated sint32 ids = 17;
              repeated M children = 18;
              M inner = 19;
              map<string, int32> by_name = 20;
              map<int64, M> by_number = 21;
              oneof choice { int32 left = 22; M right = 23; }
              google.protobuf.Struct props = 25;
              int32 far = 500000;
            }
            """;

    @TempDir
    Path directory;

    private final List<String> errors = new ArrayList<>();

    private interface Fields {
        void write(CodedOutputStream out) throws IOException;
    }

    private static byte[] message(Fields fields) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        CodedOutputStream out = CodedOutputStream.newInstance(bytes);
        fields.write(out);
        out.flush();
        return bytes.toByteArray();
    }

    private static byte[] withI32(int number) throws IOException {
        return message(out -> out.writeInt32(1, number));
    }

    private List<String> schemas(String proto, String message) throws IOException {
        return SchemaFiles.read(List.of(Files.writeString(directory.resolve("t.proto"), proto)), message, errors::add);
    }

    private Decoding decoding(String proto, String rules) throws IOException {
        List<String> schemas = schemas(proto, null);
        assertThat(errors).isEmpty();
        Mapping mapping = Decoding.mapping(rules, WireFormat.AUTO, false);
        return new Decoding(new Mapping(mapping.topics(), WireFormat.PROTOBUF_BARE, schemas, false, 0), "UTC", null);
    }

    /** The entities at the path. */
    private String read(String path, byte[] value) throws IOException {
        return decoding(PROTO, "{entity: '" + path + "', event: {const: e}}")
                .decode(value)
                .replaceAll("entity (\\S+) e 1;?", "$1");
    }

    @ParameterizedTest
    @CsvSource({
        "i32, -7",
        "u32, 4294967295",
        "s32, -2147483648",
        "s64, -9223372036854775808",
        "u64, 18446744073709551615",
        "f32, 4294967294",
        "sf64, -5",
        "flt, 3",
        "dbl, -12",
        "user_name, Zoë",
        "userName, Zoë",
        "kind, VIEW",
        "wrapped, 99",
        "far, 4"
    })
    void eachTypeReadsAsItsValue(String path, String value) throws IOException {
        byte[] all = message(out -> {
            out.writeInt32(1, 1);
            out.writeUInt32(2, -1);
            out.writeSInt32(3, Integer.MIN_VALUE);
            out.writeSInt64(4, Long.MIN_VALUE);
            out.writeUInt64(5, -1);
            out.writeFixed32(6, -2);
            out.writeSFixed64(7, -5);
            out.writeFloat(8, 3);
            out.writeDouble(9, -12);
            out.writeString(10, "Zoë");
            out.writeEnum(12, 1);
            out.writeMessage(14, Int64Value.of(99));
            out.writeString(99, "unknown");
            out.writeTag(98, 3);
            out.writeInt32(1, 555);
            out.writeTag(98, 4);
            out.writeInt32(500_000, 4);
            out.writeInt32(1, -7);
        });

        assertThat(read(path, all)).isEqualTo(value);
    }

    @Test
    void anUnsetFieldIsItsDefaultUnlessItsAbsenceCanBeTold() throws IOException {
        byte[] other = message(out -> out.writeInt32(2, 1));

        assertThat(read("i32", other)).isEqualTo("0");
        assertThat(read("kind", other)).isEqualTo("NONE");
        assertThat(read("ids", other)).isEmpty();
        assertThat(read("wrapped", message(out -> out.writeMessage(14, Int64Value.of(0)))))
                .isEqualTo("0");
        for (String path : List.of("maybe", "wrapped", "left", "inner.i32", "user_name")) {
            assertThat(read(path, other)).startsWith("missing-field");
        }
        String proto2 = "message M { optional int32 id = 1; optional int32 n = 2 [default = 0x10]; }";
        Decoding old = decoding(proto2, "{entity: id, event: {const: e}, count: n}");
        assertThat(old.decode(withI32(3))).isEqualTo("entity 3 e 16");
        assertThat(old.decode(other)).startsWith("missing-field");
    }

    @Test
    void anEnumValueThatIsNewerThanTheSchemaIsItsNumber() throws IOException {
        assertThat(read("kind", message(out -> out.writeEnum(12, 9)))).isEqualTo("9");
    }

    @Test
    void aTimestampIsATime() throws IOException {
        Timestamp at = Timestamp.newBuilder()
                .setSeconds(1_700_000_000)
                .setNanos(123_456_789)
                .build();

        assertThat(decoding(PROTO, "{entity: i32, event: kind, time: at}")
                        .decode(message(out -> out.writeMessage(16, at))))
                .isEqualTo("entity 0 NONE 1 2023-11-14T22:13:20.123Z");
    }

    @Test
    void listsMayBePackedOrNotAndInterleavedAndMessagesMerge() throws IOException {
        byte[] value = message(out -> {
            out.writeSInt32(17, -1);
            out.writeByteArray(18, withI32(7));
            out.writeByteArray(19, withI32(5));
            out.writeByteArray(17, new byte[] {4, 6});
            out.writeByteArray(18, new byte[0]);
            out.writeByteArray(19, message(inner -> inner.writeUInt32(2, 6)));
            out.writeSInt32(17, 4);
        });

        assertThat(read("ids", value)).isEqualTo("-1 2 3 4");
        assertThat(read("children[].i32", value)).isEqualTo("7 0");
        assertThat(read("inner.i32", value)).isEqualTo("5");
        assertThat(read("inner.u32", value)).isEqualTo("6");
    }

    @Test
    void aMapIsAnObjectInWhichTheLastEntryWins() throws IOException {
        byte[] value = message(out -> {
            for (int number : new int[] {1, 2}) {
                out.writeByteArray(20, message(entry -> {
                    entry.writeInt32(2, number);
                    entry.writeString(1, "a");
                }));
            }
            out.writeByteArray(20, message(entry -> entry.writeString(1, "zero")));
            out.writeByteArray(21, message(entry -> {
                entry.writeInt64(1, 40);
                entry.writeByteArray(2, withI32(41));
            }));
        });

        assertThat(read("by_name.a", value)).isEqualTo("2");
        assertThat(read("by_name.zero", value)).isEqualTo("0");
        assertThat(read("by_name.b", value)).startsWith("missing-field");
        assertThat(read("by_number.40.i32", value)).isEqualTo("41");
    }

    @Test
    void aOneofKeepsItsLastMemberAndReadsAsThatMembersName() throws IOException {
        byte[] value = message(out -> {
            out.writeByteArray(23, withI32(1));
            out.writeInt32(22, 0);
        });

        assertThat(read("left", value)).isEqualTo("0");
        assertThat(read("right.i32", value)).startsWith("missing-field");
        assertThat(read("choice", value)).isEqualTo("left");
    }

    @Test
    void aStructReadsAsTheJsonThatItStandsFor() throws IOException {
        Value seven = Value.newBuilder().setNumberValue(7).build();
        ListValue list = ListValue.newBuilder()
                .addValues(seven)
                .addValues(Value.newBuilder().setStringValue("x"))
                .build();
        Struct props = Struct.newBuilder()
                .putFields("ids", Value.newBuilder().setListValue(list).build())
                .putFields("none", Value.newBuilder().setNullValueValue(0).build())
                .putFields(
                        "page",
                        Value.newBuilder()
                                .setStructValue(Struct.newBuilder().putFields("id", seven))
                                .build())
                .build();
        byte[] value = message(out -> out.writeMessage(25, props));

        assertThat(read("props.ids", value)).isEqualTo("7 x");
        assertThat(read("props.page.id", value)).isEqualTo("7");
        assertThat(read("props.none", value)).startsWith("missing-field");
    }

    @Test
    void anExpressionMayTakeAMessageAMapOrAListWhole() throws IOException {
        byte[] value = message(out -> {
            out.writeByteArray(18, message(child -> {
                child.writeInt32(22, 3);
                child.writeByteArray(23, withI32(4));
                child.writeSInt32(17, 5);
            }));
            out.writeByteArray(20, new byte[] {10, 1, 'a', 16, 9});
            out.writeByteArray(20, new byte[] {10, 1, 'b', 16, 8});
            out.writeByteArray(21, new byte[] {8, 40, 18, 2, 8, 41});
        });

        assertThat(evaluate("record.children.map(c, c.right.i32 + c.ids[0] + c.u32)", value))
                .isEqualTo("entity 450 e 1");
        assertThat(evaluate("record.children.map(c, has(c.left) ? 'set' : c.kind)", value))
                .isEqualTo("entity NONE e 1");
        assertThat(evaluate("record.by_name.filter(k, record.by_name[k] == 8)", value))
                .isEqualTo("entity b e 1");
        assertThat(evaluate("record.by_number.map(k, k + '-' + string(record.by_number[k].i32))", value))
                .isEqualTo("entity 40-41 e 1");
    }

    private String evaluate(String expression, byte[] value) throws IOException {
        return decoding(PROTO, "{entity: {expr: \"" + expression + "\"}, event: {const: e}}")
                .decode(value);
    }

    @Test
    void jsonIsStillReadBesideBareProtobuf() throws IOException {
        assertThat(read("i32", "{\"i32\": 8}".getBytes(UTF_8))).isEqualTo("8");
    }

    @ParameterizedTest
    @CsvSource({
        "'', malformed: the value is empty",
        "52ffffffff07, malformed: the Protobuf message is cut off",
        "52ffffffffffffffffff01, malformed: the Protobuf message is cut off",
        "08ffffffffffffffffffff01, malformed: the Protobuf message is cut off",
        "0880, malformed: the Protobuf message is cut off",
        "080100, malformed: the Protobuf message is cut off",
        "0a0131, malformed: the Protobuf field i32 is not of the schema's type",
    })
    void damageIsRejected(String hex, String rejection) throws IOException {
        assertThat(read("i32", HexFormat.of().parseHex(hex))).startsWith(rejection);
    }

    @Test
    void endlessNestingAndListsAreRejected() throws IOException {
        byte[] groups = new byte[1 << 20];
        Arrays.fill(groups, (byte) (2 << 3 | 3));

        assertThat(read("i32", groups)).startsWith("over-limit: the record is nested");
        assertThat(read("ids", message(out -> out.writeByteArray(17, new byte[1 << 20]))))
                .startsWith("over-limit: the record's lists");
    }

    @Test
    void damagedBytesNeverThrowOrAffectTheNextRecord() throws IOException {
        Decoding decoding = decoding(
                PROTO,
                "{event: choice, time: [at, $timestamp], counters: [{entity: ids}, {entity: 'children[].by_name.a'},"
                        + " {entity: right.props.x}, {entity: by_number.1.dbl}]}");
        byte[] good = message(out -> {
            out.writeByteArray(17, new byte[] {4, 6});
            out.writeByteArray(18, message(child -> child.writeByteArray(20, new byte[] {10, 1, 'a', 16, 9})));
            out.writeByteArray(23, withI32(1));
        });
        Random random = new Random(17);
        for (int i = 0; i < 20_000; i++) {
            byte[] damaged = Arrays.copyOf(good, 1 + random.nextInt(good.length + 3));
            damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
            decoding.decode(damaged);

            assertThat(decoding.decode(good)).isEqualTo("entity 2 right 1; entity 3 right 1; entity 9 right 1");
        }
    }

    @Test
    void messageIndexesPickANestedMessageAndAMapMayBeSpelledOut() throws IOException {
        String proto = "syntax = 'proto3'; message A { int32 id = 1; } enum E { X = 0; } message B { enum F { Y = 0; }"
                + " message C {} message D { repeated TagsEntry tags = 1; other.Unknown id = 2;"
                + " message TagsEntry { option map_entry = true; string key = 1; string value = 2; } } }";
        try (FakeRegistry registry = new FakeRegistry()) {
            registry.entries.put("/schemas/ids/9", "{\"schemaType\": \"PROTOBUF\", \"schema\": \"" + proto + "\"}");
            Decoding decoding = new Decoding(
                    Decoding.mapping("{entity: [tags.k, id], event: {const: e}}", WireFormat.AUTO, true),
                    "UTC",
                    new RegistrySettings(URI.create("http://" + registry.address())));

            assertThat(decoding.decode(framed("000805"))).isEqualTo("entity 5 e 1");
            assertThat(decoding.decode(framed("0402020a060a016b120176"))).isEqualTo("entity v e 1");
            assertThat(decoding.decode(framed("0402021200"))).contains("unknown-schema", "other.Unknown");
            for (String indexes : List.of("", "0204", "01", "feffffff0f0202", "0402")) {
                assertThat(decoding.decode(framed(indexes))).contains("malformed", "message indexes");
            }
        }
    }

    private static byte[] framed(String hex) {
        return HexFormat.of().parseHex("0000000009" + hex);
    }

    @Test
    void aWrongFileOrMessageIsNamed() throws IOException {
        schemas("syntax = \"proto3\";\nmessage M {\n int32 id 1; }", null);
        schemas("syntax = \"proto3\"; import \"x/y.proto\"; message M { x.Y y = 1; }", null);
        schemas(PROTO, "Order");

        assertThat(errors).hasSize(3);
        assertThat(errors.get(0)).contains("t.proto is not a Protobuf schema", ":3:");
        assertThat(errors.get(1)).contains("does not define x.Y", "x/y.proto");
        assertThat(errors.get(2)).isEqualTo("--message Order is not in --schema, which has t.M");
    }

    @Test
    void commentsLineEndsAndAByteOrderMarkChangeNoMapping() throws IOException {
        assertThat(schemas("\ufeff// Café\r\n" + PROTO.replace("\n", "\r\n"), "M"))
                .hasSize(1)
                .isEqualTo(schemas(PROTO, null));
    }
}
