package dev.tally.it.chaos;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tally.it.Counts;
import dev.tally.it.Site;
import dev.tally.it.Topics;
import dev.tally.it.Visitors;
import dev.tally.local.LocalRedis;
import dev.tally.schemas.EventAvro;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.message.BinaryMessageDecoder;

/** Only the log knows whether a send without an answer was committed. It is read with Avro's own decoder. */
record LogCounts(Counts counts, Map<String, Counts> byDevice, Visitors visitors) {
    static final String RULES = "{split: {device: [mobile, desktop]}, uniques: [view, contact]}";
    private static final int LEADERS = 50;

    static LogCounts read(Site site) {
        LogCounts truth = new LogCounts(new Counts(), new HashMap<>(), new Visitors());
        BinaryMessageDecoder<GenericRecord> avro = new BinaryMessageDecoder<>(GenericData.get(), EventAvro.SCHEMA);
        Topics.read(site.kafka(), site.topic(), record -> {
            try {
                truth.add(avro.decode(record.value()));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        return truth;
    }

    private void add(GenericRecord record) {
        LocalDate day = LocalDate.ofInstant(Instant.ofEpochMilli((Long) record.get("time")), ZoneOffset.UTC);
        String entity = record.get("entity").toString();
        String event = record.get("event").toString();
        String device =
                ((Map<?, ?>) record.get("props")).values().iterator().next().toString();
        for (Counts each : List.of(
                counts, byDevice.computeIfAbsent(device.equals("tv") ? "other" : device, unused -> new Counts()))) {
            each.add("entity", entity, event, day.toString(), (Long) record.get("count"));
        }
        if (!event.equals("impression")) {
            visitors.add(
                    "entity", entity, event, day, false, record.get("visitor").toString());
        }
    }

    /** The whole site's visitors keep theirs. */
    void erase(Set<String> entities) {
        counts.asMap().keySet().removeIf(counter -> entities.contains(counter.entity()));
        byDevice.values()
                .forEach(each -> each.asMap().keySet().removeIf(counter -> entities.contains(counter.entity())));
        visitors.asMap().keySet().removeIf(subject -> entities.contains(subject.entity()));
    }

    /** Every counter, with and without its split, every sketch, and the top list. */
    void assertHeld(Site site, List<LocalRedis> primaries) {
        site.counts().assertEqualTo(counts);
        // The last count of a recount lands a flush before its shard is known to have caught up.
        site.await(() -> site.call("query", "--all").assertSuccess());

        Map<String, List<JsonNode>> split = rows(site, "export", "--format", "jsonl", "--by", "device").stream()
                .collect(groupingBy(row -> row.get("device").asText()));
        assertThat(split.keySet()).isEqualTo(byDevice.keySet());
        split.forEach((device, rows) -> Counts.of(rows).assertEqualTo(byDevice.get(device)));

        // A shard that was recounted may still have discarded sketches, which this run sweeps.
        site.catchUp();
        visitors.assertHeldBy(primaries, site.name());

        Map<String, Long> views = counts.asMap().entrySet().stream()
                .filter(counter -> counter.getKey().event().equals("view"))
                .collect(groupingBy(counter -> counter.getKey().entity(), summingLong(Map.Entry::getValue)));
        List<JsonNode> top =
                rows(site, "top", "--format", "jsonl", "--event", "view", "--last", "1y", "--limit", "" + LEADERS);
        assertThat(top)
                .allMatch(row ->
                        row.get("count").asLong() == views.get(row.get("entity").asText()));
        assertThat(top.stream().map(row -> row.get("count").asLong()))
                .containsExactlyElementsOf(views.values().stream()
                        .sorted(Comparator.reverseOrder())
                        .limit(LEADERS)
                        .toList());
    }

    private static List<JsonNode> rows(Site site, String... command) {
        return site.call(command).assertSuccess().rows();
    }
}
