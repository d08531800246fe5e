package dev.tally.query.counts;

import dev.tally.event.Series;
import dev.tally.store.format.LiveValue;
import dev.tally.store.read.CounterSource;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * Passes on a breakdown's values in place of the entity's own counts. What those have beyond the breakdown's sum was counted
 * without it, and is passed on as it is, like counts that lack a split.
 */
final class BreakdownRemainder implements CounterSource.Visitor {
    private record CounterKey(Series series, int period) {}

    private final Set<String> kinds;
    private final CounterSource.Visitor next;
    private final Map<CounterKey, BigInteger> remainders = new HashMap<>();

    /** @param kinds those that have the field. An entity of another kind only shares the id. */
    BreakdownRemainder(Set<String> kinds, CounterSource.Visitor next) {
        this.kinds = kinds;
        this.next = next;
    }

    @Override
    public void beginEntity(String entity) {
        next.beginEntity(entity);
    }

    @Override
    public void add(Series series, int period, long addend) {
        if (kinds.contains(series.kind())) {
            remainders.merge(new CounterKey(series, period), BigInteger.valueOf(addend), BigInteger::add);
        }
    }

    @Override
    public void addValue(Series series, String field, String value, int period, long addend) {
        if (value.isEmpty()) {
            remainders.merge(
                    new CounterKey(series, period), BigInteger.valueOf(addend).negate(), BigInteger::add);
        } else {
            next.addValue(series, field, value, period, addend);
        }
    }

    @Override
    public void endEntity() {
        remainders.forEach((key, remainder) -> {
            if (remainder.signum() != 0) {
                for (long addend : LiveValue.addends(remainder.toString())) {
                    next.add(key.series(), key.period(), addend);
                }
            }
        });
        remainders.clear();
        next.endEntity();
    }
}
