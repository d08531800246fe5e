package dev.tally.store;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RefusalsTest {
    private final Refusals two = Refusals.NONE.with("7", 10).with("8", 12).with("7", 20);

    @Test
    void eachSchemaKeepsItsFirstAndLastOffset() {
        assertThat(two.text()).isEqualTo("7:10:20 8:12:12");
        assertThat(Refusals.parse(two.text())).isEqualTo(two);
        assertThat(Refusals.parse("")).isEqualTo(Refusals.NONE);
        assertThat(two.covers("7", 15)).isTrue();
        assertThat(two.covers("7", 21)).isFalse();
        assertThat(two.mayCover("8", 15)).isFalse();
    }

    @Test
    void aShardHoldsNoVerdictOnOffsetsThatItHasNotPassed() {
        assertThat(two.below(12).text()).isEqualTo("7:10:11");
    }

    @Test
    void aFloodOfSchemasStaysBoundedAndRefusesNoOtherSchema() {
        Refusals flood = Refusals.NONE;
        for (int offset = 0; offset < 1_000; offset++) {
            flood = flood.with("junk" + offset, offset);
        }

        assertThat(flood.runs()).hasSize(65);
        assertThat(flood.covers("7", 500)).isFalse();
        assertThat(flood.mayCover("junk500", 500)).isTrue();
    }

    @Test
    void aRefusalAfterTheSchemaWasReadBeginsANewRun() {
        Refusals refusals =
                Refusals.parse(Refusals.NONE.with("7", 100).ended("7").text()).with("7", 900);

        assertThat(refusals.covers("7", 100)).isTrue();
        assertThat(refusals.covers("7", 500)).isFalse();
        assertThat(refusals.covers("7", 900)).isTrue();
    }
}
