package dev.tally.decode;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.decode.value.ZoneOffsetCache;
import dev.tally.mapping.WireFormat;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimeDecodingTest {
    private static String time(String rules, String value) {
        return new Decoding(Decoding.mapping(rules, WireFormat.AUTO, false), "Asia/Kathmandu", null)
                .json("{'entity': 1, 'event': 'v', 'time': " + value + "}")
                .replace("entity 1 v 1 ", "");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            '2023-11-14T22:13:20Z'                        | 2023-11-14T22:13:20Z
            '2023-11-14 22:13:20.123456+00:00'            | 2023-11-14T22:13:20.123Z
            '2023-11-14t22:13:20,5z'                      | 2023-11-14T22:13:20.500Z
            '2023-11-14 22:13:20 UTC'                     | 2023-11-14T22:13:20Z
            '2023-11-14 22:13:20 -0330'                   | 2023-11-15T01:43:20Z
            '2023-11-14 22:13:20+01'                      | 2023-11-14T21:13:20Z
            '2023-11-14T22:13+01:00[Europe/Berlin]'       | 2023-11-14T21:13:00Z
            '2016-12-31T23:59:60Z'                        | 2016-12-31T23:59:59Z
            '2023-11-14 22:13'                            | 2023-11-14T16:28:00Z
            '2023-11-14'                                  | 2023-11-13T18:15:00Z
            '2023/11/14'                                  | 2023-11-13T18:15:00Z
            1700000000                                    | 2023-11-14T22:13:20Z
            1700000000.25                                 | 2023-11-14T22:13:20.250Z
            '1700000000.25'                               | 2023-11-14T22:13:20.250Z
            1700000000123                                 | 2023-11-14T22:13:20.123Z
            1.700000000123E12                             | 2023-11-14T22:13:20.123Z
            '1700000000123456'                            | 2023-11-14T22:13:20.123Z
            1700000000123456789                           | 2023-11-14T22:13:20.123Z
            '1700000000123456789'                         | 2023-11-14T22:13:20.123Z
            -619524000000                                 | 1950-05-15T14:00:00Z
            '2024-06-02T12:00:00Z'                        | 2024-06-02T12:00:00Z
            """)
    void timesAreReadAsPeopleWriteThem(String value, String instant) {
        assertThat(time("{}", value)).isEqualTo(instant);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "0",
                "'1970-01-01T00:00:00Z'",
                "'0001-01-01T00:00:00Z'",
                "'2024-06-02T12:00:01Z'",
                "20231314",
                "45244",
                "'2023-02-29'",
                "'2023-11-14T24:00'",
                "'2023-11-14T22:13:20+19:00'",
                "'01/02/2023'",
                "'1.7E+12'",
                "9223372036854775807",
                "-9223372036854775808",
                "1e999",
                "true",
                "[1700000000]"
            })
    void aTimeThatIsUnsetAmbiguousOrFarAheadIsRejected(String value) {
        assertThat(time("{}", value)).startsWith("bad-time: the time at time");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {time-format: millis}                          | 86400000                       | 1970-01-02T00:00:00Z
            {time-format: seconds}                         | 1700000000000                  | bad-time
            {time-format: yyyyMMdd, time-zone: UTC}        | 20231114                       | 2023-11-14T00:00:00Z
            {time-format: 'dd/MM/yyyy HH:mm'}              | '01/02/2023 06:00'             | 2023-02-01T00:15:00Z
            {time-format: 'dd/MMM/yyyy:HH:mm:ss Z'}        | '14/Nov/2023:22:13:20 +0100'   | 2023-11-14T21:13:20Z
            {time-format: dd/MM/yyyy}                      | '30/02/2023'                   | bad-time
            {time-zone: UTC}                               | '2023-11-14 22:13'             | 2023-11-14T22:13:00Z
            """)
    void aMappingCanStateTheFormatAndZone(String rules, String value, String result) {
        assertThat(time(rules, value)).startsWith(result);
    }

    @Test
    void aRecordWithNeitherTimeNorTimestampIsRejected() {
        Decoding own = Decoding.of("{}");
        own.timestamp = -1;

        assertThat(own.json("{'entity': 1, 'event': 'v'}")).startsWith("missing-field: no time");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Europe/Berlin", "Australia/Lord_Howe", "America/Sao_Paulo", "Pacific/Apia", "+05:45"})
    void localTimesAroundClockChangesAgreeWithTheJdk(String id) {
        ZoneId zone = ZoneId.of(id);
        ZoneOffsetCache clock = new ZoneOffsetCache(zone);
        Random random = new Random(1);
        LocalDateTime local = LocalDateTime.of(2011, 1, 1, 0, 0);
        while (local.getYear() < 2013) {
            local = local.plusMinutes(15L * (random.nextInt(12) - 4));
            assertThat(clock.toEpochMillis(local.toInstant(ZoneOffset.UTC).toEpochMilli()))
                    .isEqualTo(local.atZone(zone).toInstant().toEpochMilli());
        }
    }
}
