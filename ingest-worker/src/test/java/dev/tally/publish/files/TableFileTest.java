package dev.tally.publish.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tally.fault.SettingException;
import dev.tally.mapping.LookupTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TableFileTest {
    private static final String CLEAN = "old,new\n1200,7\nété,\"a, b\"\n";

    @TempDir
    Path directory;

    private LookupTable read(String text) throws IOException {
        return TableFile.read(Files.writeString(directory.resolve("t.csv"), text));
    }

    @Test
    void aTableComesBackFromItsContentOnlyUnderItsDigest() throws IOException {
        LookupTable table = read(CLEAN);

        assertThat(Map.copyOf(LookupTable.of(table.content(), table.digest()).orElseThrow()))
                .isEqualTo(Map.of("1200", "7", "été", "a, b"));
        assertThat(table.get("old")).isNull();
        assertThat(LookupTable.of(table.content(), read("old,new\n").digest())).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\ufeffold,new\r\n1200,7\r\n\r\nété,\"a, b\"",
                "old;new\n1200;7\nété;a, b\n",
                "old\tnew\n 1200 \t7\nété\ta, b\n",
                "Merged listings,,\n,,\nold,new,\n1200,7,\nold,new,\nété,\"a, b\",\n,,\n",
                "sep=;\nold;new\n1200;7\n1200;7\nété;a, b\n",
                ",old,new\n,\"1,200\",7.0\n,été,\"a, b\"\n"
            })
    void aFileAsPeopleSaveItIsTheSameTable(String text) throws IOException {
        assertThat(read(text).digest()).isEqualTo(read(CLEAN).digest());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``                        | must be CSV with a header
            old~1~2                   | must be CSV with a header
            1,2~3,4                   | put a header above it
            sku-1,a~sku-22,b          | put a header above it
            a,b,c~1,2,3               | has 3 columns
            a,b,c~x,y,~z,w,           | names exactly its two columns
            ,b~x,y~z,w                | names exactly its two columns
            a,b~1,2~1,3               | line 3 gives the key "1" the value "3"
            a,b~1,2~3,4,5             | line 3 has more than two cells
            a,b~1,2~3                 | line 3 has one cell
            a,b~1,2~,4                | line 3 has a value without a key
            a,b~1,#N/A                | line 2 holds the spreadsheet's error
            a,b~1.23457E+11,2         | may have lost its last digits
            a,b~1,"x~2,y"             | line 2 has a quote that takes in
            a,b~1,"x~2,y              | mend the quotes
            """)
    void anUnclearFileIsRefusedWithItsCause(String lines, String cause) {
        assertThatThrownBy(() -> read(lines.replace('~', '\n')))
                .isInstanceOf(SettingException.class)
                .hasMessageContainingAll("t.csv", cause);
    }
}
