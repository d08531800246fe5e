package dev.tally.store.write;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.NumberOutput;
import dev.tally.batch.Batch;
import dev.tally.store.format.HashFields;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;

/**
 * Writes a shard's sums as {@code flush.lua} takes them: for each live hash its fields, with the series' totals last,
 * where each series ends, and the counts. Those go as text, as Lua's numbers are doubles.
 */
final class IncrementEncoder implements Batch.Visitor {

    @SuppressWarnings("ArrayRecordComponent")
    private record Total(byte[] field, long sum, int seriesEnd) {}

    private final JsonGenerator json;
    private final IntFunction<String> liveKey;
    private final boolean ofBreakdowns;
    private final List<String> keys = new ArrayList<>();
    private final List<Total> totals = new ArrayList<>();
    private final byte[] digits = new byte[24];
    private byte[] field = new byte[256];
    private int hashPeriod;
    private int entityStart;
    private long[] sums = new long[64];
    private int size;
    private long total;
    private boolean splitTotals;

    /** @param ofBreakdowns their totals are always 0, and serve only to name the series */
    IncrementEncoder(JsonGenerator json, IntFunction<String> liveKey, boolean ofBreakdowns) {
        this.ofBreakdowns = ofBreakdowns;
        this.json = json;
        this.liveKey = liveKey;
    }

    @Override
    public void beginGroup(int period, byte[] series) throws IOException {
        if (keys.isEmpty() || hashPeriod != period) {
            endHash();
            hashPeriod = period;
            String key = liveKey.apply(period);
            keys.add(key);
            json.writeStartObject();
            json.writeStringField("key", key);
            if (ofBreakdowns) {
                json.writeBooleanField("ofBreakdowns", true);
            }
            json.writeArrayFieldStart("fields");
        }
        entityStart = series.length + 1;
        put(series, 0, series.length, 0);
        field[series.length] = HashFields.BEFORE_ENTITY;
        total = 0;
    }

    @Override
    public void add(byte[] entity, int start, int length, long sum) throws IOException {
        put(entity, start, length, entityStart);
        json.writeUTF8String(field, 0, entityStart + length);
        if (size == sums.length) {
            sums = Arrays.copyOf(sums, 2 * size);
        }
        sums[size++] = sum;
        try {
            total = ofBreakdowns ? 0 : Math.addExact(total, sum);
        } catch (ArithmeticException overflow) {
            endGroup();
            total = sum;
            splitTotals = true;
        }
    }

    private void put(byte[] source, int start, int length, int at) {
        if (at + length >= field.length) {
            field = Arrays.copyOf(field, 2 * (at + length));
        }
        System.arraycopy(source, start, field, at, length);
    }

    @Override
    public void endGroup() {
        totals.add(new Total(Arrays.copyOf(field, entityStart), total, size));
    }

    /** Call after the last group too. */
    void endHash() throws IOException {
        if (totals.isEmpty()) {
            return;
        }
        for (Total each : totals) {
            json.writeUTF8String(each.field(), 0, each.field().length);
        }
        json.writeEndArray();
        json.writeNumberField("firstTotal", size + 1);
        json.writeArrayFieldStart("seriesEnds");
        for (Total each : totals) {
            json.writeNumber(each.seriesEnd());
        }
        json.writeEndArray();
        json.writeArrayFieldStart("counts");
        for (int i = 0; i < size; i++) {
            writeCount(sums[i]);
        }
        for (Total each : totals) {
            writeCount(each.sum());
        }
        json.writeEndArray();
        json.writeEndObject();
        totals.clear();
        size = 0;
    }

    List<String> keys() {
        return keys;
    }

    /** Whether a total overflowed, and so comes in parts. */
    boolean hasSplitTotals() {
        return splitTotals;
    }

    private void writeCount(long count) throws IOException {
        json.writeRawUTF8String(digits, 0, NumberOutput.outputLong(count, digits, 0));
    }
}
