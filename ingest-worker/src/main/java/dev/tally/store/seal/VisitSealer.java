package dev.tally.store.seal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.PackedSketches;
import dev.tally.store.format.VisitLog;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.SealedValues;
import dev.tally.store.shard.Shards;
import dev.tally.support.HeapBudget;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Merges a shard's log of one month's visits into the packed sketches, and then removes it. Merging twice changes
 * nothing, so it can be cut anywhere. Safe beside flushes; of two sealers in one shard, the earlier gives up.
 */
public final class VisitSealer {
    private static final Script SCRIPT = LuaSource.load("seal/seal-visits.lua");
    /** These three keep a call to a few milliseconds of Redis. */
    private static final int MEMBERS_A_CALL = 1_000;

    private static final int ENTITIES_A_CALL = 500;
    private static final int BYTES_A_CALL = 2 << 20;

    private final Shards shards;
    private final int shard;
    private final YearMonth month;
    private final BooleanSupplier stopping;
    private String token = "";

    private VisitSealer(Shards shards, int shard, YearMonth month, BooleanSupplier stopping) {
        this.shards = shards;
        this.shard = shard;
        this.month = month;
        this.stopping = stopping;
    }

    /** Seals at least what the log held when it began, unless it is stopped or has to give up. */
    public static void seal(Shards shards, int shard, YearMonth month, BooleanSupplier stopping) {
        VisitSealer sealer = new VisitSealer(shards, shard, month, stopping);
        // An entity's visits are all in one part, so it is mostly rewritten once.
        for (String part : VisitLog.PARTS) {
            if (!sealer.sealPart(part)) {
                return;
            }
        }
    }

    private boolean sealPart(String part) {
        byte[] from = Resp.utf8("[" + part);
        byte[] to = ("(" + part + '\u00ff').getBytes(ISO_8859_1);
        List<byte[]> members = new ArrayList<>();
        while (true) {
            List<byte[]> page = step("read", List.of(from, to, Resp.utf8(MEMBERS_A_CALL)));
            if (page == null) {
                return false;
            }
            members.addAll(page);
            if (page.size() < MEMBERS_A_CALL) {
                return sealMembers(members);
            }
            from = ("(" + new String(page.get(page.size() - 1), ISO_8859_1)).getBytes(ISO_8859_1);
            if (members.stream().mapToLong(member -> member.length).sum() >= HeapBudget.VISIT_LOG) {
                if (!sealMembers(members)) {
                    return false;
                }
                members.clear();
            }
        }
    }

    private boolean sealMembers(List<byte[]> members) {
        Map<String, PackedSketches> logged = PackedSketches.ofMonth(List.of(), members);
        return inCalls(List.copyOf(logged.keySet()), ENTITIES_A_CALL).stream().allMatch(some -> write(some, logged))
                && inCalls(members, MEMBERS_A_CALL).stream().allMatch(some -> step("remove", some) != null);
    }

    private boolean write(List<String> entities, Map<String, PackedSketches> logged) {
        List<byte[]> ids = entities.stream().map(Resp::utf8).toList();
        long maxBytes = ids.size() == 1 ? Long.MAX_VALUE : BYTES_A_CALL;
        SealedValues stored = SealedValues.parse(
                shards.run(SealedValues.fetch(shards, shard, KeyNames.packedVisitors(month), ids, maxBytes)));
        if (stored.isLarge()) {
            return inCalls(entities, (ids.size() + 1) / 2).stream().allMatch(half -> write(half, logged));
        }
        List<byte[]> arguments = Resp.arguments(stored.stamp());
        for (int i = 0; i < ids.size(); i++) {
            byte[] merged = Objects.requireNonNull(logged.remove(entities.get(i)))
                    .merge(stored.packed(i))
                    .toBytes();
            if (!Arrays.equals(merged, stored.packed(i))) {
                arguments.addAll(List.of(ids.get(i), merged));
            }
        }
        // Also if none has changed: that may be the work of another sealer, which a rollback has undone since.
        return stored.isWhole() && step("write", arguments) != null;
    }

    /** Null if it must not go on. */
    private @Nullable List<byte[]> step(String action, List<byte[]> items) {
        if (stopping.getAsBoolean()) {
            return null;
        }
        String expected = token;
        token = UUID.randomUUID().toString();
        List<byte[]> arguments = Resp.arguments(shards.layoutText(), KeyNames.number(month), expected, token, action);
        arguments.addAll(items);
        List<String> written = List.of(KeyNames.visitLog(month), KeyNames.packedVisitors(month));
        Object reply = shards.run(shards.call(shard, SCRIPT, written, () -> arguments));
        return reply instanceof List ? Resp.byteStrings(reply) : null;
    }

    private static <T> List<List<T>> inCalls(List<T> all, int size) {
        List<List<T>> calls = new ArrayList<>();
        for (int from = 0; from < all.size(); from += size) {
            calls.add(all.subList(from, Math.min(all.size(), from + size)));
        }
        return calls;
    }
}
