package dev.tally.store.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * The members of a month's log of visits. Each holds visits of one flush, to the entities whose bucket begins with its
 * prefix. The larger the flush, the longer its prefixes, so a reader of one entity skips nearly all of a backlog's log.
 */
public final class VisitLog {
    /** A bucket has this many digits, in base 4. */
    public static final int BUCKET_DIGITS = 4;

    public static final String SITE_PREFIX = "s:";
    /** Every member begins with one of these, and all of an entity's with the same. */
    public static final List<String> PARTS = List.of("0", "1", "2", "3", SITE_PREFIX);
    /** What a visit takes besides its entity, and a group's header at most besides its series. */
    public static final int ENTRY_BYTES = 4;

    /** Ends a text. No UTF-8 holds it. */
    static final byte END = (byte) 255;

    private static final int HEADER = 0x80;

    private VisitLog() {}

    public static int bucket(CRC32 crc, byte[] entity, int start, int length) {
        crc.reset();
        crc.update(entity, start, length);
        return (int) (crc.getValue() >>> (Integer.SIZE - 2 * BUCKET_DIGITS));
    }

    public static String prefix(int bucket, int digits) {
        return Integer.toString(bucket | 1 << (2 * BUCKET_DIGITS), 4).substring(1, 1 + digits) + ":";
    }

    /** Of all the members that may hold visits to the entity, the longest last. */
    public static List<String> prefixesOf(String entity) {
        byte[] id = entity.getBytes(UTF_8);
        int bucket = bucket(new CRC32(), id, 0, id.length);
        return entity.equals(HashFields.TOTAL)
                ? List.of(SITE_PREFIX)
                : IntStream.rangeClosed(1, BUCKET_DIGITS)
                        .mapToObj(digits -> prefix(bucket, digits))
                        .toList();
    }

    /** The visits that follow are of this day and series. */
    public static void putHeader(ByteBuffer member, int day, byte[] series) {
        member.put((byte) (HEADER | day)).put(series).put(END);
    }

    public static void putVisit(ByteBuffer member, byte[] entity, int start, int length, int mark) {
        member.put((byte) (mark >>> Short.SIZE)).putShort((short) mark);
        member.put(entity, start, length).put(END);
    }

    /** Adds each visit to the sketches of its entity, unless those are null. */
    public static void read(byte[] member, Function<String, @Nullable PackedSketches> sketchesOf) {
        ByteBuffer in = ByteBuffer.wrap(member);
        PackedSketches.Key key = null;
        in.position(new String(member, 0, Math.min(member.length, BUCKET_DIGITS + 1), UTF_8).indexOf(':') + 1);
        while (in.hasRemaining()) {
            int first = in.get() & 0xFF;
            if (first >= HEADER) {
                key = new PackedSketches.Key(readText(in), first - HEADER);
            } else if (key == null || in.remaining() < Short.BYTES) {
                throw BitReader.damaged();
            } else {
                int mark = first << Short.SIZE | Short.toUnsignedInt(in.getShort());
                PackedSketches sketches = sketchesOf.apply(readText(in));
                if (sketches != null) {
                    sketches.sketch(key).add(mark);
                }
            }
        }
    }

    static String readText(ByteBuffer in) {
        int start = in.position();
        while (in.hasRemaining()) {
            if (in.get() == END) {
                return new String(in.array(), in.arrayOffset() + start, in.position() - 1 - start, UTF_8);
            }
        }
        throw BitReader.damaged();
    }
}
