package dev.tally.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.schemas.EventAvro;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class BadRecordsIT {
    private static final byte[] KEY = {0, -1, 7};
    private static final Header TRACE = new RecordHeader("trace", new byte[] {-2, 0});

    @AutoClose
    private final Site site = new Site();

    @Test
    void goToTheDeadLetterTopicIntactWhileTheirNeighboursCount() {
        site.createTopic(1).send(1);
        byte[] good = EventAvro.encode(site.traffic().next());
        List<byte[]> bad = List.of(
                new byte[0],
                new byte[] {(byte) 0xFE, 0, (byte) 0x80},
                Arrays.copyOf(good, good.length - 6),
                "{\"event\": \"view\"}".getBytes(UTF_8));
        List<RecordMetadata> origins =
                site.sendRecords(bad.stream().map(this::record).toList());
        site.sendRecords(List.of(record(null)));
        site.send(1);

        site.catchUp();
        site.catchUp();

        site.assertExact();
        List<ConsumerRecord<byte[], byte[]>> letters = site.deadLetters();
        assertThat(letters).hasSameSizeAs(bad);
        for (int i = 0; i < bad.size(); i++) {
            ConsumerRecord<byte[], byte[]> letter = letters.get(i);
            assertThat(letter.key()).isEqualTo(KEY);
            assertThat(letter.value()).isEqualTo(bad.get(i));
            assertThat(letter.headers()).contains(TRACE);
            assertThat(header(letter, "tally.origin"))
                    .startsWith(site.topic() + " 0 " + origins.get(i).offset() + " ");
            assertThat(header(letter, "tally.timestamp"))
                    .isEqualTo(Long.toString(origins.get(i).timestamp()));
        }
        assertThat(letters.subList(1, 4))
                .extracting(letter -> header(letter, "tally.reason"))
                .containsExactly("unknown-format", "malformed", "missing-field");
    }

    @Test
    void oneAboveKafkasDefaultSizeLimitIsKeptToo() {
        site.kafka().createTopic(site.topic(), 1, Map.of("max.message.bytes", "4000000"));
        site.send(1);
        byte[] noise = new byte[3_000_000];
        new Random(1).nextBytes(noise);
        try (var producer = Topics.producer(site.kafka(), Map.of("max.request.size", 4_000_000))) {
            Topics.send(producer, List.of(record(noise)));
        }
        site.send(1);

        site.catchUp();

        site.assertExact();
        assertThat(site.deadLetters()).singleElement().matches(letter -> Arrays.equals(letter.value(), noise));
    }

    private ProducerRecord<byte[], byte[]> record(byte[] value) {
        return new ProducerRecord<>(site.topic(), 0, KEY, value, List.of(TRACE));
    }

    private static String header(ConsumerRecord<byte[], byte[]> letter, String name) {
        return new String(letter.headers().lastHeader(name).value(), UTF_8);
    }
}
