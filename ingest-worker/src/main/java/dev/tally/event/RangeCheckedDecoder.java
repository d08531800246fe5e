package dev.tally.event;

import java.util.List;
import java.util.function.Supplier;

/** Also rejects what a worker would for lying outside the store's id ranges. For those who send records to workers. */
public final class RangeCheckedDecoder implements RecordDecoder {
    private final RecordDecoder decoder;
    private final Supplier<List<IdRange>> source;
    private List<IdRange> ranges = List.of();
    private Sharding sharding = new Sharding(1, ranges);

    /** The source is asked for each record until it gives some ranges, as a store's never change. */
    public RangeCheckedDecoder(RecordDecoder decoder, Supplier<List<IdRange>> source) {
        this.decoder = decoder;
        this.source = source;
    }

    @Override
    public void decode(RawRecord record, Increments out) throws Rejection {
        decoder.decode(record, out);
        if (ranges.isEmpty()) {
            ranges = source.get();
            if (ranges.isEmpty()) {
                return;
            }
            sharding = new Sharding(ranges.size(), ranges);
        }
        for (int i = 0; i < out.size(); i++) {
            sharding.shardOf(out, i);
        }
    }

    @Override
    public int duplicateWindow() {
        return decoder.duplicateWindow();
    }

    @Override
    public boolean comparesContentOfRepeats() {
        return decoder.comparesContentOfRepeats();
    }
}
