package dev.tally.decode;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.mapping.Mapping;
import dev.tally.mapping.WireFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the current version reads, beside what a recorded version 1 must go on reading. */
class MappingVersionsTest {
    private static String read(int version, String rules, String members) {
        String text = Decoding.mapping(rules, WireFormat.AUTO, false)
                .toJson()
                .replaceFirst("\"format\":\\d+", "\"format\":" + version);
        return new Decoding(Mapping.fromJson(text), "UTC", null)
                .json("{'entity': 1, 'event': 'v', " + members + "}")
                .replace("entity 1 v ", "")
                .replaceFirst("(?s)^([a-z-]+): .*", "$1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            1 Dec 2023                                        | 2023-12-01T00:00:00Z
            01-DEC-2023 09:05                                 | 2023-12-01T09:05:00Z
            1st Sept 2023                                     | 2023-09-01T00:00:00Z
            01Dec2023:09:05:00                                | 2023-12-01T09:05:00Z
            Friday, December 1, 2023 at 9:05\u202fPM          | 2023-12-01T21:05:00Z
            Dec. 1, 2023, 12:05:00 am                         | 2023-12-01T00:05:00Z
            May 1, 2023                                       | 2023-05-01T00:00:00Z
            2023-12-01 9:05:00                                | 2023-12-01T09:05:00Z
            2023-12-01 09:05:00 PM                            | 2023-12-01T21:05:00Z
            2023/2/1                                          | 2023-02-01T00:00:00Z
            2023.12.01                                        | 2023-12-01T00:00:00Z
            01.12.2023 09:05                                  | 2023-12-01T09:05:00Z
            25/12/2023                                        | 2023-12-25T00:00:00Z
            12/25/2023 1:00 PM                                | 2023-12-25T13:00:00Z
            2/2/2023                                          | 2023-02-02T00:00:00Z
            20231201T233000Z                                  | 2023-12-01T23:30:00Z
            20231201T233000.5+0530                            | 2023-12-01T18:00:00.500Z
            2023-12-01 09:00:00 +0000 UTC                     | 2023-12-01T09:00:00Z
            2023-12-01 09:00:00.25 +0100 CET m=+0.0001        | 2023-12-01T08:00:00.250Z
            Fri, 01 Dec 2023 09:00:00 GMT                     | 2023-12-01T09:00:00Z
            01/Dec/2023:09:00:00 +0100                        | 2023-12-01T08:00:00Z
            Fri Dec  1 09:00:00 UTC 2023                      | 2023-12-01T09:00:00Z
            Fri Dec 1 09:00:00 2023 -0500                     | 2023-12-01T14:00:00Z
            Fri Dec 01 2023 09:00:00 GMT+0100 (Central Time)  | 2023-12-01T08:00:00Z
            Dec 1, 2023, 9:00 AM GMT+1                        | 2023-12-01T08:00:00Z
            20231201                                          | 2023-12-01T00:00:00Z
            20231201233059                                    | 2023-12-01T23:30:59Z
            20231201233059123                                 | 2023-12-01T23:30:59.123Z
            01/12/2023                                        | bad-time
            1-Dec-23                                          | bad-time
            Dec 2023                                          | bad-time
            31 Nov 2023                                       | bad-time
            Mon, 01 Dec 2023 09:00:00 GMT                     | bad-time
            2023-12-01 09:00:00 CST                           | bad-time
            2023-12-01 13:00 PM                               | bad-time
            2023-12-01 9:00 +01:00 +02:00                     | bad-time
            """)
    void aTimeThatVersion1RejectsIsReadIfItHasOneMeaning(String written, String time) {
        assertThat(read(1, "{}", "'time': '" + written + "'")).isEqualTo("bad-time");
        assertThat(read(2, "{}", "'time': '" + written + "'")).endsWith(time);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {}                    | 'time': 202312012330           | 1 1976-05-30T13:46:52.330Z | 1 2023-12-01T23:30:00Z
            {}                    | 'time': '202312012330.0'       | 1 1976-05-30T13:46:52.330Z | 1 2023-12-01T23:30:00Z
            {time-format: millis} | 'time': 202312012330           | 1 1976-05-30T13:46:52.330Z | 1 1976-05-30T13:46:52.330Z
            {}                    | 'time': 231201233000           | 1 1977-04-29T22:33:53Z     | bad-time
            {}                    | 'time': '011220232330'         | bad-time                   | bad-time
            {}                    | 'time': '01122023233000'       | 1 2005-07-22T09:07:13Z     | bad-time
            {}                    | 'time': '1899-12-31'           | 1 1899-12-31T00:00:00Z     | bad-time
            {}                    | 'time': '1900-01-01'           | 1 1900-01-01T00:00:00Z     | 1 1900-01-01T00:00:00Z
            {}                    | 'count': 10000000000000001     | 10000000000000001          | over-limit
            {}                    | 'count': -9223372036854775808  | -9223372036854775808       | over-limit
            {}                    | 'count': '1,200'               | bad-value                  | 1200
            {}                    | 'count': '-1,234,567.00'       | bad-value                  | -1234567
            {}                    | 'count': '1.234.567'           | bad-value                  | 1234567
            {}                    | 'count': '1.234,00'            | bad-value                  | 1234
            {}                    | 'count': '1\u00a0234'          | bad-value                  | 1234
            {}                    | 'count': '12,34,567'           | bad-value                  | 1234567
            {}                    | 'count': '57,0'                | bad-value                  | 57
            {}                    | 'count': '1.234'               | bad-value                  | bad-value
            {}                    | 'count': '1,23'                | bad-value                  | bad-value
            {}                    | 'count': '0,500'               | bad-value                  | bad-value
            {}                    | 'count': '1,234.5'             | bad-value                  | bad-value
            {id: [a, b]}          | 'a': 'NULL', 'b': 'x'          | 1; id NULL                 | 1; id x
            {id: [a, b, c]}       | 'b': 'NULL', 'c': 'none'       | 1; id NULL                 | 1
            {}                    | 'id': 'nullable'               | 1; id nullable             | 1; id nullable
            {}                    | 'id': 0                        | 1; id 0                    | 1; id 0
            {uniques: true}       | 'visitor': 'undefined'         | 1 [undefined in entity v]  | 1
            {where: {r: {not: true}}}     | 'r': {'boolean': true}                | 1  | ``
            {where: {r: {not: true}}}     | 'r': {'boolean': false}               | 1  | 1
            {where: {r: {not: true}}}     | 'r': {'boolean': false, 'x': 1}       | 1  | bad-value
            {where: {r: {not: true}}}     | 'r': {'is': true}                     | 1  | bad-value
            {where: {r: {not: true}}}     | 'r': [true]                           | 1  | bad-value
            {where: {r: {not: true}}}     | 'r': 't'                              | 1  | ``
            {where: {r: false}}           | 'r': 0                                | `` | 1
            {where: {r: 200}}             | 'r': '200.0'                          | `` | 1
            {where: {r.boolean: true}}    | 'r': {'boolean': true}                | 1  | 1
            {where: {'r[]': {not: a}}}    | 'r': 'a'                              | 1  | bad-value
            {where: {'r[]': a}}           | 'r': {'array': [{}, 'a']}             | `` | 1
            {where: {r: a, type: track}}  | 'r': {}, 'type': 'page'               | `` | ``
            {where: {u.r: {not: true}}}   | 'u': {'shop.User': {'r': true}}       | 1  | ``
            {where: {u.r: {not: true}}}   | 'u': {'map': {'r': true}, 'other': 1} | 1  | 1
            {split: {d: [tv]}}            | 'd': {'string': 'tv'}                 | 1 d=other | 1 d=tv
            {split: {d: [tv]}}            | 'props': {'map': {'d': 'tv'}}         | 1 d=other | 1 d=tv
            {split: {d: [tv]}}            | 'd': {'name': 'tv'}                   | 1 d=other | bad-value
            {split: {d: [tv]}}            | 'd': ['tv']                           | 1 d=other | bad-value
            """)
    void eachVersionReadsByItsOwnRules(String rules, String members, String first, String second) {
        assertThat(read(1, rules, members)).isEqualTo(first);
        assertThat(read(2, rules, members)).isEqualTo(second);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "NULL",
                "\\\\N",
                "undefined",
                "None",
                " nan ",
                "#N/A",
                " ",
                "00000000-0000-0000-0000-000000000000"
            })
    void aPlaceholderIsNoId(String id) {
        assertThat(read(1, "{}", "'id': '" + id + "'")).contains("; id");
        assertThat(read(2, "{}", "'id': '" + id + "'")).isEqualTo("1");
    }

    @Test
    void theLimitHoldsForARecordsCountsTogether() {
        assertThat(read(2, "{entity: list, count: n}", "'list': [1, 1], 'n': 5000000000000001"))
                .isEqualTo("over-limit");
    }
}
