package dev.tally.cli.output;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.math.BigInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class RowsTest {
    private final StringWriter out = new StringWriter();

    private Rows open(String format) {
        return CommandLine.populateCommand(new FormatOption(), "--format", format)
                .open(new PrintWriter(out), "id", "count");
    }

    @Test
    void aTableAlignsAndShowsControlsAsText() {
        try (Rows rows = open("TABLE")) {
            rows.add("é\033[2J", 7L);
            rows.add(null, -1_234_567L);
        }
        assertThat(out.toString().lines())
                .containsExactly("ID             COUNT", "é\\u001b[2J         7", "-           -1234567");
    }

    @Test
    void aLongTableIsPrintedAsItComes() {
        try (Rows rows = open("TABLE")) {
            IntStream.range(0, 1_500).forEach(i -> rows.add("a", i));
            assertThat(out.toString()).isNotEmpty();
        }
        assertThat(out.toString().lines()).hasSize(1_501);
    }

    @Test
    void csvHoldsNoFormulaAndNoEscapeSequence() {
        try (Rows rows = open("CSV")) {
            for (String id : new String[] {"=1+1", "'=1+1", " @x", "-2+3", "-5", "a,\"b\"\nc", "\033x\u009b"}) {
                rows.add(id, -1L);
            }
        }
        assertThat(out).hasToString("""
                id,count
                "'=1+1",-1
                "''=1+1",-1
                "' @x",-1
                "'-2+3",-1
                -5,-1
                "a,""b""
                c",-1
                "\\u001bx\\u009b",-1
                """);
    }

    @Test
    void jsonLinesKeepIdsAndLargeCounts() {
        try (Rows rows = open("JSONL")) {
            rows.add("=😀\u009b", BigInteger.TWO.pow(64));
            rows.add(null, 1L);
        }
        assertThat(out)
                .hasToString("{\"id\":\"=😀\\u009b\",\"count\":18446744073709551616}\n{\"id\":null,\"count\":1}\n");
    }
}
