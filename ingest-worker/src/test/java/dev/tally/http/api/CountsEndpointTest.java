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
import dev.tally.http.server.Parameters;
import dev.tally.http.server.Routes;
import dev.tally.query.MemorySource;
import dev.tally.query.counts.IncompleteRange;
import dev.tally.query.question.Granularity;
import dev.tally.store.format.Coverage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CountsEndpointTest {
    private static final String DAYS = "&from=2027-01-02&to=2027-01-04";

    private final MemorySource source = new MemorySource("UTC", Resolution.DAY)
            .add("123", "view", "2026-12-31", 5)
            .add("123", "view", "2027-01-02", 2)
            .add("123", "view", "2027-01-04", 3)
            .add("123", "view", "2027-01-04", 4)
            .add("456", "view", "2027-01-03", 1)
            .add("a b&é😀", new Series("agency", "call"), NOW, Long.MAX_VALUE)
            .add("a b&é😀", new Series("agency", "call"), NOW, Long.MAX_VALUE);
    private final Coverage whole = source.coverage;
    private final Routes routes = QueryApi.routes(source, Clock.fixed(NOW, ZoneOffset.UTC));
    private final HttpService service = HttpService.start(new HttpSettings("127.0.0.1", 0, null), routes);
    private final Client client = new Client(service.port());

    @BeforeEach
    void mendTheSource() {
        source.coverage = whole;
        source.beforeRead = () -> {};
    }

    @AfterAll
    void stop() {
        service.close();
    }

    private Client.Got get(String query) {
        return OpenApi.checkCounts(client.get("/v1/counts?" + query));
    }

    private Client.Got post(String body) {
        return OpenApi.checkCounts(client.post("/v1/counts", body));
    }

    private static String ids(int count) {
        return IntStream.range(0, count).boxed().toList().toString();
    }

    @Test
    void givesZeroFilledSeriesAndFreshness() {
        assertThat(get("entity=123" + DAYS).at(""))
                .isEqualTo("{'zone':'UTC','step':'day','asOf':'2027-01-04T09:59:58Z','ageSeconds':2,'complete':true,"
                        + "'incomplete':[],'from':'2027-01-02','to':'2027-01-04',"
                        + "'periods':['2027-01-02','2027-01-03','2027-01-04'],'incompletePeriods':[],'detail':'series',"
                        + "'entities':[{'entity':'123','counters':"
                        + "[{'kind':'entity','event':'view','total':9,'series':[2,0,7]}]}]}");
    }

    @Test
    void listsANamedEventThatHasNoCounts() {
        assertThat(get("entity=unseen&event=view" + DAYS).at("/entities/0/counters/0/series"))
                .isEqualTo("[0,0,0]");
    }

    @Test
    void coversThirtyDaysByDefault() {
        assertThat(get("entity=123&from=&to=").at("/from")).isEqualTo("'2026-12-06'");
    }

    @Test
    void keepsOddIdsAndSumsPast64Bits() {
        assertThat(get("entity=a+b%26%C3%A9%F0%9F%98%80&last=2d").at("/entities/0"))
                .isEqualTo("{'entity':'a b&é😀','counters':[{'kind':'agency','event':'call',"
                        + "'total':18446744073709551614,'series':[0,18446744073709551614]}]}");
    }

    @Test
    void sumsEachEntityOnceWhetherNumberOrText() {
        Client.Got got = post("{'entities':[456,123,'123'],'last':'3d','kind':null}");

        assertThat(got.json().findValuesAsText("entity")).containsExactly("456", "123");
        assertThat(got.at("/sum/counters/0/series")).isEqualTo("[2,1,7]");
    }

    @Test
    void comparesWithThePreviousPeriodAlsoInsideOneWeek() {
        Client.Got got = get("entity=123&step=week&compare=true" + DAYS);

        assertThat(got.at("/periods") + got.at("/previous/periods")).isEqualTo("['2026-W53','2027-W01']['2026-W53']");
        assertThat(got.at("/entities/0/counters/0")).endsWith("'series':[2,7],'previous':{'total':5,'series':[5]}}");
    }

    @Test
    void totalsAllEntitiesOfAKind() {
        assertThat(get("all=true&kind=entity&event=view" + DAYS).at("/sum/counters/0/series"))
                .isEqualTo("[2,1,7]");
    }

    @Test
    void twentyThousandEntitiesGetTotalsAndADailySum() {
        Client.Got got = post("{'entities':" + ids(20_000) + ",'last':'1y'}");

        assertThat(got.at("/detail")).isEqualTo("'totals'");
        assertThat(got.at("/entities/123/counters")).isEqualTo("[{'kind':'entity','event':'view','total':14}]");
        assertThat(got.json().at("/sum/counters/0/series")).hasSize(365);
        assertThat(got.at("/sum/counters/0/total")).isEqualTo("15");
    }

    @Test
    void junkEventNamesCannotBuryRealOnes() {
        IntStream.range(0, 20_000).forEach(i -> source.add("flooded", "junk" + i, "2020-01-01", 1));
        source.add("flooded", "view", "2020-01-01", 2);

        for (String whose : List.of("entity=flooded", "all=true")) {
            Client.Got got = get(whose + "&from=2020-01-01&to=2020-12-31");
            assertThat(got.json().findValuesAsText("event")).hasSize(100).contains("view");
            assertThat(got.json().findValue("omittedCounters").asInt()).isEqualTo(19_901);
        }
        assertThat(get("entity=flooded&event=junk9999&to=2020-01-01").at("/entities/0/counters/0/total"))
                .isEqualTo("1");
    }

    @Test
    void countersPastThoseThatAreHeldAreSummedExactly() {
        for (String entity : List.of("a", "b", "c")) {
            IntStream.range(0, 3_000).forEach(i -> source.add(entity, entity + i, "2019-01-02", 1));
            source.add(entity, "late", "2019-01-01", -7).add(entity, "late", "2019-01-02", Long.MAX_VALUE);
        }
        source.add("b", "late", "2019-01-02", Long.MAX_VALUE);

        Client.Got got = post("{'entities':['a','b','c'],'from':'2019-01-02','to':'2019-01-02','compare':true}");
        assertThat(got.at("/entities/1/counters/99"))
                .isEqualTo("{'kind':'entity','event':'late','total':18446744073709551614,"
                        + "'series':[18446744073709551614],'previous':{'total':-7,'series':[-7]}}");
        assertThat(got.at("/sum/counters/99"))
                .isEqualTo("{'kind':'entity','event':'late','total':36893488147419103228,"
                        + "'series':[36893488147419103228],'previous':{'total':-21,'series':[-21]}}");
        assertThat(got.at("/sum/counters/0/event"))
                .as("of equals, the first by name")
                .isEqualTo("'a0'");
        assertThat(got.json().findValuesAsText("omittedCounters")).containsExactly("2901", "2901", "2901", "8901");
    }

    @Test
    void marksPeriodsThatMayFallShort() {
        source.coverage =
                new Coverage(NOW, List.of(new Coverage.Hole(null, Instant.parse("2027-01-02T08:00:00Z"))), null, 0);
        Client.Got late = get("entity=123" + DAYS);
        assertThat(late.at("/complete") + late.at("/incompletePeriods")).isEqualTo("false['2027-01-02']");

        source.coverage = new Coverage(null, List.of(), null, 1);
        assertThat(get("entity=123" + DAYS).status()).isEqualTo(503);
        Client.Got recounting = get("entity=123&partial=true" + DAYS);
        assertThat(recounting.json().findValuesAsText("reason")).containsExactly("catching-up", "overflow");
        assertThat(recounting.at("/incompletePeriods")).isEqualTo(recounting.at("/periods"));
    }

    @Test
    void anUnreadableStoreIsNeverZeros() {
        source.beforeRead = () -> {
            throw new UnavailableException("Redis at somewhere is loading");
        };

        assertThat(get("entity=123")).isEqualTo(new Client.Got(503, "{\"error\":\"Redis at somewhere is loading\"}\n"));
        assertThat(client.get("/health/ready").status()).isEqualTo(503);
        assertThat(client.get("/health/live").status()).isEqualTo(200);
    }

    @ParameterizedTest
    @CsvSource({
        "step=day, entity",
        "entity=, entity",
        "entity=1&all=true, entity",
        "entity=1&form=2027-01-01, form",
        "entity=1&from=01/02/2027, from",
        "entity=1&to=2027-02-30, to",
        "entity=1&to=%2B999999999-01-01, to",
        "entity=1&from=2027-01-02&to=2027-01-01, from",
        "entity=1&from=1000-01-01&to=9999-12-31, from",
        "entity=1&to=1000-01-01&compare=true, compare",
        "entity=1&last=99999y, last",
        "entity=1&last=0d, last",
        "entity=1&last=7d&to=2027-01-01, last",
        "entity=1&step=hour, step",
        "entity=1&step=day&step=week, step",
        "entity=1&event=a%09b, event",
        "entity=1&compare=maybe, compare",
        "entity=1&detail=all, detail",
        "entity=%FF,"
    })
    void aWrongParameterIsNamedBeforeAnyRead(String query, String parameter) {
        assertRefusedUnread(() -> get(query), parameter);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "{'entities':[1.5]} | entities",
                "{'entities':[[1]]} | entities",
                "{'entities':['\\ud800']} | entity",
                "{'entities':[1 |",
                "{'entities':[1]}{} |",
                "[1] |",
                "`` |"
            })
    void aWrongBodyIsRefused(String body, String parameter) {
        assertRefusedUnread(() -> post(body), parameter);
    }

    @Test
    void aQuestionPastALimitIsRefusedBeforeAnyRead() {
        assertRefusedUnread(() -> post("{'entities':" + ids(20_001) + "}"), "entities");
        assertRefusedUnread(() -> post("{'entities':" + ids(600) + ",'last':'1y','detail':'series'}"), "detail");
        assertRefusedUnread(() -> post("{'entities':" + ids(20_000) + ",'events':" + ids(21) + "}"), "event");
    }

    private void assertRefusedUnread(Supplier<Client.Got> call, String parameter) {
        source.beforeRead = () -> {
            throw new UnavailableException("read");
        };
        Client.Got got = call.get();
        assertThat(got.status()).as(got.body()).isEqualTo(400);
        assertThat(got.json().path("parameter").textValue()).isEqualTo(parameter);
    }

    @Test
    void theDescriptionAndThePageNameEveryRouteParameterAndLimit() throws IOException {
        JsonNode paths = OpenApi.DOCUMENT.get("paths");
        assertThat(paths.fieldNames())
                .toIterable()
                .filteredOn(path -> paths.get(path).findValue("tags") == null)
                .containsExactlyInAnyOrderElementsOf(routes.byPath().keySet());
        JsonNode parameters = paths.at("/~1v1~1counts/get/parameters");
        assertThat(parameters).hasSameSizeAs(CountsEndpoint.PARAMETERS.keySet());
        parameters.forEach(described -> assertThat(CountsEndpoint.PARAMETERS)
                .containsEntry(
                        described.get("name").asText(),
                        described.at("/schema/maxItems").asInt(1)));
        paths.at("/~1v1~1counts/post/requestBody/content/application~1json/schema/properties")
                .fieldNames()
                .forEachRemaining(
                        name -> assertThat(post("{'" + name + "':'x'}").body()).doesNotContain("not a parameter"));

        String description = client.get("/openapi.yaml").body();
        String page = Files.readString(Path.of("../docs/reference/query-api.md"));
        for (String text : List.of(description, page)) {
            assertThat(text)
                    .contains(Arrays.stream(Granularity.values())
                            .map(Granularity::label)
                            .toList())
                    .contains(Arrays.stream(IncompleteRange.Reason.values())
                            .map(IncompleteRange.Reason::label)
                            .toList());
        }
        IntStream.of(
                        CountsEndpoint.MAX_PERIODS,
                        CountsEndpoint.MAX_ENTITY_PERIODS,
                        Parameters.MAX_BODY_BYTES,
                        HttpService.MAX_HEADER_BYTES)
                .forEach(limit -> assertThat(description).containsPattern("\\b" + limit + "\\b"));
        IntStream.of(
                        CountsEndpoint.MAX_ENTITIES,
                        CountsEndpoint.MAX_PERIODS,
                        CountsEndpoint.MAX_ENTITY_PERIODS,
                        CountsEndpoint.MAX_COUNTERS,
                        CountsEndpoint.MAX_POINTS)
                .forEach(limit -> assertThat(page).contains(String.format(Locale.ROOT, "| %,d |", limit)));
    }
}
