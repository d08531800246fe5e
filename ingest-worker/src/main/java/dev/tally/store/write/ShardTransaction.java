package dev.tally.store.write;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.tally.batch.Batch;
import dev.tally.event.Partition;
import dev.tally.event.Periods;
import dev.tally.mapping.Mapping;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptCall;
import dev.tally.store.format.Coverage.Hole;
import dev.tally.store.format.Holes;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.Layout;
import dev.tally.store.format.Position;
import dev.tally.store.format.RetentionMonths;
import dev.tally.store.format.SchemaRefusals;
import dev.tally.store.format.StoreOrigin;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.ShardState;
import dev.tally.store.shard.Shards;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** One shard's atomic step: what it must hold, and what then changes. The only way that counts or positions move. */
public final class ShardTransaction {
    /**
     * A shard that refused did not hold what was expected, and changed nothing.
     *
     * @param sealed how many of the batch's sums bypassed the live tier
     */
    public record Outcome(int refused, long parked, long sealed) {
        static Outcome of(List<Object> replies, long sealed) {
            int refused = 0;
            long parked = 0;
            for (Object reply : replies) {
                refused += Resp.number(reply) < 0 ? 1 : 0;
                parked += Math.max(0, Resp.number(reply));
            }
            return new Outcome(refused, parked, sealed);
        }
    }

    /** The sums of some periods, already added to the sealed months with these keys. */
    record Packed(IntPredicate periods, List<String> keys, List<byte[]> arguments, long sums) {
        static final Packed NOTHING = new Packed(period -> false, List.of(), List.of(), 0);
    }

    static final Script SCRIPT = LuaSource.load("write/shard-transaction.lua");
    private static final JsonFactory JSON = new JsonFactory();

    private final Shards shards;
    final int shard;
    private final List<String> fields = new ArrayList<>();
    private final List<String> expected = new ArrayList<>();
    private final List<String> updates = new ArrayList<>();
    private final List<String> fresh = new ArrayList<>();
    private final List<String> awaited = new ArrayList<>();
    private final List<String> retired = new ArrayList<>();
    // A resume names the same mappings again for each partition.
    private final Set<String> expectedMappings = new HashSet<>();
    private final Set<String> recordedMappings = new HashSet<>();
    private String layout;
    private String holes = "";
    private @Nullable Batch batch;

    public ShardTransaction(Shards shards, int shard) {
        this.shards = shards;
        this.shard = shard;
        layout = shards.layoutText();
    }

    /** Makes the shard, unless it exists. */
    public static ShardTransaction create(Shards shards, int shard, StoreOrigin origin) {
        ShardTransaction transaction = new ShardTransaction(shards, shard);
        transaction.layout = "";
        transaction.set("layout", shards.layoutText());
        transaction.set("servers", String.valueOf(shards.deployments()));
        transaction.set(RetentionMonths.FIELD, shards.settings().retention().text());
        transaction.set("origin", origin.text());
        if (origin.missedUntil() != null) {
            transaction.recordHole(new Hole(null, origin.missedUntil()), Holes.BEFORE_START);
        }
        return transaction;
    }

    public static Outcome applyAll(Shards shards, List<ShardTransaction> steps) {
        return Outcome.of(
                shards.run(steps.stream()
                        .map(transaction -> transaction.call(Packed.NOTHING))
                        .toList()),
                0);
    }

    /** The shard must be at {@code from}, or have no position if that is null. */
    public void move(Partition partition, @Nullable Position from, Position to) {
        String field = ShardState.POSITION + partition;
        fields.add(field);
        expected.add(from == null ? "" : from.toString());
        if (from == null || !to.equals(from)) {
            set(field, to.toString());
        }
        if (from == null || !to.sharesHistory(from)) {
            set(ShardState.HISTORY + partition, to.history().text());
        }
        if (!to.refusals().equals(from == null ? SchemaRefusals.NONE : from.refusals())) {
            set(ShardState.REFUSED + partition, to.refusals().text());
        }
    }

