package dev.tally.publish.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tally.event.Rejection;
import dev.tally.mapping.Mapping;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SpreadsheetIdsTest {
    private static String restored(String column, String cell) throws Rejection {
        ObjectNode row = JsonNodeFactory.instance.objectNode().put(column, cell);
        new SpreadsheetIds(Mapping.DEFAULT.rules("t")).restore(row);
        return row.get(column).asText();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            123.0       | 123
            123,00      | 123
            78,901      | 78901
            -5.0        | -5
            1.23E+02    | 123
            1,2300e+02  | 123
            1.2345678E7 | 12345678
            """)
    void aWholeNumberIsRestored(String cell, String id) throws Rejection {
        assertThat(restored("entity", cell)).isEqualTo(id);
        assertThat(restored("id", cell)).isEqualTo(id);
        assertThat(restored("event", cell)).isEqualTo(cell);
    }

    @ParameterizedTest
    @ValueSource(strings = {"0123", "007.0", "1.10", "1.0.0", "12e3", "1E5", "v2.0", "a+b", "192.168.100.200", "1,23"})
    void otherTextStays(String cell) throws Rejection {
        assertThat(restored("entity", cell)).isEqualTo(cell);
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.23457E+11", "1E+05", "9007199254740992.0", "1.000", "78.901", "1.2345E+02"})
    void oneThatCannotBeToldIsRefused(String cell) {
        assertThatThrownBy(() -> restored("entity", cell)).hasMessageContainingAll(cell, "as text");
    }
}
