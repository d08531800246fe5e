package dev.tally.store.write;

import dev.tally.batch.SketchUpdates;
import dev.tally.event.HllRegisters;
import dev.tally.redis.Resp;
import dev.tally.store.format.SketchName;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/**
 * Writes a shard's visitors as {@code add-visitors.lua} takes them. PFADD is given neither a visitor nor its hash, but a stand-in
 * that is made from the mark alone. So the AOF and the replicas learn no more than the sketch keeps.
 */
record SketchUpdateEncoder(List<byte[]> arguments) implements SketchUpdates.Visitor {
    private static final long MURMUR_FACTOR = 0xc6a4a7935bd1e995L;
    private static final int MURMUR_SHIFT = 47;
    private static final long INVERSE_FACTOR = BigInteger.valueOf(MURMUR_FACTOR)
            .modInverse(BigInteger.ONE.shiftLeft(Long.SIZE))
            .longValue();
    /** Of the hash of eight bytes. */
    private static final long INITIAL_STATE = Integer.toUnsignedLong(HllRegisters.SEED) ^ (MURMUR_FACTOR << 3);

    @Override
    public void sketch(int date, byte[] subject, int[] marks) {
        ByteBuffer standIns = ByteBuffer.allocate(marks.length * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        for (int mark : marks) {
            standIns.putLong(standIn(mark));
        }
        arguments.add(Resp.utf8(date / 100));
        arguments.add(SketchName.member(subject, date % 100));
        arguments.add(standIns.array());
    }

    /** Runs MurmurHash64A backwards, from the lowest hash with this mark to the eight bytes that have it. */
    private static long standIn(int mark) {
        long hash = (1L << (HllRegisters.rank(mark) - 1)) << HllRegisters.REGISTER_BITS | HllRegisters.register(mark);
        long mixed = unshift(unshift(hash) * INVERSE_FACTOR) * INVERSE_FACTOR;
        long block = mixed ^ INITIAL_STATE;
        return unshift(block * INVERSE_FACTOR) * INVERSE_FACTOR;
    }

    private static long unshift(long value) {
        return value ^ (value >>> MURMUR_SHIFT);
    }
}
