package dev.tally.store.read;

import dev.tally.redis.ReadCommand;
import dev.tally.redis.Resp;
import dev.tally.store.format.KeyNames;
import dev.tally.store.read.CounterSource.Selection;
import dev.tally.store.read.ReadPlan.ListedKey;
import dev.tally.store.read.ReadPlan.Named;
import dev.tally.store.shard.AnswerMarks;
import dev.tally.store.shard.Shards;
import dev.tally.store.write.IncrementEncoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Reads one entity by plain commands in one transaction, which costs Redis far less than {@code read-entities.lua}. The same
 * transaction shows whether the plan still holds. Anything unusual is left to the script, which can name the cause.
 */
final class PlannedRead {
    /** One to learn the keys, one for the live hashes' series, and one to read. */
    private static final int ATTEMPTS = 3;
    /** A backfill makes more keys than this, and changes them faster than a plan could pay off. */
    private static final int MAX_KEY_LIST_BYTES = 4_096;

    private static final byte[] NAMES = {(byte) 255, 'n', 'a', 'm', 'e', 's'};
    private static final byte[] LAYOUT = Resp.utf8("layout");
    private static final byte[] KEYS = Resp.utf8("keys");
    private static final byte[] FLOOR = Resp.utf8("floor");
    private static final byte[] HOLES = Resp.utf8("holes");
    private static final byte[] CAUGHT_UP = Resp.utf8(AnswerMarks.CAUGHT_UP);
    private static final byte[] STOPPED = Resp.utf8(AnswerMarks.STOPPED);

    /** The plans of a store's shards. Thread-safe. */
    static final class Plans {
        private final Map<Integer, ReadPlan> byShard = new ConcurrentHashMap<>();

        /** What {@code read-entities.lua} would reply, or nothing if it must be asked. */
        Optional<List<?>> read(Shards shards, int shard, String entity, Selection selection) {
            for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
                ReadPlan plan = byShard.getOrDefault(shard, ReadPlan.UNKNOWN);
                PlannedRead read = new PlannedRead(shards, shard, plan, selection);
                Optional<List<?>> reply = read.run(Resp.utf8(entity));
                if (read.corrected == null) {
                    return reply;
                }
                byShard.put(shard, read.corrected);
            }
            return Optional.empty();
        }
    }

    private final Shards shards;
    private final int shard;
    private final ReadPlan plan;
    private final List<ListedKey> counted = new ArrayList<>();
    private final List<byte[]> others = new ArrayList<>();
    private @Nullable ListedKey fresh;
    private boolean needsScript;
    private @Nullable ReadPlan corrected;

    private PlannedRead(Shards shards, int shard, ReadPlan plan, Selection selection) {
        this.shards = shards;
        this.shard = shard;
        this.plan = plan;
        int fromDay = KeyNames.number(selection.from());
        int toDay = KeyNames.number(selection.to());
        for (ListedKey key : plan.keys()) {
            if (key.holdsCountsOf(fromDay, toDay)) {
                counted.add(key);
                needsScript |= key.hasRare;
            } else if (key.name.equals(KeyNames.FRESH)) {
                fresh = key;
            } else {
                others.add(key.withPrefix);
                needsScript |= key.name.equals(KeyNames.PARKED);
            }
        }
    }

    private Optional<List<?>> run(byte[] entity) {
        List<ReadCommand> lookups = new ArrayList<>();
        lookups.add(fields(
                List.of(Resp.utf8(shards.key(shard, KeyNames.META)), LAYOUT, KEYS, FLOOR, HOLES, CAUGHT_UP, STOPPED)));
        if (!needsScript) {
            for (ListedKey key : counted) {
                lookups.add(fields(key.live ? liveFields(key, entity) : List.of(key.withPrefix, NAMES, entity)));
            }
            if (fresh != null) {
                lookups.add(new ReadCommand(ReadCommand.Kind.HVALS, List.of(fresh.withPrefix)));
            }
            if (!others.isEmpty()) {
                lookups.add(new ReadCommand(ReadCommand.Kind.EXISTS, others));
            }
        }
        return shards.readAtOnce(shard, lookups).filter(this::isSound).map(this::asScriptReply);
    }

    private static ReadCommand fields(List<byte[]> keyAndFields) {
        return new ReadCommand(ReadCommand.Kind.HMGET, keyAndFields);
    }

    private List<byte[]> liveFields(ListedKey key, byte[] entity) {
        List<byte[]> fields = new ArrayList<>(List.of(key.withPrefix, NAMES));
        for (byte[] series : plan.namedIn(key).series) {
            byte[] field = Arrays.copyOf(series, series.length + 1 + entity.length);
            field[series.length] = IncrementEncoder.BEFORE_ENTITY;
            System.arraycopy(entity, 0, field, series.length + 1, entity.length);
            fields.add(field);
        }
        return fields;
    }

    /** Whether the plan held and every listed key was there. */
    private boolean isSound(List<?> replies) {
        List<?> meta = Resp.list(replies.get(0));
        byte[] keyList = Resp.bytes(meta.get(1));
        if (!shards.matches(Resp.text(meta.get(0))) || keyList.length > MAX_KEY_LIST_BYTES) {
            return false;
        } else if (!plan.isOf(keyList)) {
            corrected = new ReadPlan(shards.key(shard, ""), keyList);
            return false;
        }
        return !needsScript
                && namesHold(replies)
                && (fresh == null || !freshTimes(replies).isEmpty())
                && (others.isEmpty() || Resp.number(replies.get(replies.size() - 1)) == others.size());
    }

    private boolean namesHold(List<?> replies) {
        Map<String, Named> news = new HashMap<>();
        for (int i = 0; i < counted.size(); i++) {
            ListedKey key = counted.get(i);
            Object names = Resp.list(replies.get(1 + i)).get(0);
            if (names == null) {
                return false;
            } else if (key.live && !Arrays.equals(Resp.bytes(names), plan.namedIn(key).text)) {
                news.put(key.name, new Named(Resp.bytes(names)));
            }
        }
        corrected = news.isEmpty() ? null : plan.with(news);
        return corrected == null;
    }

    private List<?> freshTimes(List<?> replies) {
        return fresh == null ? List.of() : Resp.list(replies.get(1 + counted.size()));
    }

    private List<?> asScriptReply(List<?> replies) {
        List<Object> sealed = new ArrayList<>();
        List<Object> live = new ArrayList<>();
        byte[] namesBefore = null;
        for (int i = 0; i < counted.size(); i++) {
            ListedKey key = counted.get(i);
            List<?> values = Resp.list(replies.get(1 + i));
            if (key.live) {
                live.add(List.of(key.nameBytes, plan.namedIn(key).series, values.subList(1, values.size()), List.of()));
            } else {
                byte[] names = Resp.bytes(values.get(0));
                sealed.add(Arrays.<@Nullable Object>asList(
                        Arrays.equals(names, namesBefore) ? null : names, values.get(1), key.nameBytes));
                namesBefore = names;
            }
        }
        long asOf = fresh == null ? 0 : Long.MAX_VALUE;
        for (Object time : freshTimes(replies)) {
            asOf = Math.min(asOf, Long.parseLong(Resp.text(time)));
        }
        List<?> meta = Resp.list(replies.get(0));
        long floor = meta.get(2) == null ? 0 : Long.parseLong(Resp.text(meta.get(2)));
        return List.of(
                1L, sealed, live, asOf, Resp.bytes(meta.get(3)), floor, 0L, List.of(), List.of(), meta.subList(4, 6));
    }
}
