package dev.tally.http.api;

import dev.tally.http.server.HttpService;
import dev.tally.http.server.HttpStatusException;
import dev.tally.http.server.Parameters;
import dev.tally.http.server.Reply;
import dev.tally.http.server.Routes;
import dev.tally.mapping.RecordLimits;
import dev.tally.query.counts.Answer;
import dev.tally.query.counts.Answer.Detail;
import dev.tally.query.counts.EventNames;
import dev.tally.query.counts.IncompleteRange;
import dev.tally.query.counts.Query;
import dev.tally.query.counts.Question;
import dev.tally.query.question.BadParameterException;
import dev.tally.query.question.Granularity;
import dev.tally.query.question.RequestedDates;
import dev.tally.query.question.SplitSelection;
import dev.tally.query.visitors.VisitorQuestion;
import dev.tally.store.read.CounterSource;
import dev.tally.support.HeapBudget;
import dev.tally.support.MemoryBudget;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/** GET and POST /v1/counts and /v1/visitors: checks a question against the limits and answers it. */
final class CountsEndpoint implements Routes.Endpoint {
    static final int MAX_ENTITIES = 20_000;
    static final int MAX_PERIODS = 10_000;
    /** Entities times periods, where each entity gets its series. */
    static final int MAX_ENTITY_PERIODS = 200_000;
    /** Counts in the entities' series, over all events. */
    static final int MAX_POINTS = 4_000_000;
    /** Counters over all entities. */
    static final int MAX_COUNTERS = 400_000;

    static final int MAX_CONDITIONS = 256;

    static final Map<String, Integer> PARAMETERS = Map.ofEntries(
            Map.entry("entity", MAX_ENTITIES),
            Map.entry("event", Answer.MAX_COUNTERS),
            Map.entry("where", MAX_CONDITIONS),
            Map.entry("by", RecordLimits.SPLIT_FIELDS),
            Map.entry("all", 1),
            Map.entry("kind", 1),
            Map.entry("from", 1),
            Map.entry("to", 1),
            Map.entry("last", 1),
            Map.entry("step", 1),
            Map.entry("compare", 1),
            Map.entry("compare-to", 1),
            Map.entry("zone", 1),
            Map.entry("partial", 1),
            Map.entry("format", 1),
            Map.entry("complete", 1),
            Map.entry("sum", 1),
            Map.entry("merge-events", 1),
            Map.entry("detail", 1));

    private static final int LARGE_ENTITY_PERIODS = 20_000;

    /** A period of a sum of visitors can take 16 KB while it is merged, so a hundred make an answer large. */
    private static final int MERGED_SKETCH_WEIGHT = 200;

    /** Redis's replies are held for so many entities at a time, at a guess of this much for each packed month. */
    private static final int ENTITIES_PER_ROUND = 2_000;

    private static final int BYTES_PER_ENTITY_MONTH = 256;
    private static final int TYPICAL_MONTHS_STORED = 14;

    private final CounterSource source;
    private final Clock clock;
    private final EventNames eventNames;
    private final CountsJson json = new CountsJson();
    // Large answers are queued: together they would run out of memory halfway, and all be refused.
    private final Semaphore largeAnswers = new Semaphore(HeapBudget.REQUESTS < 256 << 20 ? 1 : 2, true);

    CountsEndpoint(CounterSource source, Clock clock) {
        this.source = source;
        this.clock = clock;
        eventNames = new EventNames(source);
    }

    @Override
    public Reply answer(Request request) {
        return answer(request, false);
    }

    Reply answerAboutVisitors(Request request) {
        return answer(request, true);
    }

