package dev.tally.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tally.local.ChildProcess;
import dev.tally.schemas.Event;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands query and export, on counts that a worker made. */
class QueryIT {
    @AutoClose
    final Site site = new Site().set("--shards", "8").createTopic(2);

    private static Event view(String entity, Instant time) {
        return Event.of(entity, "view").withTime(time);
    }

    private Result jsonl(String... command) {
        return site.call(Stream.concat(Stream.of(command), Stream.of("--format", "jsonl"))
                        .toArray(String[]::new))
                .assertSuccess();
    }

    private void assertStep(String step, List<Event> events, Function<Instant, String> label) {
        Counts expected = new Counts();
        events.forEach(
                event -> expected.add("entity", event.entities().get(0), event.event(), label.apply(event.time()), 1));
        Counts.of(jsonl("export", "--step", step).rows()).assertEqualTo(expected);
    }

    @Test
    void calendarStepsFiltersAndTotalsEqualAnIndependentCount() {
        ZoneId zone = ZoneId.of("Asia/Tokyo");
        List<Event> events = new Traffic(3, 40, 400).next(3_000);
        site.inZone(zone.getId()).send(events);
        site.catchUp();
        site.set("--zone");

        site.assertExact();
        assertStep(
                "week",
                events,
                time -> DateTimeFormatter.ISO_WEEK_DATE
                        .format(time.atZone(zone))
                        .substring(0, 8));
        assertStep("month", events, time -> YearMonth.from(time.atZone(zone)).toString());
        assertStep("year", events, time -> String.valueOf(time.atZone(zone).getYear()));

        LocalDate today = LocalDate.now(zone);
        Function<Integer, Long> viewsSince = days -> events.stream()
                .filter(event -> event.event().equals("view"))
                .filter(event -> LocalDate.ofInstant(event.time(), zone).isAfter(today.minusDays(days)))
                .count();
        Result compared = jsonl(
                "query",
                "--all",
                "--event",
                "view",
                "--compare",
                "--from",
                today.minusDays(39).toString(),
                "--to",
                today.toString());
        assertThat(compared.rows())
                .map(row -> row.get("count").asLong())
                .containsExactly(viewsSince.apply(80) - viewsSince.apply(40), viewsSince.apply(40));
        site.call("query", "0", "--kind", "agency").assertFailure(2, "take one of entity");
        assertThat(jsonl("query", "0", "--event", "share").err()).contains("no counts match", "never seen");
        site.call("query", "0", "--step", "hour").assertFailure(2, "resolution is day");
    }

    @ParameterizedTest
    @CsvSource({"America/St_Johns, 2025-03-09, 23, 2025-11-02, 25", "Europe/Berlin, 2025-03-30, 23, 2025-10-26, 25"})
    void anHourlyStoreKeepsEachHourOfShortAndLongDays(
            String id, LocalDate spring, int shorter, LocalDate autumn, int longer) {
        ZoneId zone = ZoneId.of(id);
        List<Event> events = Stream.of(spring, autumn)
                .map(day -> day.minusDays(1).atStartOfDay(zone))
                .flatMap(start -> IntStream.range(0, 4 * 75).mapToObj(quarter -> start.plusMinutes(15L * quarter)))
                .map(time -> view("1", time.toInstant()))
                .toList();
        site.inZone(id).set("--resolution", "hour").send(events);
        site.catchUp();

        site.assertExact();
        assertStep(
                "hour",
                events,
                time -> time.atZone(zone)
                        .truncatedTo(ChronoUnit.HOURS)
                        .toOffsetDateTime()
                        .toString());
        for (LocalDate day : List.of(spring, autumn)) {
            assertThat(jsonl("query", "1", "--step", "hour", "--from", day.toString(), "--to", day.toString())
                            .rows())
                    .hasSize(day.equals(spring) ? shorter : longer)
                    .allMatch(row -> row.get("count").asInt() == 4);
        }
    }

