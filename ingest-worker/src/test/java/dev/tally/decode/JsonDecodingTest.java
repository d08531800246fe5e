package dev.tally.decode;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.mapping.RecordLimits;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonDecodingTest {
    private static final String GOOD = "{'entity': 1, 'event': 'view'}";

    private final Decoding own = Decoding.of("{}");

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'entity': 123, 'event': 'view'}                                 | entity 123 view 1
            {'entity': '123', 'event': 'view', 'count': null, 'time': null}  | entity 123 view 1
            {'entity': 123.0, 'event': 'view', 'count': '-3'}                | entity 123 view -3
            {'entity': '0123', 'event': 'view', 'id': 7, 'props': {'a': []}} | entity 0123 view 1; id 7
            {'entity': 123456789012345678901234, 'event': 'view'}            | entity 123456789012345678901234 view 1
            {'entity': -9223372036854775808, 'event': 'view'}                | entity -9223372036854775808 view 1
            {'entity': 1, 'event': 'view', 'count': 10000000000000000}       | entity 1 view 10000000000000000
            {'entity': [1, 'b', 1], 'event': 'v'}                            | entity 1 v 1; entity b v 1; entity 1 v 1
            {'entity': 'a:{b} é😀\\u00e9', 'event': 'größe'}                  | entity a:{b} é😀é größe 1
            {'other': {'entity': 2}, 'event': 'view', 'entity': 1}           | entity 1 view 1
            {'entity': 1, 'event': ' view ', 'count': '1.200E+03'}           | entity 1 view 1200
            {'entity': [], 'event': 'view', 'id': 'x'}                       | ``
            """)
    void tallysOwnEventNeedsNoMapping(String record, String counted) {
        assertThat(own.json(record)).isEqualTo(counted);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``                                                        | malformed: the value is empty
            hello                                                     | unknown-format: the value begins with bytes 68 65
            {'entity': 1, 'event': 'vi                                | malformed: the JSON is cut off
            {'entity': 1, 'event': 'view', 'x': 1                     | malformed: the JSON is cut off
            {'entity': 1, 'event': 'view', 'x': 'a                    | malformed: the JSON is cut off
            {'entity': 1, 'event': 'view'} {'entity': 2}              | malformed: more text follows
            {'entity': 1, 'event': 'view',}                           | malformed: not JSON
            {'event': 'view'}                                         | missing-field: no entity
            {'entity': '', 'event': 'view'}                           | missing-field: no entity
            {'entity': 1}                                             | missing-field: no event
            {'entity': 1.5, 'event': 'view'}                          | bad-value: the entity at entity, 1.5,
            {'entity': true, 'event': 'view'}                         | bad-value: the entity
            {'entity': [1, null], 'event': 'view'}                    | bad-value: the entity
            {'entity': [[1]], 'event': 'view'}                        | bad-value: the entity
            {'entity': '\\ud83d', 'event': 'view'}                    | bad-value: a mapped text holds half
            {'entity': 1, 'event': 'a\\tb'}                           | bad-value: the event at event, "a?b", holds a control
            {'entity': 1, 'event': 'a\\u0085'}                        | bad-value: the event
            {'entity': 1, 'event': ' '}                               | bad-value: the event
            {'entity': 1, 'event': 'v', 'count': '1.2E+07'}           | bad-value: the count
            {'entity': 1, 'event': 'v', 'count': 1.5}                 | bad-value: the count
            {'entity': 1, 'event': 'v', 'count': '1.000'}             | bad-value: the count
            {'entity': 1, 'event': 'v', 'count': 9223372036854775808} | bad-value: the count
            """)
    void aBadRecordIsRejectedAndSparesItsNeighbours(String record, String rejection) {
        assertThat(own.json(GOOD)).isEqualTo("entity 1 view 1");
        assertThat(own.json(record)).startsWith(rejection);
        assertThat(own.json(GOOD)).isEqualTo("entity 1 view 1");
    }

    @Test
    void aTombstoneCountsNothing() {
        assertThat(own.decode(null)).isEmpty();
    }

    @Test
    void aByteOrderMarkAndBlanksAroundTheObjectAreIgnored() {
        assertThat(own.json("\uFEFF \n" + GOOD + " ".repeat(20_000) + "\r\n")).isEqualTo("entity 1 view 1");
        assertThat(own.json(GOOD + " ".repeat(20_000) + "x")).startsWith("malformed");
    }

    @Test
    void textThatIsNotUtf8IsRejected() {
        assertThat(own.decode("{\"entity\": \"café\", \"event\": \"view\"}".getBytes(ISO_8859_1)))
                .startsWith("malformed: not JSON: Invalid UTF-8");
    }

    @Test
    void whatIsAtALimitCountsAndWhatIsPastItIsRefused() {
        String entity = "{'event': 'v', 'entity': '%s'}";
        assertThat(own.json(entity.formatted("x".repeat(RecordLimits.ID_BYTES))))
                .startsWith("entity x");
        assertThat(own.json(entity.formatted("x".repeat(RecordLimits.ID_BYTES + 1))))
                .startsWith("over-limit");
        String event = "{'entity': 1, 'event': '%s'}";
        assertThat(own.json(event.formatted("x".repeat(RecordLimits.NAME_BYTES))))
                .startsWith("entity 1");
        assertThat(own.json(event.formatted("x".repeat(RecordLimits.NAME_BYTES + 1))))
                .startsWith("over-limit");
        String list = "{'event': 'v', 'entity': [%s1]}";
        assertThat(own.json(list.formatted("1,".repeat(RecordLimits.LIST_ITEMS - 1))))
                .startsWith("entity 1");
        assertThat(own.json(list.formatted("1,".repeat(RecordLimits.LIST_ITEMS))))
                .startsWith("over-limit");
        assertThat(own.json(nested(RecordLimits.NESTING - 1))).startsWith("entity 1");
        assertThat(own.json(nested(RecordLimits.NESTING))).startsWith("over-limit");
        assertThat(own.json("[".repeat(1_000_000))).startsWith("over-limit");
        assertThat(own.json(GOOD + " ".repeat(RecordLimits.RECORD_BYTES))).startsWith("over-limit");
    }

    private static String nested(int lists) {
        return "{'entity': 1, 'event': 'v', 'x': " + "[".repeat(lists) + "]".repeat(lists) + "}";
    }
}
