package dev.tally.archive;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Site;
import dev.tally.it.Topics;
import dev.tally.place.Place;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Utils;

/** Reads an archive with Avro's own reader, as anyone else would, and ages Kafka. */
public final class Archives {
    private Archives() {}

    public static List<String> files(Place place, String topic) {
        return place.list("topics/" + topic).stream()
                .map(Place.Entry::name)
                .filter(name -> name.endsWith(".avro"))
                .toList();
    }

    /** Each record as one line with all that it holds. */
    static List<String> records(Place place, String topic) {
        List<String> lines = new ArrayList<>();
        for (String name : files(place, topic)) {
            try (var records = new DataFileStream<GenericRecord>(place.read(name), new GenericDatumReader<>())) {
                records.forEach(record -> lines.add(line(record)));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return lines;
    }

    private static String line(GenericRecord record) {
        List<String> headers = ((List<?>) record.get("headers"))
                .stream()
                        .map(GenericRecord.class::cast)
                        .map(header -> header.get("key") + "=" + hex(header.get("value")))
                        .toList();
        return line(
                record.get("topic"),
                record.get("partition"),
                record.get("offset"),
                record.get("leaderEpoch"),
                record.get("timestamp"),
                hex(record.get("key")),
                hex(record.get("value")),
                headers);
    }

    private static String line(Object... fields) {
        return Stream.of(fields).map(String::valueOf).collect(Collectors.joining(" "));
    }

    private static String hex(Object bytes) {
        return bytes == null
                ? "null"
                : HexFormat.of().formatHex(bytes instanceof ByteBuffer buffer ? Utils.toArray(buffer) : (byte[]) bytes);
    }

    /** Every committed record is there once, whole. */
    static void assertExact(Place place, Site site) {
        List<String> inKafka = new ArrayList<>();
        Topics.read(
                site.kafka(),
                site.topic(),
                record -> inKafka.add(line(
                        record.topic(),
                        record.partition(),
                        record.offset(),
                        record.leaderEpoch().orElseThrow(),
                        record.timestamp(),
                        hex(record.key()),
                        hex(record.value()),
                        Stream.of(record.headers().toArray())
                                .map(header -> header.key() + "=" + hex(header.value()))
                                .toList())));
        assertThat(records(place, site.topic()).stream().sorted().toList())
                .isNotEmpty()
                .isEqualTo(inKafka.stream().sorted().toList());
    }

    /** Deletes all that a topic holds now, as retention would. */
    public static void trim(Site site, String topic) {
        try (Admin admin = site.kafka().admin()) {
            Map<TopicPartition, OffsetSpec> latest =
                    Topics.get(admin.describeTopics(List.of(topic)).allTopicNames()).get(topic).partitions().stream()
                            .collect(Collectors.toMap(
                                    each -> new TopicPartition(topic, each.partition()), each -> OffsetSpec.latest()));
            Map<TopicPartition, RecordsToDelete> all = Topics.get(
                            admin.listOffsets(latest).all())
                    .entrySet()
                    .stream()
                    .collect(Collectors.toMap(
                            Map.Entry::getKey,
                            end -> RecordsToDelete.beforeOffset(end.getValue().offset())));
            Topics.get(admin.deleteRecords(all).all());
        }
    }
}
