package dev.tally.batch;

import dev.tally.event.Increments;
import dev.tally.event.Periods;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One shard's visits in a micro-batch. They are only appended: looking for repeats would cost more than it saves. */
public final class SketchUpdates {
    /** Takes visits in groups of one date and series. */
    public interface Visitor {
        /** The date is as 20270104, or as 20270100 for a whole month. */
        void beginGroup(int date, byte[] series);

        /** The entity is empty for the site. */
        void add(byte[] entity, int start, int length, int mark);
    }

    /** What a group takes besides its series and its visits, roughly. */
    private static final int GROUP_BYTES = 200;

    private static final int INITIAL_VISITS = 8;

    private static final class Group {
        /** For each visit, its entity's length above its mark. */
        long[] visits = new long[INITIAL_VISITS];

        byte[] entities = new byte[INITIAL_VISITS];
        int size;
        int entityBytes;
    }

    private final Periods periods;
    private final SeriesGroups names = new SeriesGroups();
    private final List<Group> groups = new ArrayList<>();
    private @Nullable RecentGroupCache recent;
    private int knownPeriod = Integer.MIN_VALUE;
    private int knownDate;
    private int size;
    private int bytes;

    SketchUpdates(Periods periods) {
        this.periods = periods;
    }

    /** Returns how many bytes it had to keep. */
    int add(Increments record, int index, int period, int mark, boolean toSite) {
        int day = dateOf(period);
        int date = toSite || record.visitorsByDay(index) ? day : day - day % 100;
        int seriesLength = record.unsplitSeriesLength(index);
        if (recent == null) {
            recent = new RecentGroupCache(names);
        }
        int id = recent.idOf(date, record.text(), record.seriesStart(index), seriesLength);
        int length = toSite ? 0 : record.entityLength(index);
        int added = Long.BYTES + length;
        if (id == groups.size()) {
            groups.add(new Group());
            added += GROUP_BYTES + seriesLength;
        }
        Group group = groups.get(id);
        if (group.size == group.visits.length) {
            group.visits = Arrays.copyOf(group.visits, 2 * group.size);
        }
        if (group.entityBytes + length > group.entities.length) {
            group.entities = Arrays.copyOf(group.entities, 2 * (group.entityBytes + length));
        }
        group.visits[group.size++] = (long) length << Integer.SIZE | mark;
        System.arraycopy(record.text(), record.entityStart(index), group.entities, group.entityBytes, length);
        group.entityBytes += length;
        size += toSite ? 0 : 1;
        bytes += added;
        return added;
    }

    private int dateOf(int period) {
        if (period != knownPeriod) {
            LocalDate date = periods.date(period);
            knownDate = date.getYear() * 10_000 + date.getMonthValue() * 100 + date.getDayOfMonth();
            knownPeriod = period;
        }
        return knownDate;
    }

    /** The visits to entities, without those to the site. */
    public int size() {
        return size;
    }

    public int bytes() {
        return bytes;
    }

    /** By date. */
    public void visit(Visitor visitor) {
        for (int id : IntStream.range(0, groups.size())
                .boxed()
                .sorted(Comparator.comparingInt(names::period))
                .toList()) {
            visitor.beginGroup(names.period(id), names.series(id));
            Group group = groups.get(id);
            for (int i = 0, start = 0; i < group.size; i++) {
                int length = (int) (group.visits[i] >>> Integer.SIZE);
                visitor.add(group.entities, start, length, (int) group.visits[i]);
                start += length;
            }
        }
    }

    void clear() {
        if (recent != null && bytes > 0) {
            recent.clear();
            names.clear();
            groups.clear();
            size = 0;
            bytes = 0;
        }
    }
}
