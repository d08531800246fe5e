package dev.tally.decode.protobuf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tally.decode.FakeRegistry;
import dev.tally.it.Site;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Counts examples/protobuf from bytes that Confluent's client wrote; see confluent/make-orders.js. */
class ProtobufOrdersIT {
    private static final Path EXAMPLE = Path.of("../examples/protobuf");

    @AutoClose
    private final Site site = new Site().createTopic(2).set("--shards", "4");

    @TempDir
    Path directory;

    private JsonNode fixture;

    @BeforeEach
    void configureAndCountIndependently() throws IOException {
        try (InputStream in = getClass().getResourceAsStream("/confluent/orders.json")) {
            fixture = new ObjectMapper().readTree(in);
        }
        String config = Files.readString(EXAMPLE.resolve("tally.yaml")).replace("  orders:", "  " + site.topic() + ":");
        site.set(
                "--config",
                Files.writeString(directory.resolve("tally.yaml"), config).toString());
        fixture.get("records").forEach(record -> expect(record.get("order")));
    }

    private void expect(JsonNode order) {
        if (order.get("is_test").asBoolean()) {
            return;
        }
        String day = order.get("changed_at").asText().substring(0, 10);
        String status = order.get("status").asText();
        for (JsonNode line : order.get("lines")) {
            String product = line.at("/product/id").asText();
            site.expected()
                    .add("product", product, status, day, line.get("quantity").asLong());
            if (status.equals("PLACED")) {
                site.expected()
                        .add("product", product, "cents", day, line.get("cents").asLong());
            }
        }
        order.get("campaign_ids").forEach(id -> site.expected().add("campaign", id.asText(), status, day, 1));
        if (order.has("coupon")) {
            site.expected().add("coupon", order.get("coupon").asText(), status, day, 1);
        }
        if (order.get("labels").has("channel")) {
            site.expected()
                    .add(
                            "channel",
                            order.at("/labels/channel").asText(),
                            order.has("card") ? "card" : "invoice",
                            day,
                            1);
        }
    }

    /** Each order twice, as a producer that retries might. */
    private void send(String form) {
        site.sendRecords(Stream.concat(
                        fixture.get("records").valueStream(),
                        fixture.get("records").valueStream())
                .map(sent -> {
                    var record = new ProducerRecord<>(
                            site.topic(), sent.at("/order/order_id").asText().getBytes(UTF_8), hex(sent.get(form)));
                    if (form.equals("value") && sent.has("header")) {
                        record.headers().add("__value_schema_id", hex(sent.get("header")));
                    }
                    return record;
                })
                .toList());
    }

    private static byte[] hex(JsonNode text) {
        return HexFormat.of().parseHex(text.asText());
    }

    @Test
    void framedOrdersCountThroughTheRegistryAndThenFromTheArchiveWithoutIt() throws IOException {
        String archive = directory.resolve("archive").toString();
        send("value");
        try (FakeRegistry registry = new FakeRegistry()) {
            fixture.get("registry").forEachEntry((path, entry) -> registry.entries.put(path, entry.toString()));
            site.set("--registry", "http://" + registry.address()).catchUp();
            site.call("archive", archive, "--until-caught-up").assertSuccess();
        }
        site.assertExact();
        assertThat(site.deadLetters()).isEmpty();

        site.set("--registry").set("--name", site.name() + "-again");
        site.call("rebuild", archive).assertSuccess();
        site.assertExact();
    }

    @Test
    void bareOrdersCountFromTheFileInASmallHeapAndThenFromTheArchivedSchema() throws IOException {
        String archive = directory.resolve("archive").toString();
        site.sendRecords(
                List.of(new ProducerRecord<>(site.topic(), HexFormat.of().parseHex("0affffffff07"))));
        send("bare");
        site.set("--wire", "protobuf-bare")
                .set("--schema", EXAMPLE.resolve("shop/order.proto").toString())
                .set("--message", "Order");

        site.spawn(List.of("-Xmx64m"), "run", "--until-caught-up").await().assertSuccess();
        site.assertExact();
        assertThat(site.deadLetters()).hasSize(1);

        site.set("--wire").set("--schema").set("--message").set("--config");
        site.call("verify").assertSuccess();
        site.call("archive", archive, "--until-caught-up").assertSuccess();
        try (Stream<Path> kept = Files.list(Path.of(archive, "schemas/protobuf"))) {
            site.set("--schema", kept.findAny().orElseThrow().toString());
        }
        site.set("--wire", "protobuf-bare")
                .set("--config", directory.resolve("tally.yaml").toString())
                .set("--name", site.name() + "-again");
        site.call("rebuild", archive).assertSuccess();
        site.assertExact();
    }
}
