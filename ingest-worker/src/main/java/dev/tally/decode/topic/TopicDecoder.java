package dev.tally.decode.topic;

import dev.tally.decode.field.CellLookup;
import dev.tally.decode.field.Cells;
import dev.tally.decode.field.Field;
import dev.tally.decode.field.RejectionMessages;
import dev.tally.decode.rule.CounterEvaluator;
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
import org.jspecify.annotations.Nullable;

/** One topic's rules, ready to run: reads a value's mapped fields into cells, then lets each counter count them. */
final class TopicDecoder {
    private static final int[] RECORD_ROW = {Cells.ROOT};

    private final Field root = Field.root();
    private final Cells cells = new Cells();
    private final CellChecks checks;
    private final MappingVersion version;
    private final CounterEvaluator[] counters;
    private final @Nullable CellLookup id;
    private final ValueReader reader;

    TopicDecoder(TopicRules rules, MappingVersion version, ZoneId zone, WriterSchemas schemas) {
        this.version = version;
        checks = new CellChecks(cells, version);
        counters = rules.counters().stream()
                .map(rule -> new CounterEvaluator(rule, version, zone, root, cells, checks))
                .toArray(CounterEvaluator[]::new);
        id = rules.id().isEmpty() ? null : new CellLookup(rules.id(), root);
        rules.counters().stream()
                .flatMap(CounterRule::splitAndVisitorSources)
                .forEach(source -> root.setTolerant(source.steps(), true));
        rules.countingSources().forEach(source -> root.setTolerant(source.steps(), false));
        reader = new ValueReader(schemas, root, cells, version);
    }

    void decode(RawRecord record, ByteBuffer value, Increments out) throws Rejection {
        cells.reset(root, out);
        reader.read(record, value, out);
        boolean lackedEntity = false;
        for (CounterEvaluator counter : counters) {
            lackedEntity |= counter.count(record, out);
        }
        if (lackedEntity) {
            for (CounterEvaluator counter : counters) {
                counter.requireEntities(record);
            }
        }
        if (version.limitsCountsAndYears()) {
            checkCounts(out);
        }
        if (id != null && out.size() > 0) {
            int cell = id.find(cells, RECORD_ROW, record);
            cell = version.skipsPlaceholders() ? id.skipPlaceholders(cell, cells, RECORD_ROW, record) : cell;
            if (cell != CellLookup.NONE) {
                long range = checks.id(cell, id);
                out.setId(Cells.start(range), Cells.length(range));
            }
        }
    }

    private static void checkCounts(Increments out) throws Rejection {
        long left = RecordLimits.COUNT;
        for (int i = 0; i < out.size(); i++) {
            long count = out.count(i);
            if (count > left || count < -left) {
                throw RejectionMessages.tooLargeCounts(count);
            }
            left -= Math.abs(count);
        }
    }
}
