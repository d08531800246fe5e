package dev.tally.decode.rule;

import dev.tally.decode.field.CellLookups;
import dev.tally.decode.field.Cells;
import dev.tally.decode.field.RejectionMessages;
import dev.tally.decode.value.CellChecks;
import dev.tally.event.Increments;
import dev.tally.event.RawRecord;
import dev.tally.event.Rejection;
import dev.tally.mapping.CounterRule;
import dev.tally.mapping.MappingVersion;
import dev.tally.mapping.RecordLimits;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.List;

/** Runs a topic's counters on one record. A fault rejects the record, unless it is that of an optional counter. */
public final class TopicCounters {
    /** The optional ones come last, so that they cannot use up a limit that the others need. */
    private final CounterEvaluator[] counters;

    private final boolean[] lackedEntity;
    private final boolean limitsCounts;
    /** How many of the record's increments have been taken from {@link #countLeft}. */
    private int checked;

    private long countLeft;

    public TopicCounters(
            List<CounterRule> rules,
            MappingVersion version,
            ZoneId zone,
            CellLookups lookups,
            Cells cells,
            CellChecks checks) {
        counters = rules.stream()
                .sorted(Comparator.comparing(CounterRule::optional))
                .map(rule -> new CounterEvaluator(rule, version, zone, lookups, cells, checks))
                .toArray(CounterEvaluator[]::new);
        lackedEntity = new boolean[counters.length];
        limitsCounts = version.limitsCountsAndYears();
    }

    /** Adds to the increments that {@code out} already has. */
    public void count(RawRecord record, Increments out) throws Rejection {
        if (out.size() == 0) {
            checked = 0;
            countLeft = RecordLimits.COUNT;
        }
        boolean anyLacked = false;
        for (int i = 0; i < counters.length; i++) {
            lackedEntity[i] =
                    counters[i].optional ? countOptional(counters[i], record, out) : counters[i].count(record, out);
            anyLacked |= lackedEntity[i];
        }
        for (int i = 0; anyLacked && i < counters.length; i++) {
            if (lackedEntity[i]) {
                requireEntities(counters[i], record, out);
            }
        }
        if (limitsCounts) {
            checkCounts(out);
        }
    }

    private boolean countOptional(CounterEvaluator counter, RawRecord record, Increments out) throws Rejection {
        checkCounts(out);
        int first = out.size();
        try {
            boolean lacked = counter.count(record, out);
            checkCounts(out);
            return lacked;
        } catch (Rejection fault) {
            out.dropOptional(first, fault);
            return false;
        }
    }

    private static void requireEntities(CounterEvaluator counter, RawRecord record, Increments out) throws Rejection {
        try {
            counter.requireEntities(record);
        } catch (Rejection fault) {
            if (!counter.optional) {
                throw fault;
            }
            out.dropOptional(out.size(), fault);
        }
    }

    private void checkCounts(Increments out) throws Rejection {
        long left = countLeft;
        for (int i = checked; i < out.size(); i++) {
            long count = out.isBreakdown(i) ? 0 : out.count(i);
            if (count > left || count < -left) {
                throw RejectionMessages.tooLargeCounts(count);
            }
            left -= Math.abs(count);
        }
        checked = out.size();
        countLeft = left;
    }
}
