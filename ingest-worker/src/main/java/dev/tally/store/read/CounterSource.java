package dev.tally.store.read;

import dev.tally.event.PeriodRange;
import dev.tally.event.Periods;
import dev.tally.event.Series;
import dev.tally.store.format.Coverage;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.MinuteWindow;
import dev.tally.store.format.Sketch;
import dev.tally.store.format.SketchName;
import dev.tally.store.format.VisitorRuleHistory;
import dev.tally.store.leaders.StoreLeaders;
import dev.tally.store.shard.ScanThrottle;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads counts, from any thread. Each entity is read as of one instant, except that the counters of one with many live
 * values of a breakdown, or a flood of event names, may be as of several. Every method throws
 * {@link dev.tally.fault.UnavailableException} rather than give zeros for a shard that is unreachable, missing or
 * damaged, or for a store that no worker has made yet.
 */
public interface CounterSource {
    /**
     * Both dates are included, and a null kind or no events mean all.
     *
     * @param where a series that has one of these split fields must have one of its values. One that lacks the field is
     *     included, for the visitor to judge.
     * @param periods if given, only these periods of the dates. If they are minutes, the visitor gets minutes.
     * @param breakdowns those to read besides the entities' own counts, each with the values wanted, or none for all
     */
    record Selection(
            @Nullable String kind,
            List<String> events,
            Map<String, Set<String>> where,
            LocalDate from,
            LocalDate to,
            @Nullable PeriodRange periods,
            Map<String, Set<String>> breakdowns) {
        public Selection(
                @Nullable String kind,
                List<String> events,
                Map<String, Set<String>> where,
                LocalDate from,
                LocalDate to,
                @Nullable PeriodRange periods) {
            this(kind, events, where, from, to, periods, Map.of());
        }

        public Selection(
                @Nullable String kind,
                List<String> events,
                Map<String, Set<String>> where,
                LocalDate from,
                LocalDate to) {
            this(kind, events, where, from, to, null);
        }

        public Selection(@Nullable String kind, List<String> events, LocalDate from, LocalDate to) {
            this(kind, events, Map.of(), from, to);
        }

        public Selection withBreakdowns(Map<String, Set<String>> wanted) {
            return new Selection(kind, events, where, from, to, periods, wanted);
        }

        public boolean isByMinute() {
            return periods != null && periods.isOfMinutes();
        }

        /** Takes a live or packed hash of the selected dates. */
        public boolean needs(Periods calendar, String hash) {
            if (KeyNames.isOfBreakdowns(hash) && breakdowns.isEmpty()) {
                return false;
            }
            boolean isMinutes = KeyNames.isMinutes(KeyNames.baseName(hash));
            if (periods == null || !periods.isOfMinutes()) {
                return !isMinutes;
            }
            int first = KeyNames.firstPeriodOf(calendar, hash);
            return first <= periods.last() && first + (isMinutes ? 59 : 0) >= periods.first();
        }

        public boolean includes(Series series) {
            return (kind == null || kind.equals(series.kind()))
                    && (events.isEmpty() || events.contains(series.event()))
                    && (where.isEmpty() || series.values().entrySet().stream().allMatch(this::allows));
        }

        private boolean allows(Map.Entry<String, String> split) {
            Set<String> values = where.get(split.getKey());
            return values == null || values.contains(split.getValue());
        }
    }

    /** Takes one entity after another, each as addends in no order. A counter is the sum of its addends. */
    interface Visitor {
        void beginEntity(String entity);

        /** Addends of one counter may sum to zero, or to more than 64 bits hold. */
        void add(Series series, int period, long addend);

        /**
         * Takes an addend of a selected breakdown, which repeats one of the entity's own.
         *
         * @param value empty for the sum of all values, which is as of the same instant as the entity's own counts
         */
        default void addValue(Series series, String field, String value, int period, long addend) {
            add(series.inBreakdown(field, value), period, addend);
        }

        void endEntity();
    }

    /** Takes sketches in no order, but an entity's before its end. */
    interface SketchVisitor {
        void add(SketchName name, Sketch sketch);

        default void endEntity(String entity) {}
    }

    Periods periods();

    /** As one shard records it. */
    default MinuteWindow minutes() {
        return MinuteWindow.OFF;
    }

    /** When visitors were switched on and off, as the shard of this entity has it. */
    default VisitorRuleHistory visitorRuleHistory(String entity) {
        return VisitorRuleHistory.NONE;
    }

    /**
     * Visits the sketches of each distinct entity, and ends each once. With no entities, it visits every shard's part of
     * the whole site's. The coverage's floor is that of visitors.
     */
    default Coverage readSketches(List<String> entities, Selection selection, SketchVisitor visitor) {
        throw new IllegalStateException("visitors were never switched on");
    }

    /** An earlier answer serves if it suffices. */
    default RecordedMappings mappings(Predicate<RecordedMappings> suffices) {
        return new RecordedMappings(List.of());
    }

    default NamedEvents namedEvents() {
        return new NamedEvents(Set.of(), false);
    }

    /** Visits each distinct entity once, also one without counts, in no order. */
    Coverage read(List<String> entities, Selection selection, Visitor visitor);

    /** Visits the sum over all entities as one entity named "", without a scan. */
    Coverage readTotals(Selection selection, Visitor visitor);

    /**
     * The leaders for a top list of so many rows. Empty if the selection has none, or too much of the store lacks them.
     *
     * @param check sees the store's coverage first, and can throw
     */
    default Optional<StoreLeaders> leaders(Selection selection, int limit, Consumer<Coverage> check) {
        return Optional.empty();
    }

    /** Visits, once each and in bounded memory, every entity that has counts in the selection, and perhaps others. */
    Coverage scan(Selection selection, Visitor visitor, ScanThrottle throttle);

    /** The same, with a check of the store's coverage that can end the scan before anything is visited. */
    default Coverage scan(Selection selection, Visitor visitor, ScanThrottle throttle, Consumer<Coverage> check) {
        return scan(selection, visitor, throttle);
    }

    default Coverage scan(Selection selection, Visitor visitor) {
        return scan(selection, visitor, ScanThrottle.FREE);
    }
}
