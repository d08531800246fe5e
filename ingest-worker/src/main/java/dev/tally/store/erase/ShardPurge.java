package dev.tally.store.erase;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tally.event.ErasureFilter;
import dev.tally.fault.TallyException;
import dev.tally.redis.ReplyReader;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptCall;
import dev.tally.store.format.KeyNames;
import dev.tally.store.maintenance.ParkedIncrements;
import dev.tally.store.owner.CounterField;
import dev.tally.store.owner.Owner;
import dev.tally.store.seal.ListPruner;
import dev.tally.store.shard.HashScanner;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.SealedValues;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.Shards;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiPredicate;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * Removes from one shard all that its erasures cover. As only hashes of the ids are known, it searches every key, until a
 * search finds nothing. It may be cut anywhere, and is safe beside flushes, sealers and other purges.
 */
public final class ShardPurge {
    private static final Script MARK = LuaSource.load("erase/mark-purge.lua");
    private static final int MAX_SEARCHES = 20;

    /** What a key may hold. Sealing moves data only to a later one of these, so a search in this order misses nothing. */
    enum Content {
        NO_IDS,
        PARKED,
        VISIT_LOG,
        LIVE_COUNTS,
        PACKED_COUNTS,
        PAGES,
        SKETCHES;

        /** Leaders do name entities, but the purge's last step drops them whole. */
        static Content of(String key) {
            return switch (key.split(":", -1)[0]) {
                case KeyNames.META, KeyNames.FRESH, KeyNames.ERASURES, "leaders" -> NO_IDS;
                case KeyNames.PARKED -> PARKED;
                case "visits" -> VISIT_LOG;
                case "live", "by-live" -> LIVE_COUNTS;
                case "sealed", "minutes", "by-sealed" -> PACKED_COUNTS;
                case "sealed-pages", "minutes-pages", "by-sealed-pages" -> PAGES;
                case "visitors" -> SKETCHES;
                default ->
                    throw new TallyException("Cannot erase from the key " + key + ", which is of an unknown kind");
            };
        }
    }

    private final Shards shards;
    private final int shard;
    private final ErasureFilter erasures;
    private final BooleanSupplier stopping;

    public ShardPurge(Shards shards, int shard, ErasureFilter erasures, BooleanSupplier stopping) {
        this.shards = shards;
        this.shard = shard;
        this.erasures = erasures;
        this.stopping = stopping;
    }

    /** Purges each shard that awaits it, and returns those that could not be finished, such as damaged ones. */
    public static List<Integer> purgeAll(Shards shards, BooleanSupplier stopping) {
        RecordedErasures recorded = new RecordedErasures(shards);
        List<Integer> left = new ArrayList<>(recorded.unpurged());
        if (!left.isEmpty()) {
            ErasureFilter erasures =
                    new ErasureFilter(recorded.list(), shards.layout().zone());
            // Workers that purge at once then seldom meet in a shard.
            Collections.shuffle(left);
            left.removeIf(shard -> new ShardPurge(shards, shard, erasures, stopping).run());
        }
        return left;
    }

    /** Returns whether the shard is purged. */
    public boolean run() {
        for (int search = 0; search < MAX_SEARCHES && !stopping.getAsBoolean(); search++) {
            String token = UUID.randomUUID().toString();
            long state = mark("begin", token);
            if (state == 0 && !removeErased() && !stopping.getAsBoolean()) {
                state = mark("end", token);
            }
            if (state != 0) {
                return state > 0;
            }
        }
        return false;
    }

    private long mark(String action, String token) {
        return Resp.number(shards.run(
                shards.call(shard, MARK, Resp.arguments(shards.layoutText(), erasures.version(), action, token))));
    }

    /** Returns whether it found any, though a concurrent change may have kept it from removing that. */
    private boolean removeErased() {
        boolean found = false;
        for (Content content : Content.values()) {
            // Listed afresh, as sealing may have made a key meanwhile.
            for (String key : listedKeys()) {
                if (Content.of(key) == content && !stopping.getAsBoolean()) {
                    found |= removeFrom(key, content);
                }
            }
        }
        return found;
    }

    private List<String> listedKeys() {
        return metaField("keys").replace(' ', '\n').lines().toList();
    }

    private String metaField(String name) {
        return new ReplyReader(shards.run(shards.call(shard, Script.command("HMGET"), Resp.arguments(name)))).text();
    }

