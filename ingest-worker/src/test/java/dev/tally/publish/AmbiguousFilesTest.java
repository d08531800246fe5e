package dev.tally.publish;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that could be read in two ways give the right counts, or a message that names the way out. */
class AmbiguousFilesTest {
    @TempDir
    private Path directory;

    private Path file(String content) throws IOException {
        return Files.writeString(directory.resolve("events"), content);
    }

    private Result call(String content) throws IOException {
        return Previews.call("--zone", "UTC", file(content));
    }

    /** A row for each title, as it is given, with entities counting from 1. */
    private static String table(String separator, List<String> titles) {
        StringBuilder text = new StringBuilder(String.join(separator, "entity", "title", "event", "time\n"));
        for (int i = 0; i < titles.size(); i++) {
            text.append(String.join(separator, String.valueOf(i + 1), titles.get(i), "view", "2024-03-01\n"));
        }
        return text.toString();
    }

    private static List<String> views(int entities) {
        List<String> lines = new ArrayList<>();
        for (int entity = 1; entity <= entities; entity++) {
            lines.add("entity " + entity + " view 2024-03-01 1");
        }
        return lines;
    }

    @ParameterizedTest
    @ValueSource(strings = {"\t", ",", ";", "|"})
    void strayQuotesNeverCostARow(String separator) throws IOException {
        List<String> choices = List.of("Barn", "\"Barn", "Pipe of 3\"", "\"Old\" barn", "\"Barn\"", "\"", "\"\"", "");
        Random random = new Random(separator.charAt(0));
        for (int round = 0; round < 20; round++) {
            String text = table(
                    separator,
                    random.ints(4, 0, choices.size()).mapToObj(choices::get).toList());
            Result result = call(text);

            if (result.exit() == 0) {
                assertThat(result.rows())
                        .as(text)
                        .map(row -> row.get("entity").asInt())
                        .containsExactly(1, 2, 3, 4);
            } else {
                result.assertFailure(1, "takes in other rows", "--quotes text");
                assertThat(Previews.lines("--zone", "UTC", "--quotes", "text", file(text)))
                        .isEqualTo(views(4));
            }
        }
    }

    @Test
    void aQuotedCellMayHoldLinesAndSeparators() throws IOException {
        Path ordinary = file(table(",", List.of("\"Barn, old\nwith hay, mice, owls, cats\"", "Shed")));
        assertThat(Previews.lines("--zone", "UTC", ordinary)).isEqualTo(views(2));

        String likeRows = table(",", List.of("\"Barn,view,2024-03-01\n9,x\"", "Shed"));
        call(likeRows).assertFailure(1, "line 2", "--quotes enclose");
        assertThat(Previews.lines("--zone", "UTC", "--quotes", "enclose", file(likeRows)))
                .isEqualTo(views(2));
    }

    @Test
    void quotesAreNotTakenForTextWhereSomeCellsNeedThem() throws IOException {
        call(table(",", List.of("\"Barn, old\"", "\"New\" shed"))).assertFailure(1, "line 3", "--quotes text");
        call("entity\tevent\tnote\n\"1\"\tview\t\"Old\" barn\n").assertFailure(1, "line 2", "--quotes text");
    }

