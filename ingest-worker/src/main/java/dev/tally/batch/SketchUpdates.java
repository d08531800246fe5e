package dev.tally.batch;

import dev.tally.event.Increments;
import dev.tally.event.Periods;
import java.time.LocalDate;
import java.util.Arrays;

/** The visitors of one micro-batch: for each shard and sketch, the highest mark in each register. */
public final class SketchUpdates {
    /** Takes a shard's sketches, one after another. */
    public interface Visitor {
        /**
         * Takes what one sketch gains.
         *
         * @param date as 20270104, or as 20270100 for a whole month
         * @param subject the entity, which is empty for the site, then {@link #AFTER_ENTITY}, then the series
         * @param marks ascending
         */
        void sketch(int date, byte[] subject, int[] marks);
    }

    /** No UTF-8 text holds it. */
    public static final byte AFTER_ENTITY = (byte) 255;

    private final Periods periods;
    private final RegisterTable[] tables;
    private byte[] subject = new byte[256];
    private int knownPeriod = Integer.MIN_VALUE;
    private int knownDate;

    SketchUpdates(Periods periods, int shards) {
        this.periods = periods;
        tables = new RegisterTable[shards];
        Arrays.setAll(tables, shard -> new RegisterTable());
    }

    /** Returns how many bytes of names it had to keep. */
    int add(int shard, Increments record, int index, int period, int mark, boolean toSite) {
        int entityLength = toSite ? 0 : record.entityLength(index);
        int seriesLength = record.unsplitSeriesLength(index);
        int length = entityLength + 1 + seriesLength;
        if (length > subject.length) {
            subject = new byte[2 * length];
        }
        System.arraycopy(record.text(), record.entityStart(index), subject, 0, entityLength);
        subject[entityLength] = AFTER_ENTITY;
        System.arraycopy(record.text(), record.seriesStart(index), subject, entityLength + 1, seriesLength);

        int day = dateOf(period);
        int date = toSite || record.visitorsByDay(index) ? day : day - day % 100;
        return tables[shard].add(date, subject, length, mark) ? length : 0;
    }

    private int dateOf(int period) {
        if (period != knownPeriod) {
            LocalDate date = periods.date(period);
            knownDate = date.getYear() * 10_000 + date.getMonthValue() * 100 + date.getDayOfMonth();
            knownPeriod = period;
        }
        return knownDate;
    }

    /** What the shard's visitors add to its step, in increments. */
    int cost(int shard) {
        return tables[shard].cost();
    }

    void visit(int shard, Visitor visitor) {
        tables[shard].visit(visitor);
    }

    void clear() {
        for (int shard = 0; shard < tables.length; shard++) {
            if (tables[shard].cost() > 0) {
                tables[shard] = new RegisterTable();
            }
        }
    }
}
