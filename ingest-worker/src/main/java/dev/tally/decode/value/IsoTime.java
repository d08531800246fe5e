package dev.tally.decode.value;

import dev.tally.decode.json.RecordInputStream;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import java.util.Arrays;

/**
 * Parses {@code yyyy-MM-dd[(T| )HH:mm[:ss[.f]][offset]]} from bytes. The JDK's formatters take several times as long
 * as all the rest of a record's decoding.
 */
public final class IsoTime {
    public static final long INVALID = Long.MIN_VALUE;

    private static final int DATE_LENGTH = 10;
    private static final long MINUTE_MILLIS = 60_000;
    private static final long DAY_MILLIS = 86_400_000;
    private static final int MOST_OFFSET_MINUTES = 18 * 60;
    /** As BigQuery exports times. */
    private static final byte[] UTC = "UTC".getBytes(StandardCharsets.US_ASCII);

    private final ZoneOffsetCache offsets;
    private byte[] text = {};
    private int at;
    private int end;
    private boolean failed;
    private int lastDate = -1;
    private long lastDateMillis;

    public IsoTime(ZoneOffsetCache offsets) {
        this.offsets = offsets;
    }

    public long parse(byte[] text, int start, int end) {
        if (this.text != text) {
            this.text = text;
        }
        this.at = RecordInputStream.skipBlanks(text, start, end);
        this.end = end;
        while (this.end > at && text[this.end - 1] == ' ') {
            this.end--;
        }
        failed = false;
        if (this.end - at < DATE_LENGTH
                || (text[at + 4] != '-' && text[at + 4] != '/')
                || text[at + 7] != text[at + 4]) {
            return INVALID;
        }
        long local = date();
        if (at < this.end) {
            failed |= !(take('T') || take(' ') || take('t'));
            local += timeOfDay();
        }
        if (failed) {
            return INVALID;
        }
        if (at == this.end) {
            return offsets.toEpochMillis(local);
        }
        long offset = offset();
        return failed || at != this.end ? INVALID : local - offset;
    }

    private long date() {
        int year = 100 * twoDigits(99) + twoDigits(99);
        at++;
        int month = twoDigits(12);
        at++;
        int day = twoDigits(31);
        int date = year << 9 | month << 5 | day;
        if (date != lastDate && !failed) {
            failed = month == 0 || day == 0 || day > Month.of(month).length(Year.isLeap(year));
            if (!failed) {
                lastDateMillis = LocalDate.of(year, month, day).toEpochDay() * DAY_MILLIS;
                lastDate = date;
            }
        }
        return lastDateMillis;
    }

    private long timeOfDay() {
        int minutes = 60 * twoDigits(23);
        failed |= !take(':');
        minutes += twoDigits(59);
        long millis = minutes * MINUTE_MILLIS;
        if (take(':')) {
            // A leap second belongs to the minute that it ends.
            millis += 1_000L * Math.min(twoDigits(60), 59);
            if (take('.') || take(',')) {
                failed |= !digitFollows();
                for (int weight = 100; digitFollows(); weight /= 10) {
                    millis += (long) weight * (text[at++] - '0');
                }
            }
        }
        return millis;
    }

    private long offset() {
        take(' ');
        if (take('Z') || take('z')) {
            return 0;
        }
        if (Arrays.equals(text, at, end, UTC, 0, UTC.length)) {
            at = end;
            return 0;
        }
        boolean behind = take('-');
        failed |= !behind && !take('+');
        int minutes = 60 * twoDigits(18);
        if (take(':') || digitFollows()) {
            minutes += twoDigits(59);
        }
        failed |= minutes > MOST_OFFSET_MINUTES;
        // Java's ZonedDateTime adds the zone's name, which changes nothing.
        if (take('[') && text[end - 1] == ']') {
            at = end;
        } else {
            failed |= text[at - 1] == '[';
        }
        return (behind ? -minutes : minutes) * MINUTE_MILLIS;
    }

    private int twoDigits(int most) {
        int number = at + 2 <= end ? (int) CellChecks.digits(text, at, at + 2) : -1;
        if (number < 0 || number > most) {
            failed = true;
            return 0;
        }
        at += 2;
        return number;
    }

    private boolean digitFollows() {
        return at < end && text[at] >= '0' && text[at] <= '9';
    }

    private boolean take(char expected) {
        boolean there = at < end && text[at] == expected;
        if (there) {
            at++;
        }
        return there;
    }
}
