package dev.tally.publish.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tally.fault.SettingException;
import java.io.ByteArrayInputStream;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IdListTest {
    @Test
    void takesIdsAsEditorsAndSpreadsheetsSaveThem() {
        assertThat(read("\ufeff007\r\n\r\n sku 1\u00a0\r\"a,\"\"b\"\"\";;\n007\n;;\né"))
                .containsExactly("007", "sku 1", "a,\"b\"", "é");
    }

    @ParameterizedTest
    @ValueSource(strings = {"17,Anna", "17;Anna", "17\tAnna", "17.0", "1.23E+15", "\"1,234\"", "#N/A", "\"17"})
    void namesALineThatMayMeanAnotherId(String line) {
        assertThatThrownBy(() -> read("1\n" + line))
                .isInstanceOf(SettingException.class)
                .hasMessageContaining("line 2");
    }

    private static Set<String> read(String text) {
        return IdList.read("-", new ByteArrayInputStream(text.getBytes(UTF_8)));
    }
}
