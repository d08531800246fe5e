package dev.tally.publish.producer;

import dev.tally.event.Increments;
import java.util.Arrays;
import org.apache.kafka.common.utils.Utils;

/** Chooses a record's partition. Records with one id must meet in one partition to be known as repeats. */
public final class RecordPartitioner {
    private RecordPartitioner() {}

    /** The record's id, or else its first entity. */
    public static byte[] key(Increments increments) {
        boolean hasId = increments.idLength() > 0;
        if (!hasId && increments.size() == 0) {
            return new byte[0];
        }
        int start = hasId ? increments.idStart() : increments.entityStart(0);
        int length = hasId ? increments.idLength() : increments.entityLength(0);
        return Arrays.copyOfRange(increments.text(), start, start + length);
    }

    /** As Kafka's own partitioner has it. The partition is this modulo their number. */
    public static int hash(byte[] key) {
        return Utils.toPositive(Utils.murmur2(key));
    }
}
