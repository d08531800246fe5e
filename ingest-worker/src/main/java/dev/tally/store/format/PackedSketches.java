package dev.tally.store.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tally.event.HllRegisters;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedSet;
import java.util.TreeSet;

/** One entity's sketches of one month. Only those that are asked for are unpacked. */
public final class PackedSketches {
    /** Day 0 stands for the whole month. */
    public record Key(String series, int day) {}

    private static final Comparator<Key> ORDER =
            Comparator.comparing(Key::series).thenComparingInt(Key::day);
    /** On a day, says that a series follows. On a length, says that it has a second byte. */
    private static final int MORE = 0x80;

    private final Map<Key, byte[]> packed = new HashMap<>();
    private final Map<Key, Sketch> unpacked = new HashMap<>();

    /** By entity. Takes a month's hash as fields and values in turn, and the members of its log. */
    public static Map<String, PackedSketches> ofMonth(List<byte[]> hash, List<byte[]> log) {
        Map<String, PackedSketches> month = new HashMap<>();
        for (int i = 0; i < hash.size(); i += 2) {
            month.put(new String(hash.get(i), UTF_8), new PackedSketches().merge(hash.get(i + 1)));
        }
        log.forEach(member ->
                VisitLog.read(member, entity -> month.computeIfAbsent(entity, unused -> new PackedSketches())));
        return month;
    }

    /** Adds what {@link #toBytes} gave. */
    public PackedSketches merge(byte[] stored) {
        ByteBuffer in = ByteBuffer.wrap(stored);
        String series = null;
        while (in.hasRemaining()) {
            int day = nextByte(in);
            series = day >= MORE ? VisitLog.readText(in) : series;
            int length = nextByte(in);
            length = length >= MORE ? (length - MORE) << Byte.SIZE | nextByte(in) : length;
            if (series == null || length > in.remaining()) {
                throw BitReader.damaged();
            }
            byte[] registers = new byte[length];
            in.get(registers);
            Key key = new Key(series, day % MORE);
            if (unpacked.containsKey(key) || packed.putIfAbsent(key, registers) != null) {
                unpack(registers, sketch(key));
            }
        }
        return this;
    }

    private static int nextByte(ByteBuffer in) {
        if (!in.hasRemaining()) {
            throw BitReader.damaged();
        }
        return in.get() & 0xFF;
    }

    public SortedSet<Key> keys() {
        SortedSet<Key> keys = new TreeSet<>(ORDER);
        keys.addAll(packed.keySet());
        keys.addAll(unpacked.keySet());
        return keys;
    }

    /** To read or to add to. It is made if there is none. */
    public Sketch sketch(Key key) {
        Sketch sketch = unpacked.get(key);
        if (sketch == null) {
            sketch = new Sketch();
            unpacked.put(key, sketch);
            byte[] registers = packed.remove(key);
            if (registers != null) {
                unpack(registers, sketch);
            }
        }
        return sketch;
    }

    public void remove(Key key) {
        packed.remove(key);
        unpacked.remove(key);
    }

    /** Equal for equal registers, and empty if there are none. */
    public byte[] toBytes() {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        String series = null;
        for (Key key : keys()) {
            byte[] registers = Objects.requireNonNullElseGet(
                    packed.get(key), () -> pack(sketch(key).marks()));
            if (registers.length == 0) {
                continue;
            }
            if (key.series().equals(series)) {
                out.write(key.day());
            } else {
                series = key.series();
                out.write(MORE | key.day());
                out.writeBytes(series.getBytes(UTF_8));
                out.write(VisitLog.END);
            }
            if (registers.length >= MORE) {
                out.write(MORE | registers.length >>> Byte.SIZE);
            }
            out.write(registers.length);
            out.writeBytes(registers);
        }
        return out.toByteArray();
    }

    // At most 14 bits a register on average, so that a length fits 15 bits.
    private static byte[] pack(int[] marks) {
        if (marks.length == 0) {
            return new byte[0];
        }
        BitWriter bits = new BitWriter(2 * marks.length);
        bits.writeGamma(marks.length);
        int lowBits = lowBits(marks.length);
        int next = 0;
        for (int mark : marks) {
            int gap = HllRegisters.register(mark) - next;
            bits.writeGamma((gap >>> lowBits) + 1L);
            bits.write(gap, lowBits);
            bits.writeGamma(HllRegisters.rank(mark));
            next += gap + 1;
        }
        return bits.finish();
    }

    private static void unpack(byte[] registers, Sketch into) {
        BitReader bits = new BitReader(registers);
        int count = bits.readGamma(HllRegisters.REGISTERS);
        int lowBits = lowBits(count);
        for (int i = 0, register = 0; i < count; i++, register++) {
            register += (bits.readGamma(HllRegisters.REGISTERS) - 1) << lowBits;
            register += lowBits == 0 ? 0 : (int) bits.read(lowBits);
            if (register >= HllRegisters.REGISTERS) {
                throw BitReader.damaged();
            }
            into.add(HllRegisters.mark(register, bits.readGamma(HllRegisters.MAX_RANK)));
        }
    }

    /** How many bits of a gap between registers are as good as random. */
    private static int lowBits(int count) {
        return Math.max(0, HllRegisters.REGISTER_BITS - (Integer.SIZE - Integer.numberOfLeadingZeros(count)));
    }
}
