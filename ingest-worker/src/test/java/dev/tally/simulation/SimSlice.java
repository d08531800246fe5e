package dev.tally.simulation;

import dev.tally.event.Partition;
import dev.tally.event.Rejection;
import dev.tally.ingest.log.DeadLetterSink;
import dev.tally.ingest.log.PartitionRecords;
import dev.tally.ingest.log.RejectedAt;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

final class SimSlice implements PartitionRecords {
    private final Partition partition;
    private final List<SimRecord> records;
    private final long endOffset;
    private final int endEpoch;
    private int index = -1;

    SimSlice(Partition partition, List<SimRecord> records, long endOffset, int endEpoch) {
        this.partition = partition;
        this.records = records;
        this.endOffset = endOffset;
        this.endEpoch = endEpoch;
    }

    SimRecord record() {
        return records.get(index);
    }

    @Override
    public Partition partition() {
        return partition;
    }

    @Override
    public boolean advance() {
        return ++index < records.size();
    }

    @Override
    public long offset() {
        return record().offset();
    }

    @Override
    public int epoch() {
        return record().epoch();
    }

    @Override
    public long endOffset() {
        return endOffset;
    }

    @Override
    public int endEpoch() {
        return endEpoch;
    }

    @Override
    public List<RejectedAt> earlierRejections() {
        return record().earlierRejections();
    }

    @Override
    public DeadLetterSink.Letter toDeadLetter(RejectedAt place, Rejection rejection) {
        List<RejectedAt> places = new ArrayList<>(earlierRejections());
        places.add(place);
        return new DeadLetterSink.Letter(null, null, List.of(), 0, places, rejection.reason(), rejection.detail());
    }

    @Override
    public String topic() {
        return partition.topic();
    }

    @Override
    public ByteBuffer key() {
        return null;
    }

    @Override
    public ByteBuffer value() {
        return ByteBuffer.allocate(0);
    }

    @Override
    public byte[] header(String name) {
        return null;
    }

    @Override
    public long timestamp() {
        return 0;
    }
}
