package dev.tally.mapping;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MappingTest {
    private final List<String> faults = new ArrayList<>();

    private Mapping read(String topics) throws IOException {
        return new Mapping(
                RulesReader.read(new YAMLMapper().readTree(topics), "topics", faults::add),
                WireFormat.AVRO_BARE,
                List.of("\"string\""),
                true,
                5);
    }

    @Test
    void theStoredTextOfTheDefaultMappingNeverChanges() {
        assertThat(Mapping.DEFAULT.toJson()).isEqualTo("""
                {"format":2,"wire":"auto","registry":false,"duplicate-window":20000,"schemas":[],"topics":{"*":{\
                "id":["id"],"counters":[{"kind":"entity","entity":["entity"],"event":["event"],\
                "time":["time","$timestamp"],"time-format":"auto","count":["count",{"const":"1"}],\
                "visitor":["visitor"],"where":[],"allowed-events":[]}]}}}""");
    }

    @Test
    void aTextOfVersion1KeepsItsVersionUntilItIsUpgraded() {
        String text = Mapping.DEFAULT.toJson().replace("\"format\":2", "\"format\":1");
        Mapping recorded = Mapping.fromJson(text);

        assertThat(recorded.toJson()).isEqualTo(text);
        assertThat(recorded.withRegistry().version()).isEqualTo(MappingVersion.V1);
        assertThat(recorded.upgraded()).isEqualTo(Mapping.DEFAULT);
    }

    @Test
    void everythingSurvivesTheStoredText() throws IOException {
        Mapping mapping = read("""
                a:
                  id: $header.id
                  where: {x: [2, 1], y: {not: z}, z: {present: true}}
                  counters:
                    - {kind: k, entity: 'r[].id', event: {const: e}, time: t, time-format: dd.MM.yyyy, time-zone: UTC,
                       count: [n, {const: 2}], visitor: $key, where: {x: {present: false}}, allowed-events: [e]}
                b: {id: [], split: {device: [a, 1], geo.country: [DE], c: {path: $key, values: x}}, uniques: true}
                d: {uniques: [view, 'true'], uniques-by: day}
                c:""");

        assertThat(faults).isEmpty();
        assertThat(Mapping.fromJson(mapping.toJson())).isEqualTo(mapping);
    }

    @Test
    void howAMappingIsLaidOutDoesNotChangeItsText() throws IOException {
        assertThat(read("{b: {}, a: {entity: x, where: {p: [1, 2], q: 3}}}").toJson())
                .isEqualTo(read("{a: {counters: [{where: {q: '3', p: [2, 1]}, entity: [x]}]}, b: {}}")
                        .toJson());
    }

    @Test
    void aTextFromALaterVersionIsRefused() {
        String text = Mapping.DEFAULT.toJson();

        assertThatThrownBy(() -> Mapping.fromJson(text.replace("\"format\":2", "\"format\":3")))
                .hasMessageContaining("newer Tally");
        assertThatThrownBy(() -> Mapping.fromJson(text.replace("visitor\":", "later\":")))
                .hasMessageContaining("newer Tally");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {counters: [{entiy: x}]}              | topics.t, counter 1 has the unknown key entiy (did you mean entity?)
            {split: [device]}                     | split must give fields and their values
            {split: {device: 'a, b'}}             | split device must have a list of values
            {split: {device: [other]}}            | must list a value besides other
            {split: {device: {values: [a]}}}      | NAME: {path: PATH, values: [...]}
            {split: {a.x: [1], b.x: [1]}}         | two fields of one name
            {split: {listing.kind: [a]}}          | cannot name a field kind
            {split: {'a=b': [a]}}                 | cannot name a field 'a=b'
            {split: {'tags[].name': [a]}}         | tags[].name lies in another list
            {split: {a: 1, b: 1, c: 1, d: 1, e: 1}} | has 5 fields, and the limit is 4
            {split: {a: [1, 2, 3, 4], b: [1, 2, 3], c: [1, 2, 3], d: [1, 2, 3]}} | gives 320 combinations
            {counters: [{split: {a: 1}}, {split: {b: 1}}]} | the same counter twice
            {entity: page, uniques: true}         | uniques needs visitor
            {uniques: 'yes'}                      | uniques must be true, false or a list
            {uniques: true, uniques-by: week}     | uniques-by must be month or day
            {uniques-by: day}                     | does nothing without uniques
            {counters: []}                        | counters must be a list
            {counters: [{entity: a}, {entity: a}]} | the same counter twice
            {entity: 'a..b'}                      | 'a..b' is not a path
            {entity: 'a[0]'}                      | is not a path
            {entity: $.a}                         | is not a path
            {entity: }                            | entity must have one value
            {entity: 'a[].id', event: 'b[].type'} | b[].type lies in another list
            {id: 'a[].id'}                        | id names a whole record
            {count: {const: many}}                | count must be a whole number
            {event: {constant: x}}                | event must be a path
            {event: {const: "a\\tb"}}             | no control characters
            {where: {a: {gt: 1}}}                 | where a must have a value
            {where: {a: }}                        | where a must have a value
            {time-format: YYYY-MM-DD}             | time-format must be
            {time-format: 'yyyy-MM-dd hh:mm'}     | time-format must be
            {time-zone: Europe/Berln}             | did you mean Europe/Berlin?
            """)
    void aFaultIsNamedWithItsPlace(String rules, String fault) throws IOException {
        read("t: " + rules);

        assertThat(faults).singleElement().asString().startsWith("topics.t").contains(fault);
    }
}
