package dev.tally.store.format;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SchemaRefusalsTest {
    private final SchemaRefusals two =
            SchemaRefusals.NONE.with("7", 10).with("8", 12).with("7", 20);

    @Test
    void eachSchemaKeepsItsFirstAndLastOffset() {
        assertThat(two.text()).isEqualTo("7:10:20 8:12:12");
        assertThat(SchemaRefusals.parse(two.text())).isEqualTo(two);
        assertThat(SchemaRefusals.parse("")).isEqualTo(SchemaRefusals.NONE);
        assertThat(two.covers("7", 15)).isTrue();
        assertThat(two.covers("7", 21)).isFalse();
        assertThat(two.mayCover("8", 15)).isFalse();
    }

    @Test
    void aShardHoldsNoVerdictOnOffsetsThatItHasNotPassed() {
        assertThat(two.below(12).text()).isEqualTo("7:10:11");
    }

    @Test
    void aFloodOfSchemasStaysBoundedAndKeepsEveryVerdict() {
        SchemaRefusals flood = SchemaRefusals.NONE;
        for (int offset = 0; offset < 1_000; offset++) {
            flood = flood.with("junk" + offset, offset);
        }

        assertThat(flood.runs()).hasSize(65);
        assertThat(flood.covers("junk500", 500)).isTrue();

        SchemaRefusals later = SchemaRefusals.parse(flood.with("7", 1_000)
                .read("7", 1_001)
                .with("junk", 1_002)
                .with("7", 1_003)
                .text());
        assertThat(later.covers("7", 1_000)).isTrue();
        assertThat(later.mayCover("7", 1_001)).isFalse();
        assertThat(later.covers("7", 1_003)).isTrue();
    }

    @Test
    void shardsThatSawASchemaArriveAtDifferentRecordsDisagreeFromThereOn() {
        SchemaRefusals early = SchemaRefusals.NONE.with("7", 10).read("7", 11);
        SchemaRefusals late = SchemaRefusals.NONE.with("7", 10).with("7", 11).read("7", 12);

        assertThat(early.agreesWith(late, 11)).isTrue();
        assertThat(early.agreesWith(late, 12)).isFalse();
        assertThat(late.below(12).agreesWith(late, 12)).isTrue();
    }

    @Test
    void aRefusalAfterTheSchemaWasReadBeginsANewRun() {
        SchemaRefusals refusals = SchemaRefusals.parse(
                        SchemaRefusals.NONE.with("7", 100).read("7", 101).text())
                .with("7", 900);

        assertThat(refusals.covers("7", 100)).isTrue();
        assertThat(refusals.covers("7", 500)).isFalse();
        assertThat(refusals.covers("7", 900)).isTrue();
    }
}
