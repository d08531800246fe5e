package dev.tally.decode;

import dev.tally.event.Increments;
import dev.tally.event.RawRecord;
import dev.tally.event.Rejection;
import dev.tally.mapping.CounterRule;
import dev.tally.mapping.TopicRules;
import java.nio.ByteBuffer;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** One topic's rules, ready to run: reads a value's mapped fields into cells, then lets each counter count them. */
final class TopicDecoder {
    private static final int[] RECORD_ROW = {Cells.ROOT};

    private final Field root = Field.root();
    private final Cells cells = new Cells();
    private final CellChecks checks = new CellChecks(cells);
    private final Counter[] counters;
    private final @Nullable Lookup id;
    private final ValueReader reader;

    TopicDecoder(TopicRules rules, ZoneId zone, WriterSchemas schemas) {
        counters = rules.counters().stream()
                .map(rule -> new Counter(rule, zone, root, cells, checks))
                .toArray(Counter[]::new);
        id = rules.id().isEmpty() ? null : new Lookup(rules.id(), root);
        rules.counters().stream()
                .flatMap(CounterRule::extras)
                .forEach(source -> root.setTolerant(source.steps(), true));
        rules.essentials().forEach(source -> root.setTolerant(source.steps(), false));
        reader = new ValueReader(schemas, root, cells);
    }

    void decode(RawRecord record, ByteBuffer value, Increments out) throws Rejection {
        cells.reset(root, out);
        reader.read(record, value, out);
        boolean lackedEntity = false;
        for (Counter counter : counters) {
            lackedEntity |= counter.count(record, out);
        }
        if (lackedEntity) {
            for (Counter counter : counters) {
                counter.requireEntities(record);
            }
        }
        if (id != null && out.size() > 0) {
            int cell = id.find(cells, RECORD_ROW, record);
            if (cell != Lookup.NONE) {
                long range = checks.id(cell, id);
                out.setId(Cells.start(range), Cells.length(range));
            }
        }
    }
}
