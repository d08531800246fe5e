package dev.tally.decode.rule;

import dev.tally.decode.field.CellLookup;
import dev.tally.decode.field.CellLookups;
import dev.tally.decode.field.Cells;
import dev.tally.decode.field.ComputedValue;
import dev.tally.decode.field.Field;
import dev.tally.decode.field.ListChain;
import dev.tally.decode.field.RejectionMessages;
import dev.tally.decode.value.CellChecks;
import dev.tally.decode.value.TextSet;
import dev.tally.decode.value.TimeReader;
import dev.tally.event.Increments;
import dev.tally.event.RawRecord;
import dev.tally.event.Rejection;
import dev.tally.event.Series;
import dev.tally.mapping.CounterRule;
import dev.tally.mapping.MappingVersion;
import dev.tally.mapping.RecordLimits;
import dev.tally.mapping.Uniques;
import dev.tally.mapping.ValueSource;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One counter's rule, ready to run on a record's cells. A counter without its entity is passed over, as a listing may
 * have no agency; but a record or list item in which no counter finds one is rejected, so that nothing vanishes.
 */
final class CounterEvaluator {
    /** Marks a row in which some counter found its entity, or a list to look for it in. */
    private static final int FOUND = 1;

    private static final byte[] NO_SPLITS = {};

    final boolean optional;

    private final Cells cells;
    private final CellChecks checks;
    private final Field[] lists;
    private final int[] rows;
    private final Condition[] conditions;
    private final ComputedValue[] ifs;
    private final byte[] kindPrefix;
    private final CellLookup entity;
    private final CellLookup event;
    private final CellLookup time;
    private final CellLookup count;
    private final @Nullable Integer scale;
    private final TimeReader times;
    private final @Nullable TextSet allowedEvents;
    private final @Nullable SplitEvaluator splitEvaluator;
    private final BreakdownEvaluator[] breakdowns;
    private final @Nullable VisitorFinder visitors;

    private boolean lackedEntity;
    // The items of a list mostly share their event and time, which are then read once.
    private int eventCell;
    private int timeCell;
    private int seriesStart;
    private int seriesLength;
    private long millis;
    private byte[] splits = NO_SPLITS;
    private boolean wantsVisitor;

    CounterEvaluator(
            CounterRule rule,
            MappingVersion version,
            ZoneId storeZone,
            CellLookups lookups,
            Cells cells,
            CellChecks checks) {
        Field root = lookups.root();
        optional = rule.optional();
        scale = rule.scale();
        ifs = rule.conditions().stream()
                .map(condition -> lookups.expressions().compile(condition.text(), CounterRule.IF))
                .toArray(ComputedValue[]::new);
        this.cells = cells;
        this.checks = checks;
        kindPrefix = (rule.kind() + Series.SEPARATOR).getBytes(StandardCharsets.UTF_8);
        entity = lookups.of(rule.entity(), "entity");
        event = lookups.of(rule.event(), "event");
        time = lookups.of(rule.time(), "time");
        count = lookups.of(rule.count(), "count");
        // An entity may be a list of entities without its path saying so.
        rule.entity().stream()
                .filter(source -> source.origin() == ValueSource.Origin.FIELD)
                .forEach(source -> root.descend(source.steps()).each());
        List<String> innermost = rule.innermostList();
        root.descend(innermost);
        Field[] chain = ListChain.of(innermost, root);
        lists = chain;
        rows = new int[lists.length + 1];
        conditions = rule.where().stream()
                .map(filter -> new Condition(filter, chain, root, version))
                .toArray(Condition[]::new);
        times = new TimeReader(
                rule.timeFormat(), Objects.requireNonNullElse(rule.timeZone(), storeZone), time.name, version);
        allowedEvents = rule.allowedEvents().isEmpty() ? null : new TextSet(rule.allowedEvents());
        splitEvaluator = rule.splits().isEmpty() ? null : new SplitEvaluator(rule.splits(), lookups, version);
        breakdowns = rule.breakdowns().stream()
                .map(breakdown -> new BreakdownEvaluator(breakdown, lookups, cells, checks))
                .toArray(BreakdownEvaluator[]::new);
        Uniques uniques = rule.uniques();
        visitors = uniques == null ? null : new VisitorFinder(rule.visitor(), uniques, lookups, version);
    }

    /** Returns whether an entity was lacking somewhere, in which case {@link #requireEntities} must follow. */
    boolean count(RawRecord record, Increments out) throws Rejection {
        lackedEntity = false;
        eventCell = CellLookup.NONE;
        timeCell = CellLookup.NONE;
        visit(0, record, out);
        return lackedEntity;
    }

