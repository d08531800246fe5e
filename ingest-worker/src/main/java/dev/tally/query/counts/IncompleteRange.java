package dev.tally.query.counts;

import dev.tally.event.Partition;
import dev.tally.event.Periods;
import dev.tally.event.Series;
import dev.tally.query.question.Timeline;
import dev.tally.store.format.Coverage;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A part of the range, both ends included, whose counts may be less than what happened.
 *
 * @param only the store's periods that it touches; empty if it touches all between its ends
 */
public record IncompleteRange(Reason reason, Instant from, Instant to, String message, List<Integer> only) {
    /** Counts older than this are no longer merely a flush away. */
    private static final Duration STALE = Duration.ofMinutes(1);

    public IncompleteRange(Reason reason, Instant from, Instant to, String message) {
        this(reason, from, to, message, List.of());
    }

    public enum Reason {
        CATCHING_UP,
        BEHIND,
        STOPPED,
        BEFORE_START,
        GAP,
        EXPIRED,
        NO_MINUTES,
        OVERFLOW,
        SWITCHED_OFF,
        NOT_RECOUNTED,
        NOT_SPLIT,
        NOT_LISTED;

        public String label() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    /** Empty if the answer is complete. */
    public static List<IncompleteRange> find(Coverage coverage, Timeline timeline, Instant now) {
        Instant start = timeline.start();
        Instant end = timeline.end();
        ZoneId zone = timeline.zone();
        List<IncompleteRange> all = new ArrayList<>();
        Instant asOf = coverage.asOf();
        if (asOf == null) {
            String what =
                    coverage.neverCaughtUp() ? "a first count or a recount" : "the count of a new topic or partition";
            all.add(new IncompleteRange(Reason.CATCHING_UP, start, end, what + " has not caught up yet"));
        } else if (asOf.plus(STALE).isBefore(now)) {
            all.add(new IncompleteRange(
                    Reason.BEHIND, asOf, end, "no worker has caught up with Kafka since " + shown(asOf, zone)));
        }
        if (!coverage.stopped().isEmpty()) {
            // The records that wait, or were lost, may be events of any period.
            all.add(new IncompleteRange(Reason.STOPPED, start, end, stoppedMessage(coverage.stopped())));
        }
        for (Coverage.Hole hole : coverage.holes()) {
            Instant from = hole.from();
            String until = shown(hole.to(), zone);
            String span = from == null ? "up to " + until : "from " + shown(from, zone) + " to " + until;
            all.add(new IncompleteRange(
                    hole.gap() ? Reason.GAP : Reason.BEFORE_START,
                    from == null ? start : from,
                    hole.to(),
                    hole.gap()
                            ? "events " + span + " may have been lost in a gap"
                            : "records " + span + " were not counted"));
        }
        if (coverage.floor() != null) {
            Instant kept = coverage.floor()
                    .atDay(1)
                    .atStartOfDay(timeline.periods().zone())
                    .toInstant();
            all.add(new IncompleteRange(
                    Reason.EXPIRED, start, kept.minusMillis(1), "retention keeps nothing before " + coverage.floor()));
        }
        if (timeline.covered().isOfMinutes()) {
            Instant from = coverage.minutesFrom();
            all.add(new IncompleteRange(
                    Reason.NO_MINUTES,
                    start,
                    from.minusMillis(1),
                    from.toEpochMilli() >= Periods.END_OF_MINUTES
                            ? "a shard does not keep minutes yet"
                            : "the store has all its minutes only from " + shown(from, zone) + " on"));
        }
        if (coverage.parked() > 0) {
            all.add(new IncompleteRange(
                    Reason.OVERFLOW, start, end, coverage.parked() + " increments were parked to avoid an overflow"));
        }
        coverage.unsplit().forEach(unsplit -> all.add(notSplit(unsplit, timeline.periods())));
        all.replaceAll(incomplete -> incomplete.within(start, end));
        all.removeIf(incomplete -> incomplete.from.isAfter(incomplete.to));
        return all;
    }

    private static String stoppedMessage(Set<Partition> stopped) {
        String first =
                stopped.stream().map(Partition::toString).sorted().findFirst().orElseThrow();
        return "counting has stopped in the partition " + first
                + (stopped.size() > 1 ? " and " + (stopped.size() - 1) + " more" : "") + ": `tally offsets` says why";
    }

    private static IncompleteRange notSplit(Coverage.Unsplit unsplit, Periods periods) {
        int first = unsplit.periods().get(0);
        int last = unsplit.periods().get(unsplit.periods().size() - 1);
        LocalDate from = periods.date(first);
        LocalDate to = periods.date(last);
        boolean lacksField = unsplit.unlisted().isEmpty();
        String cause = lacksField
                ? "were made without the split field " + unsplit.field() + ", and are taken as "
                : "may date from when " + unsplit.field() + " did not list " + String.join(", ", unsplit.unlisted())
                        + ", which then counted as ";
        return new IncompleteRange(
                lacksField ? Reason.NOT_SPLIT : Reason.NOT_LISTED,
                periods.start(first).toInstant(),
                periods.start(last + 1).toInstant().minusMillis(1),
                "counts " + (from.equals(to) ? "of " + from : "from " + from + " to " + to) + ", such as "
                        + unsplit.example().event() + " of " + unsplit.example().kind()
                        + ", " + cause + Series.OTHER,
                unsplit.periods());
    }

    /** Those of the timeline's keys whose period an incomplete range touches. */
    public static int[] keys(List<IncompleteRange> incompleteRanges, Timeline timeline, int[] keys) {
        boolean[] touched = new boolean[keys.length];
        for (IncompleteRange whole : incompleteRanges) {
            IncompleteRange part = whole.within(timeline.start(), timeline.end());
            if (!part.only.isEmpty()) {
                Set<Integer> some = part.only.stream()
                        .filter(timeline::covers)
                        .map(timeline::key)
                        .collect(Collectors.toSet());
                for (int i = 0; i < keys.length; i++) {
                    touched[i] |= some.contains(keys[i]);
                }
            } else if (!part.from.isAfter(part.to)) {
                int first = timeline.key(part.from);
                int last = timeline.key(part.to);
                for (int i = 0; i < keys.length; i++) {
                    touched[i] |= keys[i] >= first && keys[i] <= last;
                }
            }
        }
        return IntStream.range(0, keys.length)
                .filter(i -> touched[i])
                .map(i -> keys[i])
                .toArray();
    }

    public IncompleteRange within(Instant start, Instant end) {
        return new IncompleteRange(
                reason, from.isBefore(start) ? start : from, to.isAfter(end) ? end : to, message, only);
    }

    public static String shown(Instant time, ZoneId zone) {
        return time.truncatedTo(ChronoUnit.SECONDS)
                .atZone(zone)
                .toOffsetDateTime()
                .toString();
    }
}