    @Test
    void aQuoteInTheTitleOrHeaderCostsNoRow() throws IOException {
        assertThat(Previews.lines("--zone", "UTC", file("\"Best\" barns\n" + table("\t", List.of("Barn")))))
                .isEqualTo(views(1));
        assertThat(Previews.lines(
                        "--zone",
                        "UTC",
                        file("entity\tevent\ttime\t\"note\n1\tview\t2024-03-01\t3\"\n2\tview\t2024-03-01\tx\n")))
                .isEqualTo(views(2));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2024-03-01 09:00:00",
                "2024-03-01",
                "1709283600",
                "1709283600000",
                "01/03/2024 09:00",
                "1.3.2024",
                "20240301",
                "2024-03",
                "1-Mar-24",
                "March 1st 2024"
            })
    void aTimeUnderAnyNameIsNotTakenForToday(String time) throws IOException {
        call("entity,event,Erfasst am\n1,view,NULL\n1,view," + time + "\n")
                .assertFailure(2, "line 3", time, "time: Erfasst am");
        call("{\"entity\": 1, \"event\": \"view\", \"meta\": {\"a.b\": \"" + time + "\"}}")
                .assertFailure(2, "time: meta[\"a.b\"]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"10.1.10.25", "1.2.10", "499.95", "123456789", "2024", "4790000000", "Marble 20", "A-17"})
    void otherValuesAreNotTakenForTimes(String value) throws IOException {
        assertThat(call("entity,event,period,other\n1709283600,view,monthly," + value + "\n")
                        .assertSuccess()
                        .err())
                .contains("1 record without a time would count as of now");
    }

    @Test
    void aFieldIsJudgedByMostOfItsValuesAndTheMappingCanAskForNow() throws IOException {
        call("entity,event,user\n1,view,1709283600\n1,view,17\n1,view,4790000000\n")
                .assertSuccess();
        Path config = Files.writeString(directory.resolve("tally.yaml"), "topics: {t: {time: $timestamp}}");
        Previews.call("--zone", "UTC", "--config", config, file("entity,event,built\n1,view,2001-01-01\n"))
                .assertSuccess();
    }

    @Test
    void aColumnsOtherDatesTellWhetherTheDayComesFirst() throws IOException {
        String rows = "entity,event,time\n1,view,%s\n2,view,%s\n3,view,%s\n";

        assertThat(Previews.lines("--zone", "UTC", file(rows.formatted("01/03/2024", "1/3/2024 23:05", "14/03/2024"))))
                .containsExactly(views(2).get(0), views(2).get(1), "entity 3 view 2024-03-14 1");
        assertThat(Previews.lines("--zone", "UTC", file(rows.formatted("03-01-2024", "3/1/2024 9:05 PM", "3/14/2024"))))
                .containsExactly(views(2).get(0), views(2).get(1), "entity 3 view 2024-03-14 1");
        for (String other : List.of("14/03/2024", "02/03/2024")) {
            String last = other.startsWith("14") ? "03/14/2024" : "03/03/2024";
            assertThat(Previews.lines("--zone", "UTC", file(rows.formatted("01/03/2024", other, last))))
                    .startsWith("line 2 rejected");
        }
    }

    @Test
    void anArraysBadItemsAreNamedAndItsNumbersKeepTheirDigits() throws IOException {
        Path array = file("""
                [null, {"entity": 12345678901234567890123, "event": "view", "time": "2024-03-01"},
                 {"entity": 1, "event": "view", "pad": ["%s", "%<s", "%<s"]}, {"entity": 2}]
                """.formatted("x".repeat(5 << 20)));

        assertThat(Previews.lines("--zone", "UTC", array))
                .containsExactly(
                        "record 1 rejected",
                        "entity 12345678901234567890123 view 2024-03-01 1",
                        "record 3 rejected",
                        "record 4 rejected");
        assertThat(call("[{\"entity\": 2}, {\"entity\": 2, \"event\": \"view\"}]")
                        .err())
                .contains("publish would send nothing", "--skip-bad");
    }

    @Test
    void aCutOffFirstLineCostsOnlyItself() throws IOException {
        String good = "{\"entity\": 1, \"event\": \"view\", \"time\": \"2024-03-01\"}\n";
        for (int length = 1; length < good.length() - 1; length++) {
            assertThat(Previews.lines("--zone", "UTC", file(good.substring(0, length) + "\n" + good + good)))
                    .as(good.substring(0, length))
                    .containsExactly("line 1 rejected", views(1).get(0), views(1).get(0));
        }
    }
}
