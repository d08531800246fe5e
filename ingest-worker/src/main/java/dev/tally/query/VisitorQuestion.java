package dev.tally.query;

import dev.tally.event.Series;
import dev.tally.mapping.Limits;
import dev.tally.store.CounterSource;
import dev.tally.store.Coverage;
import dev.tally.store.Sketch;
import dev.tally.store.SketchName;
import dev.tally.store.Switches;
import java.time.Instant;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A query about distinct visitors. Every figure in its answers is an estimate.
 *
 * @param widened whether the query has more days than were asked for, as the entities' visitors are kept by month
 */
public record VisitorQuestion(CounterSource source, Query query, Switches switches, boolean widened)
        implements Question {
    private static final String SITE = "";

    /** Takes no ids for the whole site. Unless its step was chosen, the filter's gives way to the shortest there is. */
    public static VisitorQuestion of(
            CounterSource source, Query.Filter filter, boolean stepChosen, List<String> ids, Instant now) {
        if (!filter.splits().equals(Splits.NONE)) {
            throw new BadParameter(
                    filter.splits().by().isEmpty() ? "where" : "by", "does not apply to visitors, which are not split");
        }
        if (filter.step() == Step.HOUR) {
            throw new BadParameter("step", "cannot be hour, since visitors are kept by day or by month");
        }
        Query asked = filter.on(source, now);
        Switches switches = source.visitorSwitches(ids.isEmpty() ? SITE : ids.get(0));
        if (ids.isEmpty() || !isKeptByMonth(asked, switches)) {
            return new VisitorQuestion(source, asked, switches, false);
        }
        boolean tooShort = filter.step() == Step.DAY || filter.step() == Step.WEEK;
        if (tooShort && stepChosen) {
            throw new BadParameter(
                    "step", "must be month, year or total, since these visitors are kept by month: see uniques-by");
        }
        DateRange range = asked.timeline().range();
        Dates months = new Dates(
                range.from().withDayOfMonth(1), YearMonth.from(range.to()).atEndOfMonth(), null);
        Query query = new Query.Filter(
                        filter.kind(),
                        filter.events(),
                        Splits.NONE,
                        months,
                        tooShort ? Step.MONTH : filter.step(),
                        filter.compare(),
                        filter.partial())
                .on(source.periods(), now);
        return new VisitorQuestion(
                source, query, switches, !query.timeline().range().equals(range));
    }

    private static boolean isKeptByMonth(Query query, Switches switches) {
        Instant earliest = query.whole()
                .range()
                .from()
                .withDayOfMonth(1)
                .atStartOfDay(query.timeline().periods().zone())
                .minusHours(Limits.HOURS_AHEAD)
                .toInstant();
        return switches.anySince(earliest, rule -> !rule.byDay() && rule.meets(query.kind(), query.events()));
    }

    /** Whether visitors have ever been counted for any kind and event that is asked about. */
    public boolean isEnabled() {
        return switches.rules().anyMatch(rule -> rule.meets(query.kind(), query.events()));
    }

    @Override
    public Answer about(List<String> ids, Answer.Detail detail, boolean summed, Answer.Room room) {
        if (!isEnabled()) {
            return nothing(detail == Answer.Detail.NONE ? List.of() : ids, summed);
        }
        Audience together = new Audience(query.timeline());
        return Answer.gather(
                query,
                ids,
                detail,
                room,
                next -> read(ids, summed ? together : null, next),
                summed ? parts -> parts.accept(together.estimates()) : null);
    }

    @Override
    public Answer aboutAll(Answer.Room room) {
        if (!isEnabled()) {
            return nothing(List.of(), true);
        }
        Audience site = new Audience(query.timeline());
        return Answer.gather(
                query,
                List.of(),
                Answer.Detail.NONE,
                room,
                next -> readSketches(List.of(), site::add),
                parts -> parts.accept(site.estimates()));
    }

    private Answer nothing(List<String> ids, boolean summed) {
        return new Answer(
                ids.stream().map(id -> EntityCounts.of(id, List.of())).toList(),
                summed ? EntityCounts.of(SITE, List.of()) : null,
                query.read(source, List.of(), entity -> {}));
    }

    private Coverage read(List<String> ids, @Nullable Audience together, Consumer<EntityCounts> next) {
        Map<String, Audience> open = new HashMap<>();
        return readSketches(ids, new CounterSource.SketchVisitor() {
            @Override
            public void add(SketchName name, Sketch sketch) {
                open.computeIfAbsent(name.entity(), unused -> new Audience(query.timeline()))
                        .add(name, sketch);
                if (together != null) {
                    together.add(name, sketch);
                }
            }

            @Override
            public void endEntity(String entity) {
                Audience audience = open.remove(entity);
                next.accept(EntityCounts.of(entity, audience == null ? List.of() : audience.estimates()));
            }
        });
    }

    private Coverage readSketches(List<String> ids, CounterSource.SketchVisitor visitor) {
        Coverage coverage = source.readSketches(ids, query.selection(), visitor);
        query.admit(coverage);
        return coverage;
    }

    /** Why there are no visitors for what is asked about, if they are not enabled. */
    public String whyNotEnabled() {
        return new Omissions(query, switches).neverMessage(query.events());
    }

    /** For which kinds and events visitors are on now, in words. */
    public String inForce() {
        return new Omissions(query, switches).inForce();
    }

    @Override
    public List<Shortfall> shortfalls(Answer answer, Instant now) {
        List<Series> found = Stream.concat(answer.entities().stream(), Stream.ofNullable(answer.sum()))
                .flatMap(entity -> entity.counters().stream())
                .map(Counter::series)
                .distinct()
                .toList();
        List<Shortfall> all = new ArrayList<>(Question.super.shortfalls(answer, now));
        all.addAll(new Omissions(query, switches).find(found));
        return all;
    }
}
