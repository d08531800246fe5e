package dev.tally.cli;

import static dev.tally.it.TallyThread.call;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Result;
import dev.tally.local.Ports;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MainTest {
    private final String nowhere = "127.0.0.1:" + Ports.free();

    @Test
    void helpIsAResultAndNoCommandIsAWrongCall() {
        assertThat(call("--help").assertSuccess().out()).containsSubsequence("query", "--redis", "[100ms]");
        assertThat(call("query", "-h").assertSuccess().out()).contains("--last", "tally --help");
        assertThat(call("--name", "a").exit()).isEqualTo(2);
    }

    @Test
    void completionOffersValuesAsTheManualSpellsThem() {
        assertThat(call("completion").assertSuccess().out())
                .contains("\"csv\"", "\"month\"")
                .doesNotContain("JSONL");
    }

    @Test
    void settingsStandBeforeOrAfterTheCommand() {
        call("--shards", "0", "-X", "acks=0", "query", "1", "--zone", "Mars", "-Xgroup.id=a")
                .assertFailure(2, "--shards", "-X acks", "--zone", "-X group.id");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            qeury 1                                 | did you mean query?
            export --redsi redis://:s3cret@host     | did you mean --redis?
            export --tokn=s3cret                    | did you mean --token?
            export -xssl.key.password=s3cret        | unknown option -x
            export --token two s3cret               | needs quotes
            export --name --token=s3cret            | --name
            export --format redis://:s3cret@host    | --format
            export --kafka redis://:s3cret@host:1   | --kafka must
            export -X s3cret                        | key=value
            --token s3cret export --token other     | --token takes one value
            query                                   | either ids or --all
            query 1 --from yesterday                | --from must be a date
            top --from 2027-01-02 --to 2027-01-01   | --from must not be after the range's end, 2027-01-01
            serve --http off                        | --http is off
            serve --http 0.0.0.0:0                  | needs a token
            """)
    void aWrongCallIsOneLineWithoutItsPassword(String arguments, String words) {
        Result result = call(arguments.split(" ")).assertFailure(2, words);

        assertThat(result.err()).hasLineCount(1).doesNotContain("s3cret");
        assertThat(result.out()).isEmpty();
    }

    @Test
    void anEmptyPlaceIsAWrongCall(@TempDir Path empty) {
        call("restore", empty.toString(), "--check").assertFailure(2, "holds no backup");
    }

    @Test
    void anUnreachableRedisIsOneLineAndNoRows() {
        Result result = call("export", "--format", "csv", "--redis", "redis://:s3cret@" + nowhere);

        assertThat(result.assertFailure(1, nowhere).err()).hasLineCount(1).doesNotContain("s3cret");
        assertThat(result.out()).isEmpty();
    }
}
