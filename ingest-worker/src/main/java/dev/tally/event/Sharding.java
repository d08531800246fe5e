package dev.tally.event;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.zip.CRC32;

/** The rule that gives each entity id its shard. Not thread-safe. */
public final class Sharding {
    /** The shard of an id that lies in no range. */
    public static final int NONE = -1;

    private final int shards;
    private final List<IdRange> ranges;
    private final CRC32 crc = new CRC32();

    public Sharding(int shards, List<IdRange> ranges) {
        this.shards = shards;
        this.ranges = ranges;
    }

    /** Which of several equal, consecutive blocks of shards holds this one. */
    public static int blockOf(int shard, int shards, int blocks) {
        return shard * blocks / shards;
    }

    public int shardOf(String id) {
        byte[] text = id.getBytes(StandardCharsets.UTF_8);
        return shardOf(text, 0, text.length);
    }

    /** The shard of one of a record's increments. */
    public int shardOf(Increments record, int index) throws Rejection {
        int start = record.entityStart(index);
        int length = record.entityLength(index);
        int shard = shardOf(record.text(), start, length);
        if (shard == NONE) {
            String id = new String(record.text(), start, length, StandardCharsets.UTF_8);
            throw new Rejection(Rejection.Reason.OUT_OF_RANGE, "the id " + id + " lies in none of the ranges");
        }
        return shard;
    }

    public int shardOf(byte[] text, int start, int length) {
        crc.reset();
        crc.update(text, start, length);
        if (ranges.isEmpty()) {
            return (int) (crc.getValue() % shards);
        }
        int block = rangeOf(new String(text, start, length, StandardCharsets.UTF_8));
        if (block == NONE) {
            return NONE;
        }
        int first = firstOfBlock(block);
        return first + (int) (crc.getValue() % (firstOfBlock(block + 1) - first));
    }

    private int firstOfBlock(int block) {
        return (block * shards + ranges.size() - 1) / ranges.size();
    }

    private int rangeOf(String id) {
        long number;
        try {
            number = Long.parseLong(id);
        } catch (NumberFormatException notNumeric) {
            return NONE;
        }
        for (int i = 0; i < ranges.size(); i++) {
            if (number >= ranges.get(i).from() && number <= ranges.get(i).to()) {
                return i;
            }
        }
        return NONE;
    }
}
