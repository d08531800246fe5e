package dev.tally.store.migrate;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tally.event.HllRegisters;
import dev.tally.redis.Resp;
import dev.tally.store.format.PackedSketches;
import dev.tally.store.format.Sketch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Packs one month's sketches of format 2, which were Redis's own HyperLogLogs, register for register. */
final class Format2Sketches {
    private static final byte[] MAGIC = "HYLL".getBytes(US_ASCII);
    private static final int HEADER_BYTES = 16;
    private static final int DENSE_BYTES = HEADER_BYTES + HllRegisters.REGISTERS * HllRegisters.RANK_BITS / Byte.SIZE;
    /** A tab and two digits end a member. */
    private static final int DAY_BYTES = 3;

    private final Map<String, byte[]> packedByEntity = new LinkedHashMap<>();
    private String entity = "";
    private PackedSketches ofEntity = new PackedSketches();
    private boolean anyLost;

    /** Takes a member of an index (the entity, byte 255, the series and the day) and its sketch. Returns the entity. */
    String add(byte[] member, byte[] stored) {
        int entityEnd = new String(member, ISO_8859_1).indexOf('\u00ff');
        int seriesEnd = member.length - DAY_BYTES;
        turnTo(new String(member, 0, entityEnd, UTF_8));
        Sketch sketch = new Sketch();
        if (decode(stored, sketch)) {
            String series = new String(member, entityEnd + 1, seriesEnd - entityEnd - 1, UTF_8);
            int day = Integer.parseInt(new String(member, seriesEnd + 1, DAY_BYTES - 1, US_ASCII));
            ofEntity.sketch(new PackedSketches.Key(series, day)).addAll(sketch);
        } else {
            anyLost = true;
        }
        return entity;
    }

    /** Takes what has been migrated of an entity before. */
    void addPacked(String id, byte[] packed) {
        turnTo(id);
        ofEntity.merge(packed);
    }

    /** Whether a sketch was missing or unreadable. */
    boolean anyLost() {
        return anyLost;
    }

    List<byte[]> fieldsAndValues() {
        packEntity();
        List<byte[]> items = new ArrayList<>();
        packedByEntity.forEach((id, packed) -> items.addAll(List.of(Resp.utf8(id), packed)));
        return items;
    }

    // Only one entity is held unpacked, as a backup's month may have millions of sketches.
    private void turnTo(String id) {
        if (!id.equals(entity)) {
            packEntity();
            entity = id;
        }
    }

    private void packEntity() {
        byte[] packed =
                ofEntity.merge(packedByEntity.getOrDefault(entity, new byte[0])).toBytes();
        if (packed.length > 0) {
            packedByEntity.put(entity, packed);
        }
        ofEntity = new PackedSketches();
    }

    private static boolean decode(byte[] stored, Sketch into) {
        if (stored.length < HEADER_BYTES || !Arrays.equals(stored, 0, MAGIC.length, MAGIC, 0, MAGIC.length)) {
            return false;
        }
        byte encoding = stored[MAGIC.length];
        return encoding == 0 ? readDense(stored, into) : encoding == 1 && readSparse(stored, into);
    }

    private static boolean readDense(byte[] stored, Sketch into) {
        if (stored.length != DENSE_BYTES) {
            return false;
        }
        // Three bytes hold four registers, from the lowest bit up.
        for (int at = HEADER_BYTES, register = 0; at < stored.length; at += 3) {
            int bits = (stored[at] & 0xFF) | (stored[at + 1] & 0xFF) << 8 | (stored[at + 2] & 0xFF) << 16;
            for (int i = 0; i < 4; i++, register++, bits >>>= HllRegisters.RANK_BITS) {
                if (HllRegisters.rank(bits) > HllRegisters.MAX_RANK) {
                    return false;
                } else if (HllRegisters.rank(bits) > 0) {
                    into.add(HllRegisters.mark(register, HllRegisters.rank(bits)));
                }
            }
        }
        return true;
    }

    private static boolean readSparse(byte[] stored, Sketch into) {
        int register = 0;
        int at = HEADER_BYTES;
        while (at < stored.length && register < HllRegisters.REGISTERS) {
            int code = stored[at++] & 0xFF;
            if (code >= 0x80) {
                for (int run = (code & 3) + 1; run > 0; run--) {
                    into.add(HllRegisters.mark(register++ % HllRegisters.REGISTERS, (code >> 2 & 0x1F) + 1));
                }
            } else if (code < 0x40) {
                register += code + 1;
            } else if (at < stored.length) {
                register += ((code & 0x3F) << Byte.SIZE | (stored[at++] & 0xFF)) + 1;
            }
        }
        return at == stored.length && register == HllRegisters.REGISTERS;
    }
}
