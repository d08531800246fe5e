package dev.tally.store.write;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.NumberOutput;
import dev.tally.batch.Batch;
import dev.tally.event.Periods;
import dev.tally.store.format.KeyNames;
import java.io.IOException;
import java.util.Arrays;

/** Writes a shard's sums as {@code shard-transaction.lua} takes them. Counts go as text, as Lua's numbers are doubles. */
public final class IncrementEncoder implements Batch.Visitor {
    public static final char BEFORE_ENTITY = '\n';

    private final JsonGenerator json;
    private final Periods periods;
    private final byte[] digits = new byte[24];
    private byte[] field = new byte[256];
    private int entityStart;
    private long[] sums = new long[64];
    private int size;

    IncrementEncoder(JsonGenerator json, Periods periods) {
        this.json = json;
        this.periods = periods;
    }

    @Override
    public void beginGroup(int period, byte[] series) throws IOException {
        json.writeStartObject();
        json.writeStringField("key", KeyNames.live(periods, period));
        json.writeFieldName("series");
        json.writeUTF8String(series, 0, series.length);
        json.writeArrayFieldStart("fields");
        entityStart = series.length + 1;
        put(series, 0, series.length, 0);
        field[series.length] = BEFORE_ENTITY;
        size = 0;
    }

    @Override
    public void add(byte[] entity, int start, int length, long sum) throws IOException {
        put(entity, start, length, entityStart);
        json.writeUTF8String(field, 0, entityStart + length);
        if (size == sums.length) {
            sums = Arrays.copyOf(sums, 2 * size);
        }
        sums[size++] = sum;
    }

    private void put(byte[] source, int start, int length, int at) {
        if (at + length >= field.length) {
            field = Arrays.copyOf(field, 2 * (at + length));
        }
        System.arraycopy(source, start, field, at, length);
    }

    @Override
    public void endGroup() throws IOException {
        json.writeEndArray();
        json.writeArrayFieldStart("counts");
        for (int i = 0; i < size; i++) {
            writeCount(sums[i]);
        }
        json.writeEndArray();
        json.writeArrayFieldStart("total");
        long total = 0;
        for (int i = 0; i < size; i++) {
            try {
                total = Math.addExact(total, sums[i]);
            } catch (ArithmeticException overflow) {
                writeCount(total);
                total = sums[i];
            }
        }
        writeCount(total);
        json.writeEndArray();
        json.writeEndObject();
    }

    private void writeCount(long count) throws IOException {
        json.writeRawUTF8String(digits, 0, NumberOutput.outputLong(count, digits, 0));
    }
}
