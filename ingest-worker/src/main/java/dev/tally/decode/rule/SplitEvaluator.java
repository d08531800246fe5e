package dev.tally.decode.rule;

import dev.tally.decode.field.CellLookup;
import dev.tally.decode.field.CellLookups;
import dev.tally.decode.field.Cells;
import dev.tally.decode.field.RejectionMessages;
import dev.tally.decode.value.ValueList;
import dev.tally.event.RawRecord;
import dev.tally.event.Rejection;
import dev.tally.event.Series;
import dev.tally.mapping.MappingVersion;
import dev.tally.mapping.Split;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;

/** A counter's splits, ready to run. The series suffix of every combination is built in advance. */
final class SplitEvaluator {
    private final CellLookup[] lookups;
    private final ValueList[] values;
    /** Each field's values, with "other" first, are one digit of a combination's number. */
    private final int[] bases;

    private final byte[][] combinations;

    SplitEvaluator(List<Split> splits, CellLookups factory, MappingVersion version) {
        lookups = splits.stream()
                .map(split -> factory.of(split.sources(), "split"))
                .toArray(CellLookup[]::new);
        values = splits.stream()
                .map(split -> new ValueList(split.values(), version))
                .toArray(ValueList[]::new);
        bases = splits.stream().mapToInt(split -> split.values().size() + 1).toArray();
        Stream<String> spelled = Stream.of("");
        for (Split split : splits) {
            spelled = spelled.flatMap(before -> Stream.concat(Stream.of(Series.OTHER), split.values().stream())
                    .map(value -> before + Series.split(split.field(), value)));
        }
        combinations =
                spelled.map(text -> text.getBytes(StandardCharsets.UTF_8)).toArray(byte[][]::new);
    }

    /** The end of the series for the current rows. Equal combinations give the same array. */
    byte[] splits(Cells cells, int[] rows, RawRecord record) throws Rejection {
        int combination = 0;
        for (int i = 0; i < lookups.length; i++) {
            int cell = lookups[i].findReadable(cells, rows, record);
            int index = cell == CellLookup.NONE ? ValueList.NONE : values[i].indexOf(cells, cell);
            if (index == ValueList.NONE && cell != CellLookup.NONE && values[i].cannotCompare(cells, cell)) {
                throw RejectionMessages.incomparable(cells, cell, "split", lookups[i]);
            }
            combination = combination * bases[i] + index + 1;
        }
        return combinations[combination];
    }
}
