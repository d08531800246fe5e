package dev.tally.publish;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tally.it.Counts;
import dev.tally.it.Counts.Counter;
import dev.tally.it.Shared;
import dev.tally.it.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real events, counted through configuration alone. The expected figures come from a separate count in Python. */
class PublicDataIT {
    @AutoClose
    private final Site site = new Site().inZone("UTC");

    @TempDir
    private Path directory;

    /** Also checks that every counter is what preview said it would be. */
    private Counts count(String name, String rules) throws IOException {
        String file = Shared.data(name).toString();
        site.set(
                "--config",
                Files.writeString(directory.resolve("tally.yaml"), "topics: {" + site.topic() + ": " + rules + "}")
                        .toString());
        for (JsonNode row :
                site.call("preview", file, "--format", "jsonl").assertSuccess().rows()) {
            if (row.get("result").asText().equals("counted")) {
                site.expected()
                        .add(
                                row.get("kind").asText(),
                                row.get("entity").asText(),
                                row.get("event").asText(),
                                row.get("period").asText(),
                                row.get("count").asLong());
            }
        }
        site.call("publish", file, "--partitions", "2").assertSuccess();
        site.catchUp();
        Counts counts = site.counts();
        counts.assertEqualTo(site.expected());
        return counts;
    }

    private static Map<String, Long> sums(Counts counts, String kind, Function<Counter, String> group) {
        return counts.asMap().entrySet().stream()
                .filter(counter -> counter.getKey().kind().equals(kind))
                .collect(Collectors.groupingBy(
                        counter -> group.apply(counter.getKey()), Collectors.summingLong(Map.Entry::getValue)));
    }

    private static void assertOtto(Counts counts) {
        assertThat(sums(counts, "entity", Counter::event))
                .isEqualTo(Map.of("clicks", 800L, "carts", 52L, "orders", 10L));
        assertThat(sums(counts, "entity", Counter::entity)).hasSize(510);
    }

    @Test
    void tallysOwnEvents() throws IOException {
        assertOtto(count("otto-events.jsonl", "{}"));
    }

    @Test
    void visitsThatEachHoldAListOfEvents() throws IOException {
        assertOtto(count("otto-shop.jsonl", "{entity: 'events[].aid', event: 'events[].type', time: 'events[].ts'}"));
    }

    @Test
    void impressionsInCsv() throws IOException {
        site.inZone("Asia/Tokyo");
        Counts counts = count("zozo-impressions.csv", """
                {entity: item_id, time: timestamp,
                 counters: [{event: {const: impression}}, {event: {const: click}, where: {click: 1}}]}""");

        assertThat(sums(counts, "entity", Counter::event)).isEqualTo(Map.of("impression", 10_000L, "click", 69L));
        assertThat(sums(counts, "entity", Counter::entity)).hasSize(34);
        assertThat(sums(counts, "entity", counter -> counter.event() + " " + counter.period()))
                .containsEntry("impression 2019-11-24", 1_494L)
                .containsEntry("impression 2019-12-01", 310L);
    }

    @Test
    void gzippedEditsUnderThreeKinds() throws IOException {
        Counts counts = count("wikipedia-edits.jsonl.gz", """
                {event: {const: edit},
                 counters: [{kind: page, entity: page}, {kind: user, entity: user}, {kind: channel, entity: channel}]}""");

        Map<String, Long> pages = sums(counts, "page", Counter::entity);
        assertThat(sums(counts, "page", Counter::period)).isEqualTo(Map.of("2015-09-12", 31_548L));
        assertThat(pages.size()).isEqualTo(28_952);
        assertThat(pages.values().stream().max(Long::compare)).contains(27L);
        assertThat(sums(counts, "user", Counter::entity).size()).isEqualTo(8_823);
        assertThat(sums(counts, "channel", Counter::entity)).containsEntry("#vi.wikipedia", 9_707L);
    }

    @Test
    void anAvroContainerFromBefore1970() throws IOException {
        Counts counts = count("weather.avro", "{entity: station, event: {const: reading}}");

        assertThat(sums(
                        counts,
                        "entity",
                        counter -> counter.entity() + " " + counter.period().substring(0, 4)))
                .isEqualTo(Map.of("011990-99999 1950", 3L, "012650-99999 1949", 2L));
    }
}
