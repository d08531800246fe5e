package dev.tally.store.write;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.tally.batch.Batch;
import dev.tally.event.Periods;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptCall;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.LeaseFields;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.Shards;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** One shard's part of a flush, as {@code flush.lua} takes it. The only way that counts grow. */
final class ShardFlush {
    /** The sums of some periods, already added to the sealed months with these keys. */
    record Packed(IntPredicate periods, List<String> keys, List<byte[]> arguments, long sums) {
        static final Packed NOTHING = new Packed(period -> false, List.of(), List.of(), 0);
    }

    static final Script SCRIPT = LuaSource.load("write/flush.lua");
    private static final JsonFactory JSON = new JsonFactory();

    final int shard;
    private final Shards shards;
    private final Batch batch;
    private final String leaseId;
    private final Set<String> knownLiveKeys;
    /** The expected sequence number, then fields of meta with their values. */
    private final List<byte[]> leaseArguments;

    private @Nullable Instant freshAsOf;
    private int keyWindow = -1;
    private long minutesFrom;
    private List<String> liveKeys = List.of();
    private VisitLogEncoder.Appends visits = VisitLogEncoder.Appends.NONE;

    /**
     * The batch must stay as it is until the flush has been applied.
     *
     * @param knownLiveKeys the live hashes that are no leftovers, as an earlier flush under this lease has made sure
     */
    ShardFlush(Shards shards, int shard, Batch batch, String leaseId, long sequence, Set<String> knownLiveKeys) {
        this.knownLiveKeys = knownLiveKeys;
        this.shards = shards;
        this.shard = shard;
        this.batch = batch;
        this.leaseId = leaseId;
        leaseArguments = Resp.arguments(sequence, LeaseFields.sequence(leaseId), sequence + 1);
    }

    void set(String metaField, String value) {
        leaseArguments.addAll(Resp.arguments(metaField, value));
    }

    void append(VisitLogEncoder.Appends appends) {
        visits = appends;
    }

    void markFresh(Instant asOf) {
        freshAsOf = asOf;
    }

    /** Tells the shard that minutes before this time lack some of its counts. */
    void raiseMinutesFrom(long millis) {
        minutesFrom = millis;
    }

    /** Has the flush refused if a key is lost. Each window covers some of the shard's keys, and they wrap around. */
    void checkKeys(int window) {
        keyWindow = window;
    }

    /** The live hashes that it wrote, once it has been sent. */
    List<String> liveKeys() {
        return liveKeys;
    }

    ScriptCall call(Packed packed) {
        List<String> written = new ArrayList<>(freshAsOf == null ? List.of() : List.of(KeyNames.FRESH));
        written.addAll(packed.keys());
        written.addAll(visits.arguments().keySet());
        Periods periods = shards.layout().periods();
        for (int period : batch.periods(shard)) {
            if (!packed.periods().test(period)) {
                written.add(KeyNames.live(periods, period));
            }
        }
        for (int period : batch.breakdownPeriods(shard)) {
            written.add(KeyNames.ofBreakdowns(KeyNames.live(periods, period)));
        }
        return shards.call(shard, SCRIPT, written, () -> arguments(packed));
    }

    private List<byte[]> arguments(Packed packed) {
        List<byte[]> parts = new ArrayList<>();
        boolean isSmall = encodeIncrements(packed, parts);
        List<byte[]> apart = isSmall ? List.of() : parts;
        List<byte[]> arguments = new ArrayList<>(List.of(json(packed, isSmall ? parts : List.of(), apart)));
        arguments.addAll(leaseArguments);
        arguments.addAll(apart);
        arguments.addAll(packed.arguments());
        visits.arguments().values().forEach(arguments::addAll);
        return arguments;
    }

    /** Adds to the parts, and returns whether they are few enough for a usual flush. */
    private boolean encodeIncrements(Packed packed, List<byte[]> parts) {
        IntFunction<String> liveName = period -> KeyNames.live(shards.layout().periods(), period);
        try {
            IncrementEncoder increments =
                    new IncrementEncoder(period -> shards.key(shard, liveName.apply(period)), false);
            IncrementEncoder breakdowns = new IncrementEncoder(
                    period -> shards.key(shard, KeyNames.ofBreakdowns(liveName.apply(period))), true);
            batch.visit(shard, packed.periods().negate(), increments);
            batch.visitBreakdowns(shard, breakdowns);
            liveKeys = new ArrayList<>();
            for (IncrementEncoder encoder : List.of(increments, breakdowns)) {
                encoder.endPart();
                parts.addAll(encoder.parts());
                liveKeys.addAll(encoder.keys());
            }
            return increments.isSmall() && breakdowns.isSmall();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Their arguments come last, so each says how far from the end its own begin. */
    private void writeVisitLogs(JsonGenerator json) throws IOException {
        int left = visits.arguments().values().stream().mapToInt(List::size).sum();
        json.writeArrayFieldStart("visitLogs");
        for (Map.Entry<String, List<byte[]>> log : visits.arguments().entrySet()) {
            json.writeStartObject();
            json.writeStringField("key", shards.key(shard, log.getKey()));
            json.writeNumberField("fromEnd", left);
            json.writeNumberField("size", log.getValue().size());
            json.writeEndObject();
            left -= log.getValue().size();
        }
        json.writeEndArray();
    }

    // Redis decodes each member, so those that say nothing are left out.
    private byte[] json(Packed packed, List<byte[]> inline, List<byte[]> apart) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JsonGenerator json = JSON.createGenerator(bytes)) {
            json.writeStartObject();
            if (!apart.isEmpty()
                    || !packed.arguments().isEmpty()
                    || !visits.arguments().isEmpty()) {
                json.writeNumberField("lastMetaArg", 1 + leaseArguments.size());
            }

            if (freshAsOf != null) {
                json.writeFieldName("fresh");
                json.writeArray(
                        new String[] {LeaseFields.time(leaseId), String.valueOf(freshAsOf.toEpochMilli())}, 0, 2);
            }
            if (minutesFrom > 0) {
                json.writeStringField("minutesFrom", String.valueOf(minutesFrom));
            }
            if (keyWindow >= 0) {
                json.writeNumberField("window", keyWindow);
            }
            if (!packed.keys().isEmpty()) {
                json.writeNumberField("months", packed.keys().size());
            }
            if (!visits.arguments().isEmpty()) {
                writeVisitLogs(json);
            }
            json.writeArrayFieldStart("lives");
            // Past the generator, as a part need not be valid UTF-8.
            json.flush();
            for (int i = 0; i < inline.size(); i++) {
                if (i > 0) {
                    bytes.write(',');
                }
                bytes.writeBytes(inline.get(i));
            }
            json.writeEndArray();
            if (!apart.isEmpty()) {
                json.writeNumberField("parts", apart.size());
            }
            if (!knownLiveKeys.containsAll(liveKeys) || !visits.known()) {
                json.writeBooleanField("hasNewKeys", true);
            }
            if (batch.hasSplitSums(shard)) {
                json.writeBooleanField("hasRepeats", true);
            }
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}
