package dev.tally.query.visitors;

import dev.tally.event.Series;
import dev.tally.mapping.RecordLimits;
import dev.tally.query.counts.Answer;
import dev.tally.query.counts.EntityCounts;
import dev.tally.query.counts.IncompleteRange;
import dev.tally.query.counts.Query;
import dev.tally.query.counts.Question;
import dev.tally.query.counts.SeriesCounts;
import dev.tally.query.question.BadParameterException;
import dev.tally.query.question.DateRange;
import dev.tally.query.question.Granularity;
import dev.tally.query.question.RequestedDates;
import dev.tally.query.question.SplitSelection;
import dev.tally.store.format.Coverage;
import dev.tally.store.format.Sketch;
import dev.tally.store.format.SketchName;
import dev.tally.store.format.VisitorRuleHistory;
import dev.tally.store.read.CounterSource;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneId;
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
 * @param acrossEvents whether each kind's events are merged into one counter
 */
public record VisitorQuestion(
        CounterSource source, Query query, VisitorRuleHistory ruleHistory, boolean widened, boolean acrossEvents)
        implements Question {
    private static final String SITE = "";
    private static final String ANY_EVENT = "*";

    /** Takes no ids for the whole site. Unless its step was chosen, the filter's gives way to the shortest there is. */
    public static VisitorQuestion of(
            CounterSource source, Query.Filter filter, boolean stepChosen, List<String> ids, Instant now) {
        if (!filter.splits().equals(SplitSelection.NONE)) {
            throw new BadParameterException(
                    filter.splits().by().isEmpty() ? "where" : "by", "does not apply to visitors, which are not split");
        }
        String why = ", since visitors are kept by day or by month";
        if (filter.dates().minutes() > 0) {
            throw new BadParameterException("last", "must be whole days" + why);
        }
        if (filter.step() == Granularity.HOUR || filter.step() == Granularity.MINUTE) {
            throw new BadParameterException("step", "cannot be " + filter.step().label() + why);
        }
        ZoneId zone = source.periods().zone();
        if (!filter.dates().zoneOr(zone).getRules().equals(zone.getRules())) {
            throw new BadParameterException("zone", "must be the store's own" + why);
        }
        Query asked = filter.on(source, now);
        VisitorRuleHistory ruleHistory = source.visitorRuleHistory(ids.isEmpty() ? SITE : ids.get(0));
        if (ids.isEmpty() || !isKeptByMonth(asked, ruleHistory)) {
            return new VisitorQuestion(source, asked, ruleHistory, false, false);
        }
        boolean tooShort = filter.step() == Granularity.DAY || filter.step() == Granularity.WEEK;
        if (tooShort && stepChosen) {
            throw new BadParameterException(
                    "step", "must be month, year or total, since these visitors are kept by month: see uniques-by");
        }
        DateRange range = asked.timeline().range();
        RequestedDates months = filter.dates()
                .between(
                        range.from().withDayOfMonth(1),
                        YearMonth.from(range.to()).atEndOfMonth());
        Query query = new Query.Filter(
                        filter.kind(),
                        filter.events(),
                        SplitSelection.NONE,
                        months,
                        tooShort ? Granularity.MONTH : filter.step(),
                        filter.compare(),
                        filter.partial())
                .on(source.periods(), now);
        return new VisitorQuestion(
                source, query, ruleHistory, !query.timeline().range().equals(range), false);
    }

    public VisitorQuestion mergingEvents(boolean merged) {
        return new VisitorQuestion(source, query, ruleHistory, widened, merged);
    }

    private SketchName asCounted(SketchName name) {
        return acrossEvents
                ? new SketchName(name.entity(), new Series(name.series().kind(), ANY_EVENT), name.month(), name.day())
                : name;
    }

    private static boolean isKeptByMonth(Query query, VisitorRuleHistory ruleHistory) {
        Instant earliest = query.whole()
                .range()
                .from()
                .withDayOfMonth(1)
                .atStartOfDay(query.timeline().periods().zone())
                .minusHours(RecordLimits.HOURS_AHEAD)
                .toInstant();
        return ruleHistory.anySince(earliest, rule -> !rule.byDay() && rule.meets(query.kind(), query.events()));
    }

    /** Whether visitors have ever been counted for any kind and event that is asked about. */
    public boolean isEnabled() {
        return ruleHistory.rules().anyMatch(rule -> rule.meets(query.kind(), query.events()));
    }

    @Override
    public Answer about(List<String> ids, Answer.Detail detail, boolean summed, Answer.CounterLimits limits) {
        if (!isEnabled()) {
            return emptyAnswer(detail == Answer.Detail.NONE ? List.of() : ids, summed);
        }
        MergedVisitors together = new MergedVisitors(query);
        return Answer.collect(
                query,
                ids,
                detail,
                limits,
                next -> read(ids, summed ? together : null, next),
                summed ? parts -> parts.accept(together.estimates()) : null);
    }

    @Override
    public Answer aboutAll(Answer.CounterLimits limits) {
        if (!isEnabled()) {
            return emptyAnswer(List.of(), true);
        }
        MergedVisitors site = new MergedVisitors(query);
        return Answer.collect(
                query,
                List.of(),
                Answer.Detail.NONE,
                limits,
                next -> readSketches(List.of(), (name, sketch) -> site.add(asCounted(name), sketch)),
                parts -> parts.accept(site.estimates()));
    }

    private Answer emptyAnswer(List<String> ids, boolean summed) {
        return new Answer(
                ids.stream().map(id -> EntityCounts.of(id, List.of())).toList(),
                summed ? EntityCounts.of(SITE, List.of()) : null,
                query.read(source, List.of(), entity -> {}));
    }

    private Coverage read(List<String> ids, @Nullable MergedVisitors together, Consumer<EntityCounts> next) {
        Map<String, MergedVisitors> byEntity = new HashMap<>();
        return readSketches(ids, new CounterSource.SketchVisitor() {
            @Override
            public void add(SketchName name, Sketch sketch) {
                byEntity.computeIfAbsent(name.entity(), unused -> new MergedVisitors(query))
                        .add(asCounted(name), sketch);
                if (together != null) {
                    together.add(asCounted(name), sketch);
                }
            }

            @Override
            public void endEntity(String entity) {
                MergedVisitors visitors = byEntity.remove(entity);
                next.accept(EntityCounts.of(entity, visitors == null ? List.of() : visitors.estimates()));
            }
        });
    }

    private Coverage readSketches(List<String> ids, CounterSource.SketchVisitor visitor) {
        Coverage coverage = source.readSketches(ids, query.selection(), visitor);
        query.requireCaughtUp(coverage);
        return coverage;
    }

    /** Why there are no visitors for what is asked about, if they are not enabled. */
    public String whyNotEnabled() {
        return new VisitorGaps(query, ruleHistory).neverMessage(query.events());
    }

    /** For which kinds and events visitors are on now, in words. */
    public String describeCurrentRules() {
        return new VisitorGaps(query, ruleHistory).describeCurrentRules();
    }

    @Override
    public List<IncompleteRange> incompleteRanges(Answer answer, Instant now) {
        List<Series> found = Stream.concat(answer.entities().stream(), Stream.ofNullable(answer.sum()))
                .flatMap(entity -> entity.counters().stream())
                .map(SeriesCounts::series)
                .distinct()
                .toList();
        List<IncompleteRange> all = new ArrayList<>(Question.super.incompleteRanges(answer, now));
        all.addAll(new VisitorGaps(query, ruleHistory).find(acrossEvents ? mergedSeries() : found));
        return all;
    }

    /** A merged answer does not name them. */
    private List<Series> mergedSeries() {
        return ruleHistory
                .rules()
                .filter(rule -> rule.meets(query.kind(), query.events())
                        && ruleHistory.anySince(query.whole().start(), rule::equals))
                .map(rule -> new Series(rule.kind(), rule.event()))
                .distinct()
                .toList();
    }
}
