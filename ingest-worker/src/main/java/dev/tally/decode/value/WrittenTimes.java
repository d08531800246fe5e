package dev.tally.decode.value;

import java.text.Format;
import java.text.ParsePosition;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses dates and times as common tools write them. A change to the forms needs a new mapping version. */
final class WrittenTimes {
    private static final int LONGEST = 120;
    private static final Pattern SPACES = Pattern.compile("\\h+");
    /** JavaScript's name of the zone; Go's, and its monotonic clock; an ordinal's ending; the t of Sept. */
    private static final Pattern DECORATION = Pattern.compile(
            "(?<=[-+]\\d{4})( \\(.*\\)| [A-Z]{2,5}| [-+]\\d{2,4})?( m=\\S+)?$|(?<=\\d)(st|nd|rd|th)\\b|(?<=\\bSep)t\\b");

    private static final Pattern UTC = Pattern.compile("(?:UTC|GMT)([-+]\\d\\d)?(?![-+])");

    private static final DateTimeFormatter SECONDS = new DateTimeFormatterBuilder()
            .appendPattern("ss")
            .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
            .toFormatter();
    private static final DateTimeFormatter CLOCK = clock("H:mm[:", "");
    private static final List<DateTimeFormatter> CLOCKS = List.of(clock("h:mm[:", "[ ]a"), CLOCK, clock("HHmm[", ""));
    /** Only an offset, as abbreviations such as CST and IST name several zones. */
    private static final DateTimeFormatter ZONE = DateTimeFormatter.ofPattern("[[ ]XXX][[ ]XX][[ ]X][[ ]O]");

    private static final String WEEKDAY = "[EEEE][EEE][,][ ]";
    /** No text fits two of these. */
    private static final List<Format> FORMS = Stream.concat(
                    Stream.of(
                                    "uuuu-M-d",
                                    "uuuu/M/d",
                                    "uuuu.M.d",
                                    "uuuuMMdd",
                                    "d.M.uuuu",
                                    WEEKDAY + "d[.][ ][-][/][MMMM][MMM][.][,][ ][-][/]uuuu",
                                    WEEKDAY + "[MMMM][MMM][.][ ][-]d[,][ ][-]uuuu",
                                    "uuuu-MMM-d")
                            .map(WrittenTimes::withOptionalTime),
                    // As date, git and java.util.Date have it.
                    Stream.of(finish(start(WEEKDAY + "MMM d ")
                            .append(CLOCK)
                            .append(ZONE)
                            .appendPattern(" uuuu")
                            .append(ZONE))))
            .toList();

    private static final List<Format> EITHER_ORDER = Stream.of("d/M/uuuu", "M/d/uuuu", "d-M-uuuu", "M-d-uuuu")
            .map(WrittenTimes::withOptionalTime)
            .toList();

    /** A producer keeps to one form, so it is tried first. */
    private Format last = FORMS.get(0);

    /** What the text can mean: nothing, one time, or two if its day and month could be swapped. */
    List<TemporalAccessor> readings(String written) {
        if (written.length() > LONGEST) {
            return List.of();
        }
        String plain =
                DECORATION.matcher(SPACES.matcher(written).replaceAll(" ")).replaceAll("");
        String text = UTC.matcher(plain).replaceAll(name -> name.group(1) == null ? "Z" : name.group(1));
        TemporalAccessor time = parse(last, text);
        for (int i = 0; time == null && i < FORMS.size(); i++) {
            last = FORMS.get(i);
            time = parse(last, text);
        }
        if (time != null) {
            return List.of(time);
        }
        return EITHER_ORDER.stream()
                .flatMap(form -> Stream.ofNullable(parse(form, text)))
                .toList();
    }

    /** Unlike a formatter, a Format says no without an exception. */
    private static @Nullable TemporalAccessor parse(Format form, String text) {
        ParsePosition position = new ParsePosition(0);
        return form.parseObject(text, position) instanceof TemporalAccessor time
                        && position.getIndex() == text.length()
                        && time.isSupported(ChronoField.EPOCH_DAY)
                ? time
                : null;
    }

    private static DateTimeFormatter clock(String upToSeconds, String after) {
        return new DateTimeFormatterBuilder()
                .appendPattern(upToSeconds)
                .append(SECONDS)
                .optionalEnd()
                .appendPattern(after)
                .toFormatter();
    }

    private static Format withOptionalTime(String date) {
        DateTimeFormatterBuilder form = start(date);
        CLOCKS.forEach(clock -> form.optionalStart()
                .appendPattern("[,][ 'at'][ ]['T'][:][_]")
                .append(clock)
                .append(ZONE)
                .optionalEnd());
        return finish(form);
    }

    private static DateTimeFormatterBuilder start(String pattern) {
        return new DateTimeFormatterBuilder().parseCaseInsensitive().appendPattern(pattern);
    }

    private static Format finish(DateTimeFormatterBuilder form) {
        return form.toFormatter(Locale.ENGLISH)
                .withResolverStyle(ResolverStyle.STRICT)
                .toFormat();
    }
}