    @Test
    void retentionDropsOldMonthsAndLateEventsAndSaysSo() {
        ZonedDateTime now = ZonedDateTime.now(ZoneOffset.UTC);
        site.sendRecords(List.of(site.record(null, view("1", now.minusMonths(3).toInstant()))));
        site.send(List.of(view("1", now.minusMonths(2).toInstant()), view("1", now.toInstant())));
        site.catchUp();
        assertThat(site.counts().total()).isEqualTo(3);

        site.set("--retention", "3 months").call("expire", "--yes").assertSuccess();
        site.sendRecords(List.of(site.record(null, view("2", now.minusMonths(5).toInstant()))));
        site.send(List.of(view("2", now.toInstant())));
        site.catchUp();

        site.set("--retention").assertExact();
        assertThat(jsonl("query", "1").err())
                .contains(
                        "retention keeps nothing before " + YearMonth.from(now).minusMonths(2));
        assertThat(jsonl("query", "1", "--last", "30d").err()).doesNotContain("retention");
    }

    @Test
    void aStoreThatStartsLateSaysThatEarlierDaysAreIncomplete() {
        Instant now = Instant.now();
        Instant early = now.minus(3, ChronoUnit.DAYS);
        ProducerRecord<byte[], byte[]> old = site.record(0, view("1", early));
        site.sendRecords(List.of(new ProducerRecord<>(site.topic(), 0, early.toEpochMilli(), old.key(), old.value())));
        site.send(List.of(view("1", now)));
        String start = LocalDate.ofInstant(now, ZoneOffset.UTC).minusDays(1).toString();
        site.set("--start", start).catchUp();

        site.assertExact();
        assertThat(jsonl("query", "1", "--last", "7d").err()).contains("incomplete", "were not counted");
        assertThat(jsonl("query", "1", "--from", start).err()).doesNotContain("were not counted");
    }

    @Test
    void idsComeBackUnchangedAndSumsPass64Bits() {
        Instant time = Instant.parse("2025-05-01T12:00:00Z");
        List<String> ids = List.of("@alice", "=1+1", "a {b}\t,c", "é😀", "-5", "${x}", "\033[2J");
        site.send(ids.stream().map(id -> view(id, time)).toList());
        site.send(List.of(Event.of(123, "view").withTime(time), view("123", time)));
        site.send(Stream.of(time, time.plus(1, ChronoUnit.DAYS))
                .flatMap(day -> Traffic.inParts(view("big", day), Long.MAX_VALUE).stream())
                .toList());
        site.catchUp();

        site.assertExact();
        assertThat(jsonl(Stream.concat(Stream.of("query"), ids.stream()).toArray(String[]::new))
                        .rows())
                .map(row -> row.get("entity").asText())
                .isEqualTo(ids);
        assertThat(jsonl("query", "big", "--step", "month").out()).contains("\"count\":18446744073709551614}");
        assertThat(site.call("export", "--format", "csv").out())
                .contains("'=1+1", "'@alice")
                .doesNotContain("\033");
        assertThat(site.call("export").out()).contains("\\u001b[2J").doesNotContain("\033");
    }

    @Test
    void exportWritesUtf8InAnyLocaleEndsQuietlyOnAClosedPipeAndFailsOnAFullDisk() throws Exception {
        Instant now = Instant.now();
        site.send(List.of(
                Event.of(
                                IntStream.range(0, 500)
                                        .mapToObj(i -> "é".repeat(100) + i)
                                        .toList(),
                                "view")
                        .withTime(now),
                Event.of(
                                IntStream.range(500, 1_000)
                                        .mapToObj(i -> "é".repeat(100) + i)
                                        .toList(),
                                "view")
                        .withTime(now)));
        site.catchUp();

        Process head = export().start();
        try (BufferedReader lines = head.inputReader(UTF_8)) {
            assertThat(lines.readLine()).contains("ééé");
        }
        assertThat(errors(head)).isEmpty();
        assertThat(head.waitFor()).isZero();

        File full = new File("/dev/full");
        assumeTrue(full.exists(), "this system has no /dev/full");
        Process onFullDisk = export().redirectOutput(full).start();
        assertThat(errors(onFullDisk)).startsWith("tally: cannot write the results");
        assertThat(onFullDisk.waitFor()).isEqualTo(1);
    }

    private ProcessBuilder export() {
        List<String> command = new ArrayList<>(
                List.of(ChildProcess.JAVA, "-XX:TieredStopAtLevel=1", "-jar", TallyProcess.JAR.toString()));
        command.addAll(site.args("export", "--format", "jsonl"));
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().clear();
        builder.environment().put("LC_ALL", "C");
        return builder;
    }

    private static String errors(Process process) throws IOException {
        return new String(process.getErrorStream().readAllBytes(), UTF_8);
    }
}
