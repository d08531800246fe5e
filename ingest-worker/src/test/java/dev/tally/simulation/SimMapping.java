package dev.tally.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tally.event.Increments;
import dev.tally.event.RawRecord;
import dev.tally.event.RecordDecoder;
import dev.tally.event.Rejection;
import dev.tally.event.Series;
import dev.tally.store.format.MappingHistory;
import java.time.Duration;
import java.util.Arrays;

/** Two mappings that count a record differently, reject different records and have different duplicate windows. */
enum SimMapping implements RecordDecoder {
    FIRST(3),
    SECOND(6);

    /** The second mapping has it. */
    static final String BREAKDOWN = "who";

    private final int window;
    private final String id = MappingHistory.idOf(name());

    SimMapping(int window) {
        this.window = window;
    }

    static SimMapping withId(String id) {
        return Arrays.stream(values())
                .filter(each -> each.id.equals(id))
                .findFirst()
                .orElseThrow();
    }

    String eventOf(SimRecord record) {
        return this == FIRST ? record.firstName() : record.secondName();
    }

    boolean keepsVisitorsByDay() {
        return this == SECOND;
    }

    @Override
    public void decode(RawRecord raw, Increments out) throws Rejection {
        SimRecord record = ((SimSlice) raw).record();
        out.clear();
        if (eventOf(record) == null) {
            throw new Rejection(Rejection.Reason.MISSING_FIELD, "no event");
        }
        byte[] series = ("entity\t" + eventOf(record)).getBytes(UTF_8);
        int seriesStart = out.appendText(series, 0, series.length);
        for (String entity : record.entities()) {
            byte[] text = entity.getBytes(UTF_8);
            long time = Duration.ofMinutes(record.minute()).toMillis();
            out.add(
                    out.appendText(text, 0, text.length),
                    text.length,
                    seriesStart,
                    series.length,
                    time,
                    record.count());
        }
        byte[] visitor = record.visitor().getBytes(UTF_8);
        out.setVisitor(0, out.appendText(visitor, 0, visitor.length), visitor.length, keepsVisitorsByDay());
        if (this == SECOND) {
            byte[] ofValue = new Series("entity", eventOf(record))
                    .inBreakdown(BREAKDOWN, record.visitor())
                    .text()
                    .getBytes(UTF_8);
            int start = out.appendText(ofValue, 0, ofValue.length);
            for (int i = 0; i < record.entities().size(); i++) {
                out.add(
                        out.entityStart(i),
                        out.entityLength(i),
                        start,
                        ofValue.length,
                        out.timeMillis(i),
                        out.count(i));
            }
        }
        if (record.schema() != null) {
            out.setRegistrySchema(record.schema());
        }
        if (record.id() != null) {
            byte[] text = record.id().getBytes(UTF_8);
            out.setId(out.appendText(text, 0, text.length), text.length);
        }
    }

    @Override
    public int duplicateWindow() {
        return window;
    }

    @Override
    public boolean comparesContentOfRepeats() {
        return false;
    }
}
