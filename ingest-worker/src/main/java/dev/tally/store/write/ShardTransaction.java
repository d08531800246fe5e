package dev.tally.store.write;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.tally.event.Partition;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptCall;
import dev.tally.store.format.Coverage.Hole;
import dev.tally.store.format.Holes;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.MinuteWindow;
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
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An atomic change to one shard's meta: what it must hold, and what then changes. Counts go through a {@link Lease}. */
public final class ShardTransaction {
    private static final Script SCRIPT = LuaSource.load("write/shard-transaction.lua");
    private static final JsonFactory JSON = new JsonFactory();

    private final Shards shards;
    private final int shard;
    private final List<String> fields = new ArrayList<>();
    private final List<String> expected = new ArrayList<>();
    private final List<String> updates = new ArrayList<>();
    private final List<String> moved = new ArrayList<>();
    private final List<String> awaited = new ArrayList<>();
    private final List<String> retired = new ArrayList<>();
    // A resume names the same mappings again for each partition.
    private final Set<String> expectedMappings = new HashSet<>();
    private final Set<String> recordedMappings = new HashSet<>();
    private String layout;
    private String holes = "";
    private String lease = "";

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
        transaction.set(MinuteWindow.FROM_FIELD, "0");
        if (origin.missedUntil() != null) {
            transaction.recordHole(new Hole(null, origin.missedUntil()), Holes.BEFORE_START);
        }
        return transaction;
    }

    /** Returns how many shards refused: they did not hold what was expected, and changed nothing. */
    public static int applyAll(Shards shards, List<ShardTransaction> transactions) {
        return (int)
                shards.run(transactions.stream().map(ShardTransaction::call).toList()).stream()
                        .filter(reply -> Resp.number(reply) < 0)
                        .count();
    }

    /** The shard must be at {@code from}, or have no position if that is null. Any lease on the partition ends. */
    public void move(Partition partition, @Nullable Position from, Position to) {
        moved.add(partition.toString());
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

    /** The partitions that this moves come under a new lease, whose holder filters by this version of the erasures. */
    void leaseTo(String id, String erasures) {
        fields.add("erasures");
        expected.add(erasures);
        lease = id;
    }

    /** The shard must still hold it. A rollback can take a mapping away and leave the positions as they were. */
    public void expectMapping(String id, String text) {
        if (expectedMappings.add(id)) {
            fields.add(ShardState.MAPPING + id);
            expected.add(text);
        }
    }

    public void recordMapping(String id, String text) {
        if (recordedMappings.add(id)) {
            set(ShardState.MAPPING + id, text);
        }
    }

    /** Keeps where the shard stood in a topic that it leaves, as that decides whether a replayed copy counts. */
    public void keepFormer(Partition partition, Position last) {
        set(ShardState.FORMER + last.history().topicId() + ":" + partition, last.wholeText());
    }

    /** Drops the holes recorded so far in this transaction. */
    public void replaceHoles(String lines) {
        holes = lines;
    }

    public void recordHole(Hole hole, String cause) {
        holes += Holes.line(hole, cause);
    }

    /** Answers are partial until this partition has been counted to its end. */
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

    private ScriptCall call() {
        return shards.call(shard, SCRIPT, List.of(KeyNames.FRESH), () -> List.of(json()));
    }

    private byte[] json() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JsonGenerator json = JSON.createGenerator(bytes)) {
            json.writeStartObject();
            json.writeStringField("layout", layout);
            json.writeStringField("holes", holes);
            write(json, "fields", fields);
            write(json, "expected", expected);

            write(json, "updates", updates);
            write(json, "moved", moved);
            write(json, "awaited", awaited);
            write(json, "retired", retired);
            json.writeStringField("lease", lease);
            json.writeBooleanField("underConstruction", shards.isUnderConstruction());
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
