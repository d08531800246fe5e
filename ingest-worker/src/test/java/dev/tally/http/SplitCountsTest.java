package dev.tally.http;

import static dev.tally.query.MemorySource.NOW;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.tally.event.Resolution;
import dev.tally.event.Series;
import dev.tally.http.api.QueryApi;
import dev.tally.http.server.HttpService;
import dev.tally.http.server.HttpSettings;
import dev.tally.mapping.Mapping;
import dev.tally.mapping.RulesReader;
import dev.tally.mapping.WireFormat;
import dev.tally.query.MemorySource;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SplitCountsTest {
    private static final int SHOPS = 200;

    private final MemorySource source = new MemorySource("UTC", Resolution.DAY)
            .add("1", Series.parse("page\tview"), NOW, 1)
            .add("1", Series.parse("page\tview\tcountry=DE\tdevice=mobile"), NOW, 2)
            .add("1", Series.parse("page\tview\tcountry=NO\tdevice=mobile"), NOW, 4)
            .add("1", Series.parse("page\tview\tcountry=other\tdevice=desktop"), NOW, 8)
            .add("2", Series.parse("page\tview\tcountry=NO\tdevice=other"), NOW, 16)
            .add("4", Series.parse("page\tcall"), NOW.minus(Duration.ofDays(103)), 1)
            .add("4", Series.parse("page\tcall\tdevice=other"), NOW.minus(Duration.ofDays(102)), 2)
            .add("4", Series.parse("page\tcall\tcountry=NO"), NOW.minus(Duration.ofDays(101)), 4)
            .add("4", Series.parse("page\tcall"), NOW.minus(Duration.ofDays(100)), 0)
            .add("4", Series.parse("page\tcall\tcountry=DE\tdevice=mobile"), NOW.minus(Duration.ofDays(100)), 8);
    private final HttpService service = HttpService.start(
            new HttpSettings("127.0.0.1", 0, null, Duration.ZERO),
            QueryApi.routes(source, Clock.fixed(NOW, ZoneOffset.UTC)));
    private final Client client = new Client(service.port());

    @BeforeAll
    void split() throws IOException {
        String topics = "{a: {kind: page, split: {device: [mobile, desktop], country: [DE, 'NO']}},"
                + " b: {kind: item, split: {shop: " + numbers(SHOPS) + "}}}";
        var rules = RulesReader.read(new YAMLMapper().readTree(topics), "topics", Assertions::fail);
        source.mappings = List.of(new Mapping(rules, WireFormat.AUTO, List.of(), false, 0));
        IntStream.range(0, SHOPS).forEach(shop -> source.add("3", Series.parse("item\tsale\tshop=" + shop), NOW, 1));
    }

    @AfterAll
    void stop() {
        service.close();
    }

    private static List<Integer> numbers(int count) {
        return IntStream.range(0, count).boxed().toList();
    }

    private Client.Got get(String query) {
        return OpenApi.checkCounts(client.get("/v1/counts?" + query));
    }

    private static String sums(Client.Got got) {
        return got.json()
                .at("/sum/counters")
                .valueStream()
                .map(counter -> counter.path("split")
                                .valueStream()
                                .map(value -> value.asText() + " ")
                                .collect(Collectors.joining())
                        + counter.get("total"))
                .collect(Collectors.joining(", "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            by=&where=                                  | 31
            by=device                                   | desktop 8, mobile 6, other 17
            by=device&event=view&event=call             | desktop 8, mobile 6, other 17
            where=device=other                          | 17
            where=device=mobile&where=device=desktop    | 14
            where=device=mobile&where=country%3DNO      | 4
            where=device=mobile&by=device,country       | DE mobile 2, NO mobile 4
            """)
    void filtersAndGroups(String query, String expected) {
        assertThat(sums(get("all&kind=page&" + query))).isEqualTo(expected);
        assertThat(sums(get("entity=1&entity=2&sum&" + query))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            by=                                   | 15                | []                                       | 0
            where=device=mobile                   | 8                 | ['2026-09-23','2026-09-25']              | 1
            where=device=other                    | 7                 | ['2026-09-23','2026-09-25']              | 1
            by=device                             | mobile 8, other 7 | ['2026-09-23','2026-09-25']              | 1
            by=device&step=month                  | mobile 8, other 7 | ['2026-09']                              | 1
            where=country=DE                      | 8                 | ['2026-09-23','2026-09-24']              | 1
            where=device=mobile&where=country=DE  | 8                 | ['2026-09-23']                           | 2
            where=device=mobile&by=country        | DE 8              | ['2026-09-23','2026-09-25']              | 2
            where=device=mobile&event=view        | 0                 | []                                       | 0
            """)
    void marksJustThePeriodsWithCountsThatLackAField(String query, String sums, String periods, int fields) {
        for (String whose : List.of("all&", "entity=4&sum&")) {
            Client.Got got = get(whose + "from=2026-09-20&to=2026-09-30&" + query);
            assertThat(sums(got)).isEqualTo(sums);
            assertThat(got.json().get("incompletePeriods").toString()).isEqualTo(periods.replace('\'', '"'));
            assertThat(got.json().get("incomplete")).hasSize(fields);
            assertThat(got.json().get("complete").asBoolean()).isEqualTo(fields == 0);
        }
    }

    @Test
    void marksEachOfTwoComparedRangesByItsOwnCounts() {
        JsonNode answer = get("entity=4&by=country&from=2026-09-25&to=2026-09-26&compare&step=total")
                .json();
        assertThat(answer.get("incompletePeriods")).isEmpty();
        assertThat(answer.at("/previous/incompletePeriods")).hasSize(1);
    }

    @Test
    void aTopListNamesTheFieldThatCountsLack() {
        JsonNode top = OpenApi.checkTop(client.get("/v1/top?where=device=mobile&from=2026-09-24&to=2026-09-30"))
                .json();
        assertThat(top.at("/entities/0/count").asLong()).isEqualTo(8);
        assertThat(top.get("complete").asBoolean()).isFalse();
        assertThat(top.at("/incomplete/0").valueStream().map(JsonNode::asText))
                .containsExactly(
                        "not-split",
                        "2026-09-25T00:00:00Z",
                        "2026-09-25T23:59:59.999Z",
                        "counts of 2026-09-25, such as call of page, were made without the split field device,"
                                + " and are taken as other");
    }

    @Test
    void aBodyGivesConditionsAsTextOrAsAnObject() {
        for (String where : List.of("['country=NO','country=DE']", "{'country':['NO','DE']}")) {
            assertThat(sums(client.post("/v1/counts", "{'where':" + where + ",'entities':[1,2],'by':'device'}")))
                    .isEqualTo("mobile 6, other 16");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            by=devise                    | by    | did you mean device?
            by=shop&kind=page            | by    | no split field of page: take one of country, device
            by=shop&kind=entity          | by    | only these kinds have splits: item, page
            where=device                 | where | such as device=mobile
            where=land=DE                | where | names land
            where=device=Mobile          | where | did you mean mobile?
            where=device=tv              | where | take one of desktop, mobile, other
            where=device=mobile,desktop  | where | one value at a time
            by=shop,device&last=9000d    | by    | makes 603 groups, and 444 fit
            """)
    void refusesWhatWouldPassForZeroOrNotFit(String query, String parameter, String words) {
        Client.Got got = get("all&" + query);
        assertThat(got.status()).isEqualTo(400);
        assertThat(got.json().get("parameter").asText()).isEqualTo(parameter);
        assertThat(got.body()).contains(words);
    }

    @Test
    void groupsAreNotTrimmedAsJunkNamesAre() {
        assertThat(get("entity=3&by=shop").json().at("/entities/0/counters")).hasSize(SHOPS);
    }

    @Test
    void listsEachKindsFields() {
        assertThat(OpenApi.checkAnswer("~1v1~1splits/get", client.get("/v1/splits"))
                        .at("/kinds/1"))
                .isEqualTo("{'kind':'page','splits':{'country':['DE','NO','other'],"
                        + "'device':['desktop','mobile','other']}}");
    }
}