    private boolean removeFrom(String key, Content content) {
        CountEraser counts = new CountEraser(erasures, shards.layout().periods(), key);
        return switch (content) {
            case NO_IDS -> false;
            case PARKED -> settleParked();
            case VISIT_LOG -> new SketchEraser(erasures, key).sealErasedVisits(shards, shard, stopping);
            case LIVE_COUNTS -> removeFromLive(key, counts);
            case PACKED_COUNTS ->
                rewritePacked(key, (field, value) -> counts.mayCoverPacked(field), counts::erasePacked);
            case PAGES -> removeFromPages(key, counts);
            case SKETCHES -> rewrite(key, new SketchEraser(erasures, key)::erase);
        };
    }

    /** The hash's lists name counters too, and are pruned once those are gone. */
    private boolean removeFromLive(String key, CountEraser counts) {
        List<byte[]> listParts = new ArrayList<>();
        AtomicBoolean listed = new AtomicBoolean();
        boolean found = rewrite(key, (field, value, step) -> {
            if (!CounterField.isList(field)) {
                counts.eraseLive(field, value, step);
            } else if (Stream.of(new String(value, ISO_8859_1).split("\u00fe", -1))
                    .anyMatch(entry -> counts.coversLive(entry.getBytes(ISO_8859_1)))) {
                listed.set(true);
                listParts.add(field);
            } else if (erasures.mayCover(Owner.parse(field, 1).entity())) {
                listParts.add(field);
            }
        });
        ListPruner.prune(shards, shard, key, listParts, stopping);
        return found || listed.get();
    }

    /** A sealer that divides a page moves counts to where the scan may have been already. */
    private boolean removeFromPages(String key, CountEraser counts) {
        String stamp = metaField("stamp:" + key);
        return rewritePacked(key, counts::mayCoverPage, counts::erasePage) || !stamp.equals(metaField("stamp:" + key));
    }

    /** Once its counter is gone, a parked increment can be applied, and is then found like any other. */
    private boolean settleParked() {
        List<ShardInventory> inventory = List.of(ShardInventory.ofAll(shards).get(shard));
        ParkedIncrements.settle(shards, inventory);
        ScriptCall read = new ScriptCall(
                shards.deploymentOf(shard),
                Script.command("LRANGE"),
                List.of(shards.key(shard, KeyNames.PARKED)),
                () -> Resp.arguments(0, -1));
        return Resp.byteStrings(shards.run(read)).stream().anyMatch(entry -> {
            String[] keyCountAndField = Resp.text(entry).split(" ", 3);
            return new CountEraser(erasures, shards.layout().periods(), keyCountAndField[0])
                    .coversLive(Resp.utf8(keyCountAndField[2]));
        });
    }

    @SuppressWarnings("ArrayRecordComponent")
    private record ScannedField(byte[] name, byte[] value) {}

    /** Works out, for one field of a hash, what changes. */
    private interface FieldEraser {
        void erase(byte[] field, byte[] value, ErasureStep step);
    }

    private boolean rewrite(String key, FieldEraser eraser) {
        return inSteps(key, (scanned, step) -> {
            scanned.forEach(field -> eraser.erase(field.name(), field.value(), step));
            return true;
        });
    }

    /** The scan only picks the fields. Their values are read again, with the names that decode them. */
    private boolean rewritePacked(String key, BiPredicate<byte[], byte[]> isSuspect, FieldEraser eraser) {
        return inSteps(key, (scanned, step) -> {
            List<byte[]> suspects = scanned.stream()
                    .filter(field -> isSuspect.test(field.name(), field.value()))
                    .map(ScannedField::name)
                    .toList();
            if (suspects.isEmpty()) {
                return true;
            }
            SealedValues stored = step.read(key, suspects);
            for (int i = 0; stored != null && i < suspects.size(); i++) {
                if (stored.packed(i).length > 0) {
                    eraser.erase(suspects.get(i), stored.packed(i), step);
                }
            }
            return stored != null;
        });
    }

    /** @param planner fills a step from a page of the scan, and says whether it could examine all of that */
    private boolean inSteps(String key, BiPredicate<Collection<ScannedField>, ErasureStep> planner) {
        AtomicBoolean found = new AtomicBoolean();
        new HashScanner(shards).walk(List.of(new HashScanner.Hash(shard, key)), (hash, page) -> {
            // A scan may give a field twice. In another step, the second is refused or finds nothing.
            Map<ByteBuffer, ScannedField> scanned = new LinkedHashMap<>();
            for (int i = 0; i < page.size(); i += 2) {
                byte[] name = Resp.bytes(page.get(i));
                scanned.put(ByteBuffer.wrap(name), new ScannedField(name, Resp.bytes(page.get(i + 1))));
            }
            ErasureStep step = new ErasureStep(shards, shard);
            if (!planner.test(scanned.values(), step)) {
                found.set(true);
            } else if (!step.isEmpty()) {
                found.set(true);
                step.apply(erasures.version());
            }
            return !stopping.getAsBoolean();
        });
        return found.get();
    }
}
