package dev.tally.publish;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Result;
import dev.tally.it.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExportRoundTripIT {
    private static final String MAPPING = """
            topics:
              "*":
                split: {device: [mobile, desktop]}
                counters:
                  - {kind: listing, where: {kind: listing}}
                  - {kind: agency, where: {kind: agency}}
            """;
    private static final List<String> ROWS = List.of(
            row("listing", "7", "view", "mobile", 2),
            row("listing", "7", "view", "other", 3),
            row("agency", "7", "view", "desktop", -4),
            row("listing", "=1+1", "@call", "mobile", 5),
            row("listing", "'=1+1", "view", "mobile", 6),
            row("listing", "'plain", "view", "mobile", 7),
            row("listing", "-12", "view", "mobile", 8),
            row("listing", " a,\\\"é\\\" ", "view", "mobile", 9));

    @TempDir
    private Path directory;

    private static String row(String kind, String entity, String event, String device, long count) {
        return "{\"kind\":\"%s\",\"entity\":\"%s\",\"event\":\"%s\",\"device\":\"%s\",\"period\":\"2025-03-01T10:00Z\",\"count\":%d}"
                .formatted(kind, entity, event, device, count);
    }

    private String file(String name, String content) throws IOException {
        return Files.writeString(directory.resolve(name), content).toString();
    }

    private Site count(String rows) throws IOException {
        Site site = new Site()
                .createTopic(1)
                .set("--shards", "2")
                .set("--resolution", "hour")
                .set("--config", file("tally.yaml", MAPPING));
        site.call("publish", file("rows", rows)).assertSuccess();
        site.call("run", "--until-caught-up").assertSuccess();
        return site;
    }

    private static String export(Site site, String format) {
        return site.call("export", "--by", "device", "--step", "hour", "--format", format)
                .assertSuccess()
                .out();
    }

    @Test
    void publishTakesBothFormatsWithKindsSplitsAndGuardedText() throws IOException {
        try (Site first = count(String.join("\n", ROWS));
                Site second = count(export(first, "csv"))) {
            assertThat(export(first, "jsonl").lines()).containsExactlyInAnyOrderElementsOf(ROWS);
            assertThat(export(second, "jsonl").lines()).containsExactlyInAnyOrderElementsOf(ROWS);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            listing,7,view,other,2025-03-01,1      | {kind: listing, where: {kind: listing}}
            entity,7,view,mobile,2025-03-01,1      | device=mobile
            entity,7,view,other,2025-03,1          | --step day
            entity,7,view,other,2025-W09,1         | --step day
            entity,7,view,other,2025,1             | --step day
            entity,7,view,other,2025-03-01/2025-03-03,1 | --step day
            entity,,view,other,2025-03-01,1        | has no entity
            entity,7.0,view,other,2025-03-01,1     | --format jsonl
            entity,a\\u001b,view,other,2025-03-01,1 | --format jsonl
            """)
    void whatCannotBeRestoredIsRefused(String row, String advice) throws IOException {
        try (Site site = new Site()) {
            Result result = site.call("publish", file("rows.csv", "Kind,Entity,Event,device,Period,Count\n" + row));
            result.assertFailure(1, "nothing was sent");
            assertThat(result.err()).contains(advice);
        }
    }
}
