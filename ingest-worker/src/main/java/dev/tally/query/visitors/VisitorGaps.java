package dev.tally.query.visitors;

import dev.tally.event.Series;
import dev.tally.fault.Suggestion;
import dev.tally.query.counts.IncompleteRange;
import dev.tally.query.counts.Query;
import dev.tally.query.question.Timeline;
import dev.tally.store.format.SketchName;
import dev.tally.store.format.VisitorRuleHistory;
import dev.tally.store.format.VisitorRuleHistory.Rule;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Says which of the visitors that a query asks about were not counted, always or for a time. */
record VisitorGaps(Query query, VisitorRuleHistory ruleHistory) {
    /** Covers what was asked about, by name or not, and what the answer holds besides. */
    List<IncompleteRange> find(List<Series> found) {
        List<IncompleteRange> all = new ArrayList<>();
        List<Rule> asked = ruleHistory
                .rules()
                .filter(rule -> rule.meets(query.kind(), query.events()))
                .toList();
        found.stream()
                .filter(series -> asked.stream().anyMatch(rule -> rule.covers(series)))
                .forEach(series -> all.addAll(whileOff(rule -> rule.covers(series))));
        for (String event : query.events()) {
            Predicate<Rule> ofEvent = rule -> rule.meets(query.kind(), List.of(event));
            all.addAll(asked.stream().anyMatch(ofEvent) ? whileOff(ofEvent) : List.of(never(List.of(event))));
        }
        if (query.events().isEmpty()) {
            all.addAll(
                    asked.isEmpty()
                            ? List.of(never(List.of()))
                            : whileOff(rule -> rule.meets(query.kind(), List.of())));
            // An entity has no sketch for an event that was off, so the answer alone would not show it.
            ruleHistory.current().stream()
                    .filter(asked::contains)
                    .map(now -> new Series(now.kind(), now.event()))
                    .forEach(series -> all.addAll(whileOff(rule -> rule.covers(series))));
        }
        ruleHistory.stale().stream().sorted().map(this::notRecounted).forEach(all::add);
        return all.stream()
                .filter(incomplete -> !incomplete.from().isAfter(incomplete.to()))
                .distinct()
                .toList();
    }

    /** An event that arrived meanwhile may be of any earlier time, as in a gap. */
    private List<IncompleteRange> whileOff(Predicate<Rule> chosen) {
        return ruleHistory.without(chosen).stream()
                .map(off -> until(
                        off.to(),
                        "visitors were switched off"
                                + (off.from() == null ? "" : " from " + shown(off.from()))
                                + (off.to().equals(Instant.MAX) ? "" : " until " + shown(off.to()))
                                + (off.from() == null ? "" : ", and late events may be of any earlier day")))
                .toList();
    }

    private IncompleteRange notRecounted(int date) {
        LocalDate first = SketchName.firstDayOf(date);
        LocalDate next = date % 100 == 0 ? first.plusMonths(1) : first.plusDays(1);
        ZoneId zone = query.timeline().periods().zone();
        return new IncompleteRange(
                        IncompleteRange.Reason.NOT_RECOUNTED,
                        first.atStartOfDay(zone).toInstant(),
                        next.atStartOfDay(zone).toInstant().minusMillis(1),
                        "a recount could not take visitors out of this period, which the log did not cover")
                .within(query.whole().start(), query.whole().end());
    }

    private IncompleteRange never(List<String> events) {
        return until(Instant.MAX, neverMessage(events));
    }

    /** With no events, it is about all of the query's kind. */
    String neverMessage(List<String> events) {
        List<String> known = ruleHistory
                .rules()
                .map(Rule::event)
                .filter(event -> !event.isEmpty())
                .toList();
        String subject = events.stream()
                .map(event -> event + (known.contains(event) ? "" : Suggestion.clause(event, known)))
                .collect(Collectors.joining(", "));
        return "visitors were never switched on"
                + (events.isEmpty() ? "" : " for " + subject)
                + (query.kind() == null ? "" : " in the kind " + query.kind())
                + ": " + describeCurrentRules();
    }

    String describeCurrentRules() {
        return ruleHistory.current().isEmpty()
                ? "uniques in the mapping switches them on"
                : ruleHistory.current().stream()
                        .map(rule -> (rule.event().isEmpty() ? "every event" : rule.event())
                                + (rule.kind().equals(Series.DEFAULT_KIND) ? "" : " of " + rule.kind()))
                        .distinct()
                        .collect(Collectors.joining(", ", "uniques in the mapping names ", ""));
    }

    private IncompleteRange until(Instant end, String message) {
        Timeline whole = query.whole();
        return new IncompleteRange(IncompleteRange.Reason.SWITCHED_OFF, Instant.MIN, end, message)
                .within(whole.start(), whole.end());
    }

    private String shown(Instant time) {
        return IncompleteRange.shown(time, query.timeline().periods().zone());
    }
}
