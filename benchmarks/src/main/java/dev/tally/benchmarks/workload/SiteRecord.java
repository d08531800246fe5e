package dev.tally.benchmarks.workload;

import dev.tally.local.Scratch;
import dev.tally.schemas.Event;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.message.BinaryMessageEncoder;
import org.jspecify.annotations.Nullable;

/** A site's own record of 40 fields, four of which decide what it counts. */
public final class SiteRecord {

    public static final Schema SCHEMA = load();

    private static final String CONFIGURATION = """
            topics:
              TOPIC:
                time: occurredAt
                where: {isRobot: false}
                counters:
                  - {kind: listing, entity: listingId, event: action}
            """;

    private static final BinaryMessageEncoder<GenericRecord> ENCODER =
            new BinaryMessageEncoder<>(GenericData.get(), SCHEMA, false);

    /** By field position, the texts that its "examples" in the schema offer. */
    private static final List<List<?>> EXAMPLES = SCHEMA.getFields().stream()
            .<List<?>>map(field -> field.getObjectProp("examples") instanceof List<?> texts ? texts : List.of())
            .toList();

    private SiteRecord() {}

    /** Writes Tally's settings for a topic of the workload's records, and returns the value of {@code --config}. */
    public static String configFile(Workload workload, String topic) throws IOException {
        Path directory = Scratch.directory("site");
        Files.writeString(directory.resolve("site.avsc"), SCHEMA.toString());
        Files.writeString(directory.resolve("site.proto"), SiteProtobuf.SCHEMA);
        String settings = switch (workload.format()) {
            case ACCESS_LOG -> AccessLog.CONFIGURATION;
            case SITE_PROTOBUF -> "wire: protobuf-bare\nschema: site.proto\n" + CONFIGURATION;
            default -> "schema: site.avsc\n" + CONFIGURATION;
        };
        return Files.writeString(directory.resolve("tally.yaml"), settings.replace("TOPIC", topic))
                .toString();
    }

    static GenericRecord of(Event event, long time, boolean robot, SplittableRandom random) {
        GenericRecord record = new GenericData.Record(SCHEMA);
        for (Schema.Field field : SCHEMA.getFields()) {
            record.put(field.pos(), filler(field.schema(), EXAMPLES.get(field.pos()), random));
        }
        record.put("listingId", Long.parseLong(event.entities().get(0)));
        record.put("action", event.event());
        record.put("occurredAt", time);
        record.put("isRobot", robot);
        record.put("visitorId", event.visitor());
        return record;
    }

    static byte[] avro(GenericRecord record) {
        try {
            ByteBuffer encoded = ENCODER.encode(record);
            byte[] bytes = new byte[encoded.remaining()];
            encoded.get(bytes);
            return bytes;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static @Nullable Object filler(Schema type, List<?> examples, SplittableRandom random) {
        return switch (type.getType()) {
            case UNION ->
                filler(type.getTypes().get(random.nextInt(type.getTypes().size())), examples, random);
            case STRING ->
                examples.isEmpty()
                        ? Long.toHexString(random.nextLong())
                        : examples.get(random.nextInt(examples.size()));
            case INT -> random.nextInt(2_000);
            case LONG -> random.nextLong(2_000_000);
            case DOUBLE -> random.nextInt(900_000) / 10_000.0;
            case BOOLEAN -> random.nextBoolean();
            default -> null;
        };
    }

    private static Schema load() {
        try (InputStream text = SiteRecord.class.getResourceAsStream("site.avsc")) {
            return new Schema.Parser().parse(text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
