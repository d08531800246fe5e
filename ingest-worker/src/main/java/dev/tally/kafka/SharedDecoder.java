package dev.tally.kafka;

import dev.tally.event.Increments;
import dev.tally.event.RawRecord;
import dev.tally.event.RecordDecoder;
import dev.tally.event.Rejection;
import dev.tally.fault.TallyException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * One mapping's decoder, whose work the polling thread shares when it has nothing to fetch. That changes no result, as
 * a result depends on the record alone.
 */
public final class SharedDecoder implements RecordDecoder {
    private final RecordDecoder pollLoopDecoder;
    private final RecordDecoder prefetchDecoder;
    private final Increments decodedAhead = new Increments();

    public SharedDecoder(Supplier<RecordDecoder> decoders) {
        pollLoopDecoder = decoders.get();
        prefetchDecoder = decoders.get();
    }

    /** Decodes the first records of a batch that the poll loop has not been given yet, until told to stop. */
    void decodeAhead(KafkaPartitionRecords batch, BooleanSupplier stop) {
        DecodedRecords decoded = new DecodedRecords(batch.records().size());
        try {
            while (!stop.getAsBoolean() && batch.advance()) {
                prefetchDecoder.decode(batch, decodedAhead);
                if (!decoded.add(decodedAhead)) {
                    break;
                }
            }
        } catch (Rejection | TallyException leftToThePollLoop) {
            // It meets the same record, and alone knows what to do about it.
        }
        batch.rewind(decoded);
    }

    @Override
    public void decode(RawRecord record, Increments out) throws Rejection {
        if (!(record instanceof KafkaPartitionRecords batch && batch.takeDecoded(out))) {
            pollLoopDecoder.decode(record, out);
        }
    }

    @Override
    public int duplicateWindow() {
        return pollLoopDecoder.duplicateWindow();
    }

    @Override
    public boolean comparesContentOfRepeats() {
        return pollLoopDecoder.comparesContentOfRepeats();
    }
}
