package dev.tally.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tally.decode.topic.Decoders;
import dev.tally.event.Increments;
import dev.tally.event.Partition;
import dev.tally.event.RecordDecoder;
import dev.tally.event.Rejection;
import dev.tally.mapping.Mapping;
import dev.tally.mapping.RulesReader;
import dev.tally.mapping.WireFormat;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SharedDecoderTest {
    private static final String RULES = """
            {"t": {"uniques": ["view"], "uniques-by": "day", "time": "time"}}""";

    @ParameterizedTest
    @CsvSource({"0, none, 0", "3, none, 3", "99, none, 7", "99, bad, 4", "99, wide, 4"})
    void recordsCountTheSameWhereverDecodingAheadStops(int stopAfter, String fifth, int decodedAhead)
            throws IOException {
        List<String> values = new ArrayList<>(List.of(
                "'entity': 1, 'event': 'view', 'visitor': 'v'",
                "'entity': ['a', 'é'], 'event': 'view', 'count': -9000000000, 'id': 'x', 'visitor': 7",
                "'entity': [], 'event': 'view'",
                "'entity': 'b', 'event': 'call', 'visitor': 'v'",
                switch (fifth) {
                    case "bad" -> "'event': 'view'";
                    case "wide" -> "'entity': " + Collections.nCopies(500, 1) + ", 'event': 'view'";
                    default -> "'entity': 5, 'event': 'view'";
                },
                "'entity': 6, 'event': 'view', 'id': 'y'",
                "'entity': 7, 'event': 'view'"));
        Mapping mapping = new Mapping(
                RulesReader.read(new ObjectMapper().readTree(RULES), "topics", fault -> {
                    throw new AssertionError(fault);
                }),
                WireFormat.AUTO,
                List.of(),
                false,
                10);
        Decoders decoders = new Decoders(null);
        SharedDecoder shared = new SharedDecoder(() -> decoders.create(mapping, ZoneOffset.UTC));
        KafkaPartitionRecords slice = slice(values);
        AtomicInteger left = new AtomicInteger(stopAfter);

        shared.decodeAhead(slice, () -> left.getAndDecrement() == 0);

        KafkaPartitionRecords plain = slice(values);
        int taken = 0;
        while (plain.advance()) {
            assertThat(slice.advance()).isTrue();
            assertThat(decode(shared, slice)).isEqualTo(decode(decoders.create(mapping, ZoneOffset.UTC), plain));
            taken += slice.takeDecoded(new Increments()) ? 1 : 0;
        }
        assertThat(taken).isEqualTo(decodedAhead);
    }

    private static KafkaPartitionRecords slice(List<String> values) {
        List<ConsumerRecord<ByteBuffer, ByteBuffer>> records = new ArrayList<>();
        for (String members : values) {
            String json = ("{'time': " + (1_700_000_000 + records.size()) + ", " + members + "}").replace('\'', '"');
            records.add(new ConsumerRecord<>("t", 0, records.size(), null, ByteBuffer.wrap(json.getBytes(UTF_8))));
        }
        return new KafkaPartitionRecords(new Partition("t", 0), records, new OffsetAndMetadata(values.size()), false);
    }

    private static List<Object> decode(RecordDecoder decoder, KafkaPartitionRecords slice) {
        Increments out = new Increments();
        try {
            decoder.decode(slice, out);
        } catch (Rejection rejection) {
            return List.of(rejection.getMessage());
        }
        List<Object> parts = new ArrayList<>(List.of(text(out, out.idStart(), out.idLength())));
        for (int i = 0; i < out.size(); i++) {
            parts.add(text(out, out.entityStart(i), out.entityLength(i)));
            parts.add(text(out, out.seriesStart(i), out.seriesLength(i)));
            parts.add(List.of(out.timeMillis(i), out.count(i)));
            if (out.visitorLength(i) > 0) {
                parts.add(List.of(text(out, out.visitorStart(i), out.visitorLength(i)), out.visitorsByDay(i)));
            }
        }
        return parts;
    }

    private static String text(Increments record, int start, int length) {
        return new String(record.text(), start, length, UTF_8);
    }
}
