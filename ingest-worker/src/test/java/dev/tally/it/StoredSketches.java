package dev.tally.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Visitors.Subject;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.zip.CRC32;
import redis.clients.jedis.Jedis;

/** Reads a shard's sketches as the reference of the storage format describes them, without any of the worker's code. */
public final class StoredSketches {
    private final Map<Subject, SortedMap<Integer, Integer>> ranks = new HashMap<>();
    private String month;
    private ByteBuffer in;
    private int bit;

    /** Each sketch's ranks, by register. */
    public static Map<Subject, SortedMap<Integer, Integer>> read(Jedis redis, String metaKey) {
        StoredSketches shard = new StoredSketches();
        for (String name : Objects.toString(redis.hget(metaKey, "keys"), "").split(" ", -1)) {
            byte[] key = metaKey.replaceFirst("meta$", name).getBytes(UTF_8);
            shard.month = name.replaceFirst(".*:(\\d{4})(\\d\\d)", "$1-$2");
            if (name.startsWith("visitors:")) {
                redis.hgetAll(key).forEach((entity, value) -> shard.readPacked(new String(entity, UTF_8), value));
            } else if (name.startsWith("visits:")) {
                redis.zrange(key, 0, -1).forEach(shard::readMember);
            }
        }
        return shard.ranks;
    }

    private void readMember(byte[] member) {
        String prefix = new String(member, ISO_8859_1).split(":", 2)[0];
        in = ByteBuffer.wrap(member).position(prefix.length() + 1);
        int day = 0;
        String series = null;
        while (in.hasRemaining()) {
            int first = nextByte();
            if (first >= 128) {
                day = first - 128;
                series = nextText();
            } else {
                int mark = first << 16 | nextByte() << 8 | nextByte();
                String entity = nextText();
                CRC32 crc = new CRC32();
                crc.update(entity.getBytes(UTF_8));
                String bucket = Long.toString(256 + (crc.getValue() >> 24), 4).substring(1);
                assertThat(entity.isEmpty() ? "s" : bucket).startsWith(prefix);
                add(entity, series, day, mark / 64, mark % 64);
            }
        }
    }

    private void readPacked(String entity, byte[] value) {
        in = ByteBuffer.wrap(value);
        String series = null;
        while (in.hasRemaining()) {
            int day = nextByte();
            series = day >= 128 ? nextText() : series;
            int length = nextByte();
            length = length >= 128 ? (length - 128) * 256 + nextByte() : length;
            bit = 8 * in.position();
            int count = gamma();
            int lowBits = Math.max(0, 14 - Integer.toBinaryString(count).length());
            for (int i = 0, register = -1; i < count; i++) {
                register += 1 + ((gamma() - 1) << lowBits) + bits(lowBits);
                add(entity, series, day % 128, register, gamma());
            }
            in.position(in.position() + length);
        }
    }

    private void add(String entity, String series, int day, int register, int rank) {
        String[] parts = series.split("\t", -1);
        String period = month + (day == 0 ? "" : (day < 10 ? "-0" : "-") + day);
        ranks.computeIfAbsent(new Subject(parts[0], entity, parts[1], period), unused -> new TreeMap<>())
                .merge(register, rank, Math::max);
    }

    private int nextByte() {
        return in.get() & 255;
    }

    private String nextText() {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        for (int next = nextByte(); next != 255; next = nextByte()) {
            text.write(next);
        }
        return text.toString(UTF_8);
    }

    private int bits(int count) {
        int value = 0;
        for (int i = 0; i < count; i++, bit++) {
            value = value << 1 | (in.get(bit / 8) >> (7 - bit % 8) & 1);
        }
        return value;
    }

    private int gamma() {
        int zeros = 0;
        while (bits(1) == 0) {
            zeros++;
        }
        return 1 << zeros | bits(zeros);
    }

    /** In Redis's sparse encoding. */
    static byte[] asRedisString(SortedMap<Integer, Integer> ranks) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.writeBytes(Arrays.copyOf("HYLL\1".getBytes(UTF_8), 16));
        int next = 0;
        for (Map.Entry<Integer, Integer> register : ranks.entrySet()) {
            writeZeros(out, register.getKey() - next);
            out.write(0x80 | (register.getValue() - 1) << 2);
            next = register.getKey() + 1;
        }
        writeZeros(out, 16_384 - next);
        return out.toByteArray();
    }

    private static void writeZeros(ByteArrayOutputStream out, int count) {
        if (count > 64) {
            out.write(0x40 | (count - 1) >> 8);
        }
        if (count > 0) {
            out.write(count - 1);
        }
    }
}
