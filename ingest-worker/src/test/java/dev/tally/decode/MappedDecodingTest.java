package dev.tally.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MappedDecodingTest {
    @Test
    void pathsThroughOneListGoItemByItem() {
        Decoding batch = Decoding.of("{entity: 'events[].hits[].id', event: 'events[].type', count: n}");

        assertThat(batch.json("""
                {'events': [{'hits': [{'id': 1}, {'id': 2}], 'type': 'a'}, {'type': 'b', 'hits': [{'id': 3}]}], 'n': 5}""")).isEqualTo("entity 1 a 5; entity 2 a 5; entity 3 b 5");
    }

    @Test
    void listsThatMultiplyAreRefusedQuickly() {
        String many = "[" + "1,".repeat(20_000) + "1]";

        assertThat(Decoding.of("event: 'events[]'").json("{'entity': " + many + ", 'events': " + many + "}"))
                .startsWith("over-limit");
    }

    @Test
    void anItemDoesNotInheritFromTheOneBefore() {
        Decoding batch = Decoding.of("{entity: '[].id', event: '[].type'}");

        assertThat(batch.json("[{'id': 1, 'type': 'a'}, {'id': 2}]")).startsWith("missing-field: no event at [].type");
    }

    @Test
    void aCounterWithoutItsEntityIsPassedOverOnlyIfAnotherHasOne() {
        Decoding page = Decoding.of("""
                event: {const: seen}
                counters: [{kind: listing, entity: 'r[].id'}, {kind: agency, entity: 'r[].agency'}]""");

        assertThat(page.json("{'r': [{'id': 1}, {'id': 2, 'agency': 'a'}]}"))
                .isEqualTo("listing 1 seen 1; listing 2 seen 1; agency a seen 1");
        assertThat(page.json("{'r': [{'id': 1}, {'ad': true}]}")).startsWith("missing-field: no entity at r[].id");
        assertThat(page.json("{'results': []}")).startsWith("missing-field");
        assertThat(page.json("{'r': 'none'}")).startsWith("bad-value");
        assertThat(page.json("{'r': []}")).isEmpty();
    }

    @Test
    void fieldsNamedCountAndIdMeanNothingInASitesOwnShape() {
        assertThat(Decoding.of("{entity: page}").json("{'page': 'p', 'event': 'v', 'count': 25, 'id': 1}"))
                .isEqualTo("entity p v 1");
    }

    @Test
    void aNamedTimeOrCountMustBeThere() {
        assertThat(Decoding.of("{time: ts}").json("{'entity': 1, 'event': 'v'}"))
                .startsWith("missing-field: no time at ts");
        assertThat(Decoding.of("{count: n}").json("{'entity': 1, 'event': 'v'}"))
                .startsWith("missing-field: no count at n");
    }

    @Test
    void valuesComeFromTheKeyAndHeadersToo() {
        Decoding keyed = Decoding.of("{entity: $key, event: [$header.type, {const: other}], id: $header.id}");
        keyed.key = "é1".getBytes(UTF_8);
        assertThat(keyed.json("{}")).isEqualTo("entity é1 other 1");

        keyed.headers.put("type", "view".getBytes(UTF_8));
        keyed.headers.put("id", "x".getBytes(UTF_8));
        assertThat(keyed.json("{}")).isEqualTo("entity é1 view 1; id x");

        keyed.key = new byte[] {0, 0, 0, 7};
        assertThat(keyed.json("{}")).contains("key is binary");
        keyed.key = new byte[] {(byte) 0xE9};
        assertThat(keyed.json("{}")).contains("is not UTF-8");
    }

    @Test
    void aFieldWithADotInItsNameIsQuoted() {
        assertThat(Decoding.of("{entity: 'a[\"b.c\"].d'}").json("{'a': {'b.c': {'d': 1}}, 'event': 'v'}"))
                .isEqualTo("entity 1 v 1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {x: false}              | false       | true
            {x: false}              | 'FALSE'     | true
            {x: false}              | true        | false
            {x: false}              | null        | false
            {x: {not: true}}        | null        | true
            {x: {not: [a, b]}}      | 'b'         | false
            {x: [a, b, c]}          | 'c'         | true
            {x: [a, b, c]}          | 'C'         | false
            {x: 1}                  | '1'         | true
            {x: '1'}                | 1           | true
            {x: '01'}               | 1           | false
            {x: 1.5}                | 1.50        | true
            {x: {present: true}}    | {}          | true
            {x: {present: true}}    | ''          | false
            {x: {present: false}}   | null        | true
            {'x[]': a}              | ['b', 'a', 'a'] | true
            {'x[]': {not: a}}       | ['b', 'a']  | false
            {x: a, event: other}    | 'a'         | false
            """)
    void aFilteredRecordCountsNothingAndIsNoError(String where, String value, boolean counts) {
        assertThat(Decoding.of("where: " + where).json("{'entity': 1, 'event': 'v', 'x': " + value + "}"))
                .isEqualTo(counts ? "entity 1 v 1" : "");
    }

    @Test
    void aFilterInTheCountersListPicksItems() {
        Decoding organic = Decoding.of("{entity: 'r[].id', where: {'r[].ad': {not: true}}}");

        assertThat(organic.json("{'event': 'v', 'r': [{'ad': true}, {'id': 2}]}"))
                .isEqualTo("entity 2 v 1");
    }

    @Test
    void anEventThatIsNotAllowedIsRejected() {
        Decoding strict = Decoding.of("allowed-events: [view, call]");

        assertThat(strict.json("{'entity': 1, 'event': 'call'}")).isEqualTo("entity 1 call 1");
        assertThat(strict.json("{'entity': 1, 'event': 'junk'}")).contains("bad-value", "allowed-events");
    }

    @Test
    void aTopicWithoutRulesHoldsTallysOwnEvent() {
        Decoding two = Decoding.of("{entity: page}");
        String record = "{'page': 'p', 'entity': 'e', 'event': 'v'}";
        assertThat(two.json(record)).isEqualTo("entity p v 1");

        two.topic = "other";
        assertThat(two.json(record)).isEqualTo("entity e v 1");
    }
}
