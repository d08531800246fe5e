package dev.tally.http.api;

import static dev.tally.query.MemorySource.NOW;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tally.event.Resolution;
import dev.tally.event.Series;
import dev.tally.fault.UnavailableException;
import dev.tally.http.Client;
import dev.tally.http.OpenApi;
import dev.tally.http.server.HttpService;
import dev.tally.http.server.HttpSettings;
import dev.tally.query.MemorySource;
import dev.tally.store.format.Coverage;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Results are kept, so each test asks questions of its own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TopEndpointTest {
    private final MemorySource source = new MemorySource("UTC", Resolution.DAY)
            .add("old", "view", "2026-01-01", 99)
            .add("b", "view", "2027-01-03", 2)
            .add("b", "view", "2027-01-04", 3)
            .add("a", "view", "2027-01-04", 5)
            .add("a", "call", "2027-01-04", 1)
            .add("a", new Series("agency", "view"), NOW, 5)
            .add("undone", "view", "2027-01-03", 8)
            .add("undone", "view", "2027-01-04", -8)
            .add("below", "view", "2027-01-04", -1);

    @AutoClose
    private final HttpService service = HttpService.start(
            new HttpSettings("127.0.0.1", 0, null, Duration.ZERO),
            QueryApi.routes(source, Clock.fixed(NOW, ZoneOffset.UTC)));

    private final Coverage whole = source.coverage;

    @BeforeEach
    void mendTheSource() {
        source.coverage = whole;
        source.beforeRead = () -> {};
    }

    private Client.Got get(String query) {
        return OpenApi.checkTop(new Client(service.port()).get("/v1/top?" + query));
    }

    private List<String> rows(String query) {
        return get(query)
                .json()
                .required("entities")
                .valueStream()
                .map(row -> row.get("kind").asText() + " " + row.get("entity").asText() + " " + row.get("count"))
                .toList();
    }

    @Test
    void givesTheLeadersOfThirtyDaysWithTheirTime() {
        assertThat(get("event=call&from=&to=&limit=").at(""))
                .isEqualTo("{'zone':'UTC','from':'2026-12-06','to':'2027-01-04',"
                        + "'defaultRange':'neither from nor last was given, so this covers 30 days: last=all covers all history',"
                        + "'asOf':'2027-01-04T09:59:58Z',"
                        + "'ageSeconds':2,'complete':true,'incomplete':[],'scannedAt':'2027-01-04T10:00:00Z',"
                        + "'scanAgeSeconds':0,'entities':[{'kind':'entity','entity':'a','count':1}]}");
    }

    @Test
    void tiesGoByIdAndKindAndZerosAreLeftOut() {
        assertThat(rows("event=view")).containsExactly("agency a 5", "entity a 5", "entity b 5", "entity below -1");
        assertThat(rows("event=view&limit=2")).containsExactly("agency a 5", "entity a 5");
        assertThat(rows("event=view&from=2027-01-03&to=2027-01-03")).containsExactly("entity undone 8", "entity b 2");
    }

    @Test
    void severalEventsOrNoneAreSummed() {
        assertThat(rows("kind=entity&last=2y&limit=2")).containsExactly("entity old 99", "entity a 6");
        assertThat(rows("event=view&event=call&limit=1")).containsExactly("entity a 6");
        assertThat(rows("event=&limit=1")).as("a form's blank field").containsExactly("entity a 6");
        assertThat(rows("event=unseen")).isEmpty();
    }

    @Test
    void trendingRanksByTheRiseAndShowsWhatCameBefore() {
        JsonNode answer = get("event=view&kind=entity&last=1d&trending=true").json();

        assertThat(answer.get("previous").toString()).isEqualTo("{\"from\":\"2027-01-03\",\"to\":\"2027-01-03\"}");
        assertThat(answer.get("entities")
                        .valueStream()
                        .map(row -> row.get("entity").asText() + " " + row.get("count") + " " + row.get("previous")))
                .containsExactly("a 5 0", "b 3 2", "below -1 0", "undone -8 8");
        assertThat(get("last=all&trending=true").json().get("parameter").asText())
                .isEqualTo("trending");
    }

    @Test
    void ranksSumsPast64Bits() {
        for (String id : List.of("huge", "huge", "huge", "large", "large", "just")) {
            source.add(id, "big", "2020-01-04", Long.MAX_VALUE);
        }
        source.add("deep", "big", "2020-01-04", Long.MIN_VALUE).add("deep", "big", "2020-01-03", Long.MIN_VALUE);

        assertThat(rows("event=big&from=2020-01-01"))
                .containsExactly(
                        "entity huge 27670116110564327421",
                        "entity large 18446744073709551614",
                        "entity just 9223372036854775807",
                        "entity deep -18446744073709551616");
    }

    @Test
    void marksAListThatMayFallShort() {
        source.coverage = new Coverage(null, List.of(), null, 0);

        assertThat(get("last=3d").status()).isEqualTo(503);
        JsonNode answer = get("last=3d&partial=true").json();

        assertThat(answer.get("complete").asBoolean()).isFalse();
        assertThat(answer.at("/incomplete/0/reason").asText()).isEqualTo("catching-up");
    }

    @Test
    void tellsOfProgressWhileTheScanTakesTooLong() {
        Semaphore gate = new Semaphore(0);
        source.beforeRead = gate::acquireUninterruptibly;

        Client.Got early = get("event=view&event=slow&wait=0");
        source.beforeRead = () -> {};
        gate.release();

        assertThat(early.status()).isEqualTo(202);
        assertThat(early.at(""))
                .isEqualTo("{'zone':'UTC','from':'2026-12-06','to':'2027-01-04',"
                        + "'defaultRange':'neither from nor last was given, so this covers 30 days: last=all covers all history',"
                        + "'progressPercent':0}");
        assertThat(rows("event=slow&event=view")).hasSize(4);
    }

    @Test
    void givesNoListIfTheStoreCannotBeRead() {
        source.beforeRead = () -> {
            throw new UnavailableException("Shard 3 is missing");
        };

        assertThat(get("last=4d")).isEqualTo(new Client.Got(503, "{\"error\":\"Shard 3 is missing\"}\n"));
    }

    @Test
    void namesAWrongParameter() {
        for (String wrong : List.of(
                "limit=0",
                "limit=10001",
                "limit=-1",
                "limit=ten",
                "limit=99999999999",
                "wait=31",
                "from=yesterday",
                "last=1x",
                "where=device=mobile",
                "step=day")) {
            Client.Got got = get(wrong);
            assertThat(got.status()).as(wrong).isEqualTo(400);
            assertThat(wrong).startsWith(got.json().get("parameter").asText() + "=");
        }
    }

    @Test
    void theDescriptionNamesEveryParameter() {
        assertThat(OpenApi.DOCUMENT.at("/paths/~1v1~1top/get/parameters").findValuesAsText("name"))
                .containsExactlyInAnyOrderElementsOf(TopEndpoint.PARAMETERS.keySet());
    }
}
