package dev.tally.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.tally.decode.expression.Expressions;
import dev.tally.mapping.WireFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.message.BinaryMessageEncoder;
import org.apache.commons.codec.digest.DigestUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExpressionsTest {
    private static final String TYPED = """
            {"n": 7, "m": 10, "price": 19.99, "yes": true, "cell": "7|8||9", "empty": "", "nil": null,
             "url": "https://u@WWW.Shop.co.uk:8080//a/./b/../caf%C3%A9;s=1/?q=a+b%26c&bad=%zz#top",
             "doc": "{\\"a\\": [{\\"id\\": 5}]}", "geo": {"long": 10, "lat": 59},
             "params": [{"key": "a", "value": {"string_value": null, "int_value": 3}}, {"key": "b", "value": {"string_value": "x"}}]}""";
    private static final String QUOTED = TYPED.replaceAll("(?<!\\\\)\": ([\\d.]+|true)", "\": \"$1\"");

    private static String entityRules(String expression) {
        return "{event: {const: e}, entity: {expr: " + new TextNode(expression) + "}}";
    }

    private static String entities(Decoding decoding, byte[] record) {
        return decoding.decode(record).replaceAll("entity (.*?) e 1", "$1");
    }

    private static String entities(String expression, String record) {
        Decoding decoding = Decoding.of(entityRules(expression));
        decoding.key = "k1".getBytes(UTF_8);
        decoding.headers.put("x-site", "no".getBytes(UTF_8));
        String first = entities(decoding, record.getBytes(UTF_8));
        assertThat(entities(decoding, record.getBytes(UTF_8)))
                .as("from the cache")
                .isEqualTo(first);
        return first;
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            record.n => 7
            'NO:' + record.n => NO:7
            record.n + record.m => 710
            record.n + 1 => 8
            (record.n + record.m) * 2 => 34
            record.price * 100 => 1999
            record.m / 4 => 2
            dyn('1.200,50') * 2 + dyn('0,5') * 2 => 2402
            int(record.price) => 19
            string(record.n < record.m && record.n < 400 && record.price > 19 && record.n == '7' && record.n in [7]) => true
            record.yes && !(record.n != 7) ? 'a' : null => a
            string(record.empty == null && record.absent == '' && !has(record.nil) && !has(record.empty) && 'n' in record) => true
            record.?absent.deep.orValue('d') + record.?empty.orValue('e') => de
            record.absent > 1 || record.n == 7 ? 'a' : 'b' => a
            record.cell.split('|') => 7; 8; 9
            record.cell.split('|').filter(x, x != '' && int(x) > 7).map(x, 'p' + x) => p8; p9
            key + headers['x-site'] + headers.?none.orValue('!') => k1no!
            [url.scheme(record.url), url.host(record.url), url.domain(record.url), url.fragment(record.url)] => https; www.shop.co.uk; shop.co.uk; top
            url.tidyPath(record.url) => /a/café
            [url.param(record.url, 'q'), url.param(record.url, 'none'), url.param(record.url, 'bad')] => a b&c; %zz
            ['a.b.github.io', 'x.www.ck', 'a.b.c.ck', 'co.uk', '10.0.0.1', 'a.b.test'].map(h, url.domain(h)) => b.github.io; www.ck; b.c.ck; co.uk; 10.0.0.1; b.test
            json.parse(record.doc).a[0].id => 5
            [ga4.param(record.params, 'a'), ga4.param(record.params, 'b'), ga4.param(record.params, 'c')] => 3; x
            record.params.filter(p, p.key == 'b')[0].value.string_value => x
            record.params.filter(p, p.key == 'b').first().value().key => b
            record.geo.map(key, key + record.geo[key]) + [record.geo.lat] => lat59; long10; 59
            'id' + regex.extract(record.cell, '^([0-9]+)').value() => id7
            regex.extractAll(record.cell, '[0-9]') => 7; 8; 9
            regex.replace(record.cell, '([0-9])[|]+', r'<\\1>') => <7><8>9
            cel.bind(x, record.cell.substring(2), x.replace('|', '') + string(size(x))) => 894
            {'7': 'seven'}[record.n] => seven
            timestamp('2024-03-01T10:00:00Z').getHours() + record.n => 17
            string(record.params.exists(p, p.key.startsWith('b')) && type(record.cell) == string) => true
            """)
    void numbersMeanTheSameQuotedOrNot(String expression, String expected) {
        assertThat(entities(expression, TYPED)).isEqualTo(expected);
        assertThat(entities(expression, QUOTED)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '"', textBlock = """
            'a' + record.absent => record.absent is missing
            record.cell < 400 ? 1 : 2 => record.cell is "7|8||9", not a number
            record.n / (record.m - 10) => by zero
            record.params[5] => record.params has nothing at 5
            json.parse(record.cell) => record.cell is not JSON
            """)
    void aFailureSaysWhichExpressionAndWhy(String expression, String cause) {
        assertThat(entities(expression, TYPED))
                .startsWith("bad-expression: entity `" + expression + "` fails: ")
                .contains(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '"', textBlock = """
            record.a + + => 11 => mismatched input
            'a' + recrod.b => 6 => undeclared reference to 'recrod'
            regex.extract(record.a, '(') => 24 => not RE2
            regex.extract(record.a, '(a)(b)') => 24 => one capturing group
            regex.extract(record.a, record.b) => 30 => written out
            tables.nope[record.a] => 6 => no table nope
            record.a == 1 => 9 => gives bool
            """)
    void aWrongExpressionIsRefusedWithItsPlaceMarked(String expression, int column, String cause) {
        List<String> faults = new ArrayList<>();
        Expressions.check(
                Decoding.mapping(entityRules(expression), WireFormat.AUTO, false)
                        .topics(),
                Set.of(),
                faults::add);

        assertThat(faults)
                .singleElement()
                .asString()
                .startsWith("topics.t, entity: ")
                .contains(cause)
                .contains("`" + expression.substring(0, column) + "<HERE>" + expression.substring(column) + "`");
    }

    @Test
    void costIsBoundedAndAFailureToStayWithinItCannotBeOutweighed() {
        String record = "{\"a\": [" + "1,".repeat(3_000) + "1], \"text\": \"" + "a".repeat(100_000) + "\"}";
        for (String expression : List.of(
                "string(record.a.all(x, record.a.all(y, true)))",
                "string(record.a.exists(x, record.a.exists(y, y == 2)) || true)",
                "record.text.replace('a', record.text)",
                "regex.replace(record.text, 'a', record.text)")) {
            assertThat(entities(expression, record)).as(expression).endsWith("it takes over 1000000 steps");
        }
        assertThat(entities("size(record.text) + size(record.a.map(x, x + 1))", record))
                .isEqualTo("103001");
    }

    @Test
    void resultsStayRightWhenTheCacheOverflowsOrIsSkipped() {
        Decoding decoding = Decoding.of("""
                {if: "!record.agent.matches('(?i)bot')", event: {const: e}, entity: {expr: "record.a + ':' + record.b"}}""");
        for (int i = 0; i < 60_000; i++) {
            String agent = (i % 3 == 0 ? "Bot/" : "Fox/") + i / 2;
            assertThat(decoding.json("{'agent': '" + agent + "', 'a': " + i % 300 + ", 'b': '" + i / 300 + "'}"))
                    .isEqualTo(i % 3 == 0 ? "" : "entity " + i % 300 + ":" + i / 300 + " e 1");
        }
    }

    @Test
    void avroGivesWholeRecordsMapsAndListsAsJsonDoes() throws IOException {
        Schema schema = new Schema.Parser().parse("""
                {"type": "record", "name": "Node", "fields": [{"name": "id", "type": "long"},
                  {"name": "props", "type": {"type": "map", "values": "string"}},
                  {"name": "children", "type": {"type": "array", "items": "Node"}}]}""");
        GenericRecord child = new GenericData.Record(schema);
        child.put("id", 2L);
        child.put("props", Map.of());
        child.put("children", List.of());
        GenericRecord node = new GenericData.Record(schema);
        node.put("id", 1L);
        node.put("props", Map.of("b", "x", "a", "y"));
        node.put("children", List.of(child));
        Decoding decoding = Decoding.of(
                entityRules(
                        "record.props.map(k, k + record.props[k]) + record.children.map(c, c.id) + [record.props.a, size(record)]"),
                schema);

        assertThat(entities(
                        decoding,
                        new BinaryMessageEncoder<GenericRecord>(GenericData.get(), schema)
                                .encode(node)
                                .array()))
                .isEqualTo(entities(decoding, node.toString().getBytes(UTF_8)))
                .isEqualTo("ay; bx; 2; y; 3");
    }

    @Test
    void expressionsStandWhereverAPathMay() {
        Decoding decoding = Decoding.of("""
                if: record.status < 400
                id: {expr: "'r' + record.n"}
                counters:
                  - if: record.n > 1
                    entity: [{expr: record.none}, n]
                    event: {expr: record.type.lowerAscii()}
                    time: {expr: "timestamp(record.at) - duration('1h')"}
                    count: {expr: record.n + record.n}
                    visitor: {expr: "'v' + record.n"}
                    uniques: true
                    split: {big: {path: {expr: record.n > 2}, values: [true]}}
                """);

        assertThat(decoding.json("{'status': '200', 'n': '3', 'type': 'View', 'at': '2024-03-01T10:00:00Z'}"))
                .isEqualTo("entity 3 view 6 big=true [v3 in entity view] 2024-03-01T09:00:00Z; id r3");
        assertThat(decoding.json("{'status': '404'}")).isEmpty();
        assertThat(decoding.json("{'status': 200, 'n': 1}")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            19.99 => 1999
            2.675 => 268
            2.665 => 266
            '0.005' => 0
            -0.015 => -2
            12 => 1200
            '19,99' => 1999
            '1.234,50' => 123450
            '1,234.50' => 123450
            '12345678901234.565' => 1234567890123456
            '1,234' => bad-value
            '$5' => bad-value
            1e300 => bad-value
            """)
    void scaleRoundsHalfToEvenInDecimal(String written, String expected) {
        String result = Decoding.of("{entity: id, event: {const: e}, count: price, scale: 2}")
                .json("{'id': 1, 'price': " + written + "}");

        assertThat(result.replaceAll("^entity 1 e |:.*", "")).isEqualTo(expected);
    }

    @Test
    void anOptionalCountersFaultTakesBackOnlyItsOwnIncrements() {
        Decoding decoding = Decoding.of("""
                event: {const: e}
                counters:
                  - {kind: item, entity: "items[].id", count: "items[].n", optional: true}
                  - {kind: order, entity: id}
                """);

        assertThat(decoding.json("{'id': 1, 'items': [{'id': 2, 'n': 1}]}")).isEqualTo("order 1 e 1; item 2 e 1");
        assertThat(decoding.json("{'id': 1, 'items': [{'id': 2, 'n': 1}, {'id': 3, 'n': 'x'}]}"))
                .isEqualTo("order 1 e 1");
        assertThat(decoding.json("{'id': 1, 'items': [{'id': 2, 'n': 10000000000000000}]}"))
                .isEqualTo("order 1 e 1");
        assertThat(decoding.json("{'id': true}")).startsWith("bad-value");
    }

    @Test
    void theSuffixListThatMappingsCountByNeverChanges() throws IOException {
        assertThat(DigestUtils.sha256Hex(getClass().getResourceAsStream("expression/function/public-suffixes-2.txt")))
                .isEqualTo("3fe89e9d4a8a1e1ae138ce2a77d9f5a0b0c3bbfd1971848812fb2742c03491f0");
    }
}
