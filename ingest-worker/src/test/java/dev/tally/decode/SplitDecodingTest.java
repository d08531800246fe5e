package dev.tally.decode;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SplitDecodingTest {
    private static final String VIEWS = "entity: page, event: {const: view}, ";

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            [mobile, desktop] | 'mobile'  | mobile
            [mobile, desktop] | 'desktop' | desktop
            [mobile, other]   | 'tv'      | other
            [true, false]     | false     | false
            [true, false]     | 'TRUE'    | true
            [true]            | false     | other
            [200, 404, 1.5]   | 404       | 404
            [200, 404, 1.5]   | '200'     | 200
            [200, 404, 1.5]   | 200.0     | 200
            [200, 404, 1.5]   | 1.50      | 1.5
            [é, z, 😀, ﬁ]     | '😀'      | 😀
            [é, z, 😀, ﬁ]     | 'z'       | z
            """)
    void aValueCountsUnderItsListedSpelling(String listed, String value, String expected) {
        assertThat(Decoding.of("{" + VIEWS + "split: {a: " + listed + "}}").json("{'page':1,'a':" + value + "}"))
                .isEqualTo("entity 1 view 1 a=" + expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"null", "''", "1.25", "true", "'\\ud83d'"})
    void anOddSplitValueOrVisitorKeepsTheCount(String odd) {
        Decoding decoding = Decoding.of("{" + VIEWS + "split: {a: [x], c.d: [x]}, visitor: who, uniques: true}");
        assertThat(decoding.json("{'page':1,'a':%s,'c':%s,'who':%s}".formatted(odd, odd, odd)))
                .isEqualTo("entity 1 view 1 a=other d=other");
    }

    @Test
    void aBinaryKeyKeepsTheCount() {
        Decoding decoding = Decoding.of(
                "{" + VIEWS + "split: {a: {path: $key, values: [x]}}, visitor: [$key, who], uniques: true}");
        decoding.key = new byte[] {0, 0, 0, 7};
        assertThat(decoding.json("{'page':1,'who':'ann'}")).isEqualTo("entity 1 view 1 a=other [ann in entity view]");
    }

    @Test
    void aLongVisitorIsKnownByItsBeginning() {
        Decoding decoding = Decoding.of("{" + VIEWS + "split: {who: [x]}, visitor: who, uniques: true}");
        assertThat(decoding.json("{'page':1,'who':'" + "v".repeat(100_000) + "'}"))
                .isEqualTo("entity 1 view 1 who=other [" + "v".repeat(2_048) + " in entity view]");
    }

    @Test
    void aBrokenEntityIsRejectedEvenIfASplitReadsItToo() {
        assertThat(Decoding.of("{" + VIEWS + "split: {page: [x]}}").json("{'page':'\\ud83d'}"))
                .contains("half of a surrogate pair");
    }

    @Test
    void fieldsAreSortedAndTakeOtherPaths() {
        Decoding decoding =
                Decoding.of("{split: {geo.country: [DE], device: [mobile], app: {path: [x, y], values: [web]}}}");
        assertThat(decoding.json(
                        "{'entity':1,'event':'view','geo':{'country':'DE'},'props':{'device':'mobile'},'y':'web'}"))
                .isEqualTo("entity 1 view 1 app=web country=DE device=mobile");
    }

    @Test
    void eachItemOfAListHasItsOwnSplitsAndVisitor() {
        Decoding decoding = Decoding.of("""
                {entity: "hits[].id", event: type, split: {"hits[].paid": [true]},
                 visitor: "hits[].who", uniques: true, uniques-by: day}""");
        assertThat(decoding.json("{'type':'view','hits':[{'id':1},{'id':[2,3],'paid':true,'who':7},{'id':4}]}"))
                .isEqualTo("entity 1 view 1 paid=other; entity 2 view 1 paid=true [7 by day in entity view]; "
                        + "entity 3 view 1 paid=true [7 by day in entity view]; entity 4 view 1 paid=other");
    }

    @Test
    void onlyTheNamedEventsAndCountersHaveVisitors() {
        Decoding decoding = Decoding.of("{uniques: [view], counters: [{kind: a, uniques: false}, {kind: b}]}");
        assertThat(decoding.json("{'entity':1,'event':'view','visitor':'ann'}"))
                .isEqualTo("a 1 view 1; b 1 view 1 [ann in b view]");
        assertThat(decoding.json("{'entity':1,'event':'call','visitor':'ann'}")).isEqualTo("a 1 call 1; b 1 call 1");
        assertThat(decoding.json("{'entity':1,'event':'view'}")).isEqualTo("a 1 view 1; b 1 view 1");
    }
}
