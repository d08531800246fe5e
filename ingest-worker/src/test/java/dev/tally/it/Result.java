package dev.tally.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/** How a call of tally ended. {@code err} holds its logs too. */
public record Result(int exit, String out, String err) {
    private static final ObjectMapper JSON = new ObjectMapper();

    public Result assertSuccess() {
        assertThat(exit).as("exit code, after:%n%s", err).isZero();
        return this;
    }

    /** The last line names the cause, and there is no stack trace. */
    public Result assertFailure(int code, String... words) {
        assertThat(exit).as("exit code, after:%n%s", err).isEqualTo(code);
        assertThat(err).doesNotContain("\tat ");
        assertThat(err.lines().reduce("", (earlier, later) -> later))
                .startsWith("tally: ")
                .contains(words);
        return this;
    }

    /** The output of {@code --format jsonl}. */
    public List<JsonNode> rows() {
        try {
            return JSON.readerFor(JsonNode.class).<JsonNode>readValues(out).readAll();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
