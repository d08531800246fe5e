package dev.tally.publish;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class ExamplesTest {
    private static final Path EXAMPLES = Path.of("../examples/mappings");

    private static List<String> preview(String config, String topic, String events) {
        return Previews.lines("--config", EXAMPLES.resolve(config), "--topic", topic, EXAMPLES.resolve(events));
    }

    @Test
    void orders() {
        assertThat(preview("orders.yaml", "orders", "orders.csv"))
                .containsExactly(
                        "product A-100 sold 2024-03-02 2",
                        "product A-100 sold 2024-03-02 1",
                        "line 4 filtered",
                        "product B-200 sold 2024-03-03 3");
    }

    @Test
    void listings() {
        assertThat(preview("listings.yaml", "searches", "listings-searches.jsonl"))
                .containsExactly(
                        "listing 123 impression 2024-03-02 1",
                        "listing 456 impression 2024-03-02 1",
                        "category flats search 2024-03-02 1",
                        "category castles search 2024-03-02 1",
                        "line 3 filtered");
        assertThat(preview("listings.yaml", "clicks", "listings-clicks.jsonl"))
                .containsExactly(
                        "listing 123 view 2024-03-02 1",
                        "agency a7 view 2024-03-02 1",
                        "line 2 duplicate",
                        "listing 456 phone 2024-03-02 1");
    }

    @Test
    void segment() {
        assertThat(preview("segment.yaml", "segment", "segment.jsonl"))
                .containsExactly(
                        "line 1 filtered",
                        "product p1 Product Listed 2024-03-01 1",
                        "product p2 Product Listed 2024-03-01 1",
                        "product p1 Product Viewed 2024-03-01 1",
                        "product p1 Units Sold 2024-03-02 3",
                        "product p2 Units Sold 2024-03-02 1");
    }

    @Test
    void snowplow() {
        assertThat(preview("snowplow.yaml", "enriched", "snowplow.jsonl"))
                .containsExactly(
                        "page /flats/123 page_view 2024-03-01 1",
                        "listing 123 page_view 2024-03-01 1",
                        "listing 123 phone 2024-03-02 1",
                        "line 3 filtered",
                        "line 4 filtered");
    }

    @Test
    void splits() {
        assertThat(Previews.call("--config", EXAMPLES.resolve("splits.yaml"), EXAMPLES.resolve("splits.jsonl"))
                        .assertSuccess()
                        .rows())
                .map(row -> row.get("split").asText())
                .containsExactly("country=NO device=mobile", "country=DE device=other", "country=other device=other");
    }

    @Test
    void aFileNeedsOneTopicsRules() {
        Previews.call("--config", EXAMPLES.resolve("listings.yaml"), EXAMPLES.resolve("listings-clicks.jsonl"))
                .assertFailure(2, "searches, clicks", "--topic");
    }
}