    private Reply answer(Request request, boolean visitors) {
        Parameters parameters = new Parameters(request, PARAMETERS);
        List<String> ids = Query.checkIds(parameters.all("entity"));
        boolean all = parameters.isOn("all", false);
        if (all != ids.isEmpty()) {
            throw new BadParameterException(
                    "entity", all ? "cannot be combined with all" : "is required, unless all is true");
        }
        RowReplies rows = RowReplies.askedFor(parameters, "json");
        boolean summed =
                parameters.isOn("sum", rows == null && request.getMethod().equals("POST"));
        Detail wanted = detail(parameters.one("detail"));
        Instant now = clock.instant();
        String step = rows != null && wanted == Detail.TOTALS ? Granularity.TOTAL.label() : parameters.one("step");
        Query.Filter open = asked(parameters, step);
        List<String> historyOf = ScopedAccess.readsAll(request) ? List.of() : ids;
        Query.Filter filter = open.with(RangeParameters.closed(open, historyOf, source, now));
        boolean mergeEvents = parameters.isOn("merge-events", false);
        if (mergeEvents && !visitors) {
            throw new BadParameterException("merge-events", "applies only to /v1/visitors");
        }
        Question question = visitors
                ? VisitorQuestion.of(source, filter, step != null, ids, now).mergingEvents(mergeEvents)
                : new Question.OfCounts(source, filter.on(source, now));
        Query query = question.query();
        long periods = query.timeline().size()
                + (query.previous() == null ? 0 : query.previous().size());
        if (periods > MAX_PERIODS) {
            throw new BadParameterException(
                    parameters.one("last") == null ? "from" : "last",
                    "makes " + periods + " periods, and the limit is " + MAX_PERIODS + ": take a longer step");
        }
        int groups = query.splits().groups();
        boolean withSum = summed || all || wanted == Detail.NONE;
        long entityPeriods = Math.max(1, ids.size()) * periods;
        long weight = groups * entityPeriods + (visitors && (all || summed) ? MERGED_SKETCH_WEIGHT * periods : 0);

        Supplier<Reply> work;
        if (rows != null) {
            // Rows cannot say that counters were left out, so only memory limits them.
            Detail detail = wanted == Detail.NONE ? Detail.NONE : Detail.SERIES;
            work = () -> {
                Answer answer = read(question, ids, detail, withSum, Answer.CounterLimits.NONE);
                return rows.ofCounters(question, answer, question.incompleteRanges(answer, now));
            };
        } else {
            boolean withPeriods = wanted != Detail.TOTALS;
            Detail detail = all ? Detail.NONE : chooseDetail(wanted, entityPeriods);
            Answer.CounterLimits limits = limits(query, ids.size(), periods, detail);
            work = () -> {
                Answer answer = read(question, ids, detail, withSum || detail != Detail.SERIES, limits);
                List<EventNames.Unknown> unknown = query.events().isEmpty() || !ScopedAccess.readsAll(request)
                        ? List.of()
                        : eventNames.unknown(query, answer.coverage(), answer.countedEvents());
                List<IncompleteRange> incomplete = ScopedAccess.shown(request, question.incompleteRanges(answer, now));
                return Reply.json(HttpStatus.OK_200, out -> {
                    CountsJson.writeUnknown(out, unknown);
                    RangeParameters.writeDefault(
                            out, open.dates(), query.timeline().step());
                    json.write(out, question, answer, incomplete, detail, withPeriods, now);
                });
            };
        }
        return weight < LARGE_ENTITY_PERIODS ? work.get() : withLargeAnswerPermit(work);
    }

    /** Takes no ids for the sum over all entities. */
    private static Answer read(
            Question question, List<String> ids, Detail detail, boolean summed, Answer.CounterLimits limits) {
        if (ids.isEmpty()) {
            return question.aboutAll(limits);
        }
        long months = Math.min(
                TYPICAL_MONTHS_STORED, 1 + question.query().whole().range().days() / 30);
        MemoryBudget.charge(Math.min(ids.size(), ENTITIES_PER_ROUND) * months * BYTES_PER_ENTITY_MONTH);
        return question.about(ids, detail, summed, limits);
    }

    /** Its range may have open ends. */
    static Query.Filter asked(Parameters parameters, @Nullable String step) {
        RequestedDates dates = RangeParameters.asked(parameters);
        return new Query.Filter(
                parameters.one("kind"),
                parameters.all("event"),
                SplitSelection.parse(parameters.all("where"), parameters.all("by")),
                dates,
                step == null ? dates.usualStep() : Granularity.parse(step),
                parameters.isOn("compare", false),
                parameters.isOn("partial", false));
    }

    private static Answer.CounterLimits limits(Query query, int entities, long periods, Detail detail) {
        int groups = query.splits().groups();
        int ofSum = counters(query, groups, MAX_POINTS / periods);
        if (detail == Detail.NONE) {
            return new Answer.CounterLimits(0, ofSum);
        }
        long share = Math.min(
                MAX_COUNTERS / entities, detail == Detail.SERIES ? MAX_POINTS / (entities * periods) : MAX_COUNTERS);
        return new Answer.CounterLimits(counters(query, groups, share), ofSum);
    }

    private static @Nullable Detail detail(@Nullable String text) {
        return text == null
                ? null
                : switch (text) {
                    case "series" -> Detail.SERIES;
                    case "totals" -> Detail.TOTALS;
                    case "none" -> Detail.NONE;
                    default -> throw new BadParameterException("detail", "must be series, totals or none");
                };
    }

    private static Detail chooseDetail(@Nullable Detail wanted, long entityPeriods) {
        boolean fits = entityPeriods <= MAX_ENTITY_PERIODS;
        if (wanted == Detail.SERIES && !fits) {
            throw new BadParameterException(
                    "detail", "can be series only while entities times periods is at most " + MAX_ENTITY_PERIODS);
        }
        return wanted != null ? wanted : fits ? Detail.SERIES : Detail.TOTALS;
    }

    /** How many counters to list, given how many fit. Events that are asked for by name must all fit. */
    private static int counters(Query query, long groups, long fitting) {
        if (groups > fitting) {
            throw new BadParameterException(
                    "by", "makes " + groups + " groups, and " + fitting + " fit with this many entities and periods");
        }
        if (query.events().size() * groups > fitting) {
            throw new BadParameterException(
                    "event", "takes at most " + fitting / groups + " values with this many entities and periods");
        }
        return (int) Math.min(Answer.MAX_COUNTERS * groups, fitting);
    }

    private Reply withLargeAnswerPermit(Supplier<Reply> work) {
        if (largeAnswers.getQueueLength() >= HttpService.MAX_THREADS / 2) {
            throw new HttpStatusException(HttpStatus.SERVICE_UNAVAILABLE_503, "too many large questions are waiting");
        }
        largeAnswers.acquireUninterruptibly();
        try {
            return work.get();
        } finally {
            largeAnswers.release();
        }
    }
}