    /** The batch must stay as it is until the step has been applied. */
    public void count(Batch increments) {
        batch = increments;
    }

    /** The shard must still hold it. A rollback can take a mapping away and leave the step's positions as they were. */
    public void expectMapping(String id, String text) {
        if (expectedMappings.add(id)) {
            fields.add(ShardState.MAPPING + id);
            expected.add(text);
        }
    }

    public void recordMapping(String id, String text) {
        if (!recordedMappings.add(id)) {
            return;
        }
        set(ShardState.MAPPING + id, text);
        // In one step with the mapping, so that a rollback cannot part them.
        if (Mapping.hasExtras(text)) {
            set("layout", Layout.inFormat(Layout.NEWEST_FORMAT, shards.layoutText()));
        }
    }

    /** Keeps where the shard stood in a topic that it leaves, as that decides whether a replayed copy counts. */
    public void keepFormer(Partition partition, Position last) {
        set(ShardState.FORMER + last.history().topicId() + ":" + partition, last.wholeText());
    }

    public void recordHole(Hole hole, String cause) {
        holes += Holes.line(hole, cause);
    }

    public void markFresh(Partition partition, Instant asOf) {
        fresh.add(partition.toString());
        fresh.add(String.valueOf(asOf.toEpochMilli()));
    }

    /** Answers are partial until this partition has been marked fresh. */
    public void awaitPartition(Partition partition) {
        awaited.add(partition.toString());
    }

    /** The partition no longer bears on how fresh answers are. */
    public void retire(Partition partition) {
        retired.add(partition.toString());
    }

    public boolean isEmpty() {
        return fields.isEmpty() && updates.isEmpty() && awaited.isEmpty() && retired.isEmpty();
    }

    public void set(String field, String value) {
        updates.add(field);
        updates.add(value);
    }

    ScriptCall call(Packed packed) {
        List<String> written = new ArrayList<>(List.of(KeyNames.FRESH));
        written.addAll(packed.keys());
        if (batch != null) {
            Periods periods = shards.layout().periods();
            written.add(KeyNames.PARKED);
            for (int period : batch.periods(shard)) {
                if (!packed.periods().test(period)) {
                    String live = KeyNames.live(periods, period);
                    written.add(live);
                    written.add(KeyNames.rareOf(live));
                }
            }
        }
        return shards.call(shard, SCRIPT, written, () -> arguments(packed));
    }

    private List<byte[]> arguments(Packed packed) {
        List<byte[]> arguments = new ArrayList<>(List.of(json(packed)));
        arguments.addAll(packed.arguments());
        if (batch != null && batch.hasVisits(shard)) {
            batch.visitSketches(shard, new SketchUpdateEncoder(arguments));
        }
        return arguments;
    }

    private byte[] json(Packed packed) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(1024 + (batch == null ? 0 : 32 * batch.size(shard)));
        try (JsonGenerator json = JSON.createGenerator(bytes)) {
            json.writeStartObject();
            json.writeStringField("layout", layout);
            json.writeStringField("holes", holes);
            write(json, "fields", fields);
            write(json, "expected", expected);
            write(json, "updates", updates);
            write(json, "fresh", fresh);
            write(json, "awaited", awaited);
            write(json, "retired", retired);
            json.writeBooleanField("distinct", batch == null || !batch.hasSplitSums(shard));
            json.writeNumberField("months", packed.keys().size());
            json.writeArrayFieldStart("groups");
            if (batch != null) {
                batch.visit(
                        shard,
                        packed.periods().negate(),
                        new IncrementEncoder(json, shards.layout().periods()));
            }
            json.writeEndArray();
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    private static void write(JsonGenerator json, String name, List<String> texts) throws IOException {
        json.writeFieldName(name);
        json.writeArray(texts.toArray(String[]::new), 0, texts.size());
    }
}
