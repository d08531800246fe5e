package dev.tally.decode.topic;

import dev.tally.decode.expression.Expressions;
import dev.tally.decode.field.CellLookup;
import dev.tally.decode.field.CellLookups;
import dev.tally.decode.field.Cells;
import dev.tally.decode.field.Field;
import dev.tally.decode.rule.TopicCounters;
import dev.tally.decode.schema.WriterSchemas;
import dev.tally.decode.value.CellChecks;
import dev.tally.event.Increments;
import dev.tally.event.RawRecord;
import dev.tally.event.Rejection;
import dev.tally.mapping.CounterRule;
import dev.tally.mapping.MappingVersion;
import dev.tally.mapping.RecordLimits;
import dev.tally.mapping.TopicRules;
import java.nio.ByteBuffer;
import java.time.ZoneId;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One topic's rules, ready to run: reads a value's mapped fields into cells, then lets each counter count them. */
final class TopicDecoder {
    private static final int[] RECORD_ROW = {Cells.ROOT};

    private final Field root = Field.root();
    private final Cells cells = new Cells();
    private final CellChecks checks;
    private final MappingVersion version;
    private final TopicCounters counters;
    private final @Nullable CellLookup id;
    private final ValueReader reader;

    TopicDecoder(
            TopicRules rules,
            Map<String, Map<String, String>> tables,
            MappingVersion version,
            ZoneId zone,
            WriterSchemas schemas) {
        this.version = version;
        checks = new CellChecks(cells, version);
        CellLookups lookups = new CellLookups(root, Expressions.compiler(root, tables));
        counters = new TopicCounters(rules.counters(), version, zone, lookups, cells, checks);
        id = rules.id().isEmpty() ? null : lookups.of(rules.id(), "id");
        rules.counters().stream()
                .flatMap(CounterRule::splitAndVisitorSources)
                .forEach(source -> root.setTolerant(source.steps(), true));
        rules.countingSources().forEach(source -> root.setTolerant(source.steps(), false));
        root.finish();
        reader = new ValueReader(schemas, root, cells, version);
    }

    void decode(RawRecord record, ByteBuffer value, Increments out) throws Rejection {
        cells.reset(root, out);
        if (reader.read(record, value, out)) {
            decodeLines(record, out);
        } else {
            count(record, out);
        }
    }

    /** The first line has been read. A bad line rejects the whole record, so that a replay counts no line twice. */
    private void decodeLines(RawRecord record, Increments out) throws Rejection {
        try {
            for (boolean more = true; ; more = reader.readNextLine()) {
                // Each line may copy the record's key and headers.
                if (out.lineCount() == RecordLimits.LINES || out.textLength() > 2 * RecordLimits.RECORD_BYTES) {
                    throw new Rejection(
                            Rejection.Reason.OVER_LIMIT,
                            "the record has over " + RecordLimits.LINES + " lines, or too much mapped text");
                }
                count(record, out);
                out.endLine();
                if (!more) {
                    return;
                }
                cells.reset(root, out);
            }
        } catch (Rejection e) {
            throw new Rejection(e.reason(), "line " + reader.lineNumber() + ": " + e.detail());
        }
    }

    private void count(RawRecord record, Increments out) throws Rejection {
        int before = out.size();
        counters.count(record, out);
        if (id != null && out.size() > before) {
            int cell = id.find(cells, RECORD_ROW, record);
            cell = version.skipsPlaceholders() ? id.skipPlaceholders(cell, cells, RECORD_ROW, record) : cell;
            if (cell != CellLookup.NONE) {
                long range = checks.id(cell, id);
                out.setId(Cells.start(range), Cells.length(range));
            }
        }
    }
}
