package dev.tally.store.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tally.batch.SketchUpdates;
import dev.tally.event.Series;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.Arrays;

/**
 * Whose visitors a sketch holds.
 *
 * @param entity empty for a shard's part of the whole site
 * @param day of the month, or 0 for all of it
 */
public record SketchName(String entity, Series series, YearMonth month, int day) {
    /** A tab and two digits. */
    private static final int DAY_BYTES = 3;

    /** Takes what a batch hands to a {@link SketchUpdates.Visitor}. */
    public static SketchName of(int date, byte[] subject) {
        return parse(KeyNames.month(date / 100), member(subject, date % 100));
    }

    /** The name within its month's index. */
    public static byte[] member(byte[] subject, int day) {
        byte[] member = Arrays.copyOf(subject, subject.length + DAY_BYTES);
        member[subject.length] = Series.SEPARATOR;
        member[subject.length + 1] = (byte) ('0' + day / 10);
        member[subject.length + 2] = (byte) ('0' + day % 10);
        return member;
    }

    public static SketchName parse(YearMonth month, byte[] member) {
        int entityEnd = 0;
        while (member[entityEnd] != SketchUpdates.AFTER_ENTITY) {
            entityEnd++;
        }
        int seriesEnd = member.length - DAY_BYTES;
        return new SketchName(
                new String(member, 0, entityEnd, UTF_8),
                Series.parse(new String(member, entityEnd + 1, seriesEnd - entityEnd - 1, UTF_8)),
                month,
                (member[seriesEnd + 1] - '0') * 10 + member[seriesEnd + 2] - '0');
    }

    public LocalDate firstDay() {
        return month.atDay(Math.max(1, day));
    }

    public LocalDate lastDay() {
        return day == 0 ? month.atEndOfMonth() : month.atDay(day);
    }

    /** The day or the month, in ISO 8601. */
    public String period() {
        return day == 0 ? month.toString() : firstDay().toString();
    }
}
