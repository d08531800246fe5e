package dev.tally.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.tally.decode.schema.RegistrySettings;
import dev.tally.decode.topic.Decoders;
import dev.tally.event.Increments;
import dev.tally.event.RawRecord;
import dev.tally.event.RecordDecoder;
import dev.tally.event.Rejection;
import dev.tally.mapping.Mapping;
import dev.tally.mapping.RulesReader;
import dev.tally.mapping.WireFormat;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;

/** Runs one decoder, and spells what it gives as text. */
public final class Decoding {
    static final Instant SENT = Instant.parse("2024-06-01T12:00:00Z");

    private final RecordDecoder decoder;
    private final Increments out = new Increments();
    public final Map<String, byte[]> headers = new HashMap<>();
    byte[] key;
    String topic = "t";
    long timestamp = SENT.toEpochMilli();

    public Decoding(Mapping mapping, String zone, RegistrySettings registry) {
        // Through its stored text, as on a recount.
        decoder = new Decoders(registry).create(Mapping.fromJson(mapping.toJson()), ZoneId.of(zone));
    }

    static Decoding of(String rules, Schema... schemas) {
        return new Decoding(mapping(rules, WireFormat.AUTO, false, schemas), "UTC", null);
    }

    /** The rules are those of the topic t, in YAML. */
    public static Mapping mapping(String rules, WireFormat wire, boolean registry, Schema... schemas) {
        try {
            YAMLMapper yaml = new YAMLMapper();
            return new Mapping(
                    RulesReader.read(yaml.createObjectNode().set("t", yaml.readTree(rules)), "topics", fault -> {
                        throw new AssertionError(fault);
                    }),
                    wire,
                    Arrays.stream(schemas).map(Schema::toString).toList(),
                    registry,
                    Mapping.DEFAULT_DUPLICATE_WINDOW);
        } catch (JsonProcessingException e) {
            throw new AssertionError(e);
        }
    }

    /** Single quotes stand for double ones. */
    String json(String text) {
        return decode(text.replace('\'', '"').getBytes(UTF_8));
    }

    /** Each increment as "kind entity event count", with its time unless that is the record's; or the rejection. */
    public String decode(byte[] value) {
        try {
            decoder.decode(new Sent(topic, amidOtherBytes(key), amidOtherBytes(value), headers, timestamp), out);
        } catch (Rejection e) {
            return e.getMessage();
        }
        List<String> parts = new ArrayList<>();
        for (int i = 0; i < out.size(); i++) {
            String[] series = text(out.seriesStart(i), out.seriesLength(i)).split("\t", -1);
            parts.add(series[0] + " " + text(out.entityStart(i), out.entityLength(i)) + " " + series[1] + " "
                    + out.count(i)
                    + Arrays.stream(series).skip(2).map(split -> " " + split).collect(joining())
                    + (out.visitorLength(i) == 0 ? "" : visit(i))
                    + (out.timeMillis(i) == timestamp ? "" : " " + Instant.ofEpochMilli(out.timeMillis(i))));
        }
        if (out.idLength() > 0) {
            parts.add("id " + text(out.idStart(), out.idLength()));
        }
        return String.join("; ", parts);
    }

    private String visit(int i) {
        return " [" + text(out.visitorStart(i), out.visitorLength(i)) + (out.visitorsByDay(i) ? " by day" : "") + " in "
                + text(out.seriesStart(i), out.unsplitSeriesLength(i)).replace('\t', ' ') + "]";
    }

    private String text(int start, int length) {
        return new String(out.text(), start, length, UTF_8);
    }

    /** As in a fetch from Kafka, where reading past the end would not fail by itself. */
    private static ByteBuffer amidOtherBytes(byte[] bytes) {
        if (bytes == null) {
            return null;
        }
        byte[] fetch = new byte[bytes.length + 40];
        Arrays.fill(fetch, (byte) 2);
        System.arraycopy(bytes, 0, fetch, 7, bytes.length);
        return ByteBuffer.wrap(fetch).position(3).slice().position(4).limit(4 + bytes.length);
    }

    private record Sent(String topic, ByteBuffer key, ByteBuffer value, Map<String, byte[]> headers, long timestamp)
            implements RawRecord {
        @Override
        public byte[] header(String name) {
            return headers.get(name);
        }
    }
}