    /** Goes through the record again, once every counter has marked the rows in which it found something. */
    void requireEntities(RawRecord record) throws Rejection {
        if (lackedEntity) {
            visit(0, record, null);
        }
    }

    private void visit(int level, RawRecord record, @Nullable Increments out) throws Rejection {
        for (Condition condition : conditions) {
            if (condition.level == level && !condition.mayHold(cells, rows, record)) {
                if (cells.isExplaining()) {
                    cells.explain(condition.describeFailure());
                }
                return;
            }
        }
        for (int i = 0; level == 0 && i < ifs.length; i++) {
            ifs[i].compute(cells, record);
            if (cells.value(ifs[i].cell()) == 0) {
                return;
            }
        }
        // Only now, as a record that another filter drops may have any shape.
        for (Condition condition : conditions) {
            if (condition.level == level) {
                condition.requireDecided(cells);
            }
        }
        boolean innermost = level == lists.length;
        int cell = innermost ? entity.find(cells, rows, record) : rows[level] + lists[level].cell;
        if (cell == CellLookup.NONE || cells.type(cell) == Cells.ABSENT) {
            lackedEntity = true;
            if (out == null && cells.marks(rows[level]) != FOUND) {
                throw entity.missing("entity");
            }
            return;
        }
        cells.mark(rows[level], FOUND);
        if (!innermost) {
            visitItems(level, cell, record, out);
        } else if (out != null) {
            add(cell, record, out);
        }
    }

    private void visitItems(int level, int list, RawRecord record, @Nullable Increments out) throws Rejection {
        if (cells.type(list) != Cells.LIST) {
            throw checks.bad(list, "list", entity, "is not a list");
        }
        for (int row = cells.next(list); row != Cells.ROOT; row = cells.next(row)) {
            rows[level + 1] = row;
            visit(level + 1, record, out);
        }
    }

    private void add(int entityCell, RawRecord record, Increments out) throws Rejection {
        int cell = event.require("event", cells, rows, record);
        if (splitEvaluator != null) {
            byte[] found = splitEvaluator.splits(cells, rows, record);
            if (found != splits) {
                splits = found;
                eventCell = CellLookup.NONE;
            }
        }
        if (cell != eventCell) {
            appendSeries(cell, out);
        }
        cell = time.require("time", cells, rows, record);
        if (cell != timeCell) {
            millis = times.read(cells, cell, record.timestamp());
            timeCell = cell;
        }
        cell = count.require("count", cells, rows, record);
        long amount = scale == null ? checks.count(cell, count) : checks.scaledCount(cell, scale, count);
        int first = out.size();
        if (cells.type(entityCell) != Cells.LIST) {
            addOne(entityCell, amount, out);
        } else {
            for (int row = cells.next(entityCell); row != Cells.ROOT; row = cells.next(row)) {
                addOne(row + Cells.ROW_HEADER, amount, out);
            }
        }
        if (visitors != null && wantsVisitor) {
            long visitor = visitors.find(cells, rows, record);
            if (visitor != VisitorFinder.NO_VISITOR) {
                out.setVisitor(first, Cells.start(visitor), Cells.length(visitor), visitors.byDay);
            }
        }
        int end = out.size();
        for (int i = 0; i < breakdowns.length && end > first; i++) {
            breakdowns[i].repeat(first, end, rows, record, out);
        }
    }

    private void addOne(int entityCell, long amount, Increments out) throws Rejection {
        if (out.size() == RecordLimits.INCREMENTS) {
            throw RejectionMessages.tooManyIncrements();
        }
        long range = checks.entity(entityCell, entity);
        out.add(Cells.start(range), Cells.length(range), seriesStart, seriesLength, millis, amount);
    }

    private void appendSeries(int cell, Increments out) throws Rejection {
        long name = checks.event(cell, event);
        if (allowedEvents != null && !allowedEvents.contains(out.text(), Cells.start(name), Cells.length(name))) {
            throw checks.bad(cell, "event", event, "is not among the mapping's allowed-events");
        }
        seriesStart = out.appendText(kindPrefix, 0, kindPrefix.length);
        out.appendText(out.text(), Cells.start(name), Cells.length(name));
        if (splits.length > 0) {
            out.appendText(splits, 0, splits.length);
        }
        seriesLength = kindPrefix.length + Cells.length(name) + splits.length;
        wantsVisitor = visitors != null && visitors.covers(out.text(), name);
        eventCell = cell;
    }
}
