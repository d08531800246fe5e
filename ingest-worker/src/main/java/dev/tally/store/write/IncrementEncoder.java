package dev.tally.store.write;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.NumberOutput;
import dev.tally.batch.Batch;
import dev.tally.store.format.HashFields;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;

/**
 * Writes a shard's sums as {@code flush.lua} takes them, in parts of one live hash each: the fields, with the series'
 * totals last, where each series ends, and the counts. Those go as text, as Lua's numbers are doubles.
 */
final class IncrementEncoder implements Batch.Visitor {

    @SuppressWarnings("ArrayRecordComponent")
    private record Total(byte[] field, long sum, int seriesEnd) {}

    /** Their pairs stay below the 8,000 values that Lua's unpack can give. */
    private static final int FIELDS_A_PART = 3_000;

    private static final JsonFactory JSON = new JsonFactory().setRootValueSeparator(null);

    private final ByteArrayOutputStream buffer = new ByteArrayOutputStream();
    private final JsonGenerator json;
    private final List<byte[]> parts = new ArrayList<>();
    private final IntFunction<String> liveKey;
    private final boolean ofBreakdowns;
    private final Set<String> keys = new LinkedHashSet<>();
    private final List<Total> totals = new ArrayList<>();
    private final byte[] digits = new byte[24];
    private byte[] field = new byte[256];
    private int hashPeriod;
    private int entityStart;
    private long[] sums = new long[64];
    private int size;
    private long total;
    private int fields;
    private boolean inPart;

    /** @param ofBreakdowns their totals are always 0, and serve only to name the series */
    IncrementEncoder(IntFunction<String> liveKey, boolean ofBreakdowns) throws IOException {
        this.ofBreakdowns = ofBreakdowns;
        json = JSON.createGenerator(buffer);
        this.liveKey = liveKey;
    }

    @Override
    public void beginGroup(int period, byte[] series) throws IOException {
        if (hashPeriod != period || size + totals.size() >= FIELDS_A_PART) {
            endPart();
        }
        hashPeriod = period;
        entityStart = series.length + 1;
        put(series, 0, series.length, 0);
        field[series.length] = HashFields.BEFORE_ENTITY;
        total = 0;
    }

    private void beginPart() throws IOException {
        String key = liveKey.apply(hashPeriod);
        keys.add(key);
        json.writeStartObject();
        json.writeStringField("key", key);
        if (ofBreakdowns) {
            json.writeBooleanField("ofBreakdowns", true);
        }
        json.writeArrayFieldStart("fields");
        inPart = true;
    }

    @Override
    public void add(byte[] entity, int start, int length, long sum) throws IOException {
        long added = ofBreakdowns ? 0 : sum;
        boolean overflows = ((total ^ (total + added)) & (added ^ (total + added))) < 0;
        if (overflows || size + totals.size() >= FIELDS_A_PART) {
            endGroup();
            endPart();
            total = 0;
        }
        if (!inPart) {
            beginPart();
        }
        total += added;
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
    public void endGroup() {
        totals.add(new Total(Arrays.copyOf(field, entityStart), total, size));
    }

    /** Call after the last group too. */
    void endPart() throws IOException {
        if (!inPart) {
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
        json.flush();
        parts.add(buffer.toByteArray());
        buffer.reset();
        fields += size + totals.size();
        totals.clear();
        size = 0;
        inPart = false;
    }

    Set<String> keys() {
        return keys;
    }

    List<byte[]> parts() {
        return parts;
    }

    /** Whether Redis can work out every part's sums before it writes any: they are few, and of different hashes. */
    boolean isSmall() {
        return fields <= FIELDS_A_PART && parts.size() == keys.size();
    }

    private void writeCount(long count) throws IOException {
        json.writeRawUTF8String(digits, 0, NumberOutput.outputLong(count, digits, 0));
    }
}
