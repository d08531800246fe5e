package dev.tally.store.read;

import dev.tally.event.Partition;
import dev.tally.fault.UnavailableException;
import dev.tally.redis.Resp;
import dev.tally.store.format.Coverage;
import dev.tally.store.format.Holes;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.Sketch;
import dev.tally.store.format.SketchName;
import dev.tally.store.format.VisitorRuleHistory;
import dev.tally.store.read.CounterSource.Selection;
import dev.tally.store.read.CounterSource.SketchVisitor;
import dev.tally.store.read.StoreReader.Part;
import dev.tally.store.shard.AnswerMarks;
import dev.tally.store.shard.ShardState;
import dev.tally.store.shard.Shards;
import java.time.Instant;
import java.time.YearMonth;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads the sketches of a selection in bounded steps. A month's is among them only if all its days are. */
public final class SketchReader {
    /**
     * What one step read of a shard.
     *
     * @param sketches empty for one that is missing or unreadable
     * @param floor retention has removed the months before this one
     */
    public record Page(
            Map<SketchName, Optional<Sketch>> sketches,
            Map<Partition, Long> offsets,
            @Nullable YearMonth floor) {}

    private static final int ENTITIES_A_CALL = 500;
    /** Bounds the replies that are held at once. */
    private static final int CALLS_A_ROUND = 32;

    /** What is left to read of a shard. The cursor is a month and a member, within the first entity's. */
    private record Rest(int shard, List<String> entities, List<byte[]> cursor) {
        Rest(int shard, List<String> entities) {
            this(shard, entities, Resp.arguments("", ""));
        }

        Rest after(List<?> reply) {
            return new Rest(
                    shard,
                    entities.subList((int) Resp.number(reply.get(0)), entities.size()),
                    List.of(Resp.bytes(reply.get(1)), Resp.bytes(reply.get(2))));
        }
    }

    private final StoreReader store;
    private final Shards shards;
    private final Selection selection;

    public SketchReader(StoreReader store, Selection selection) {
        this.store = store;
        this.selection = selection;
        shards = store.shards();
    }

    VisitorRuleHistory ruleHistory(int shard) {
        Rest nothing = new Rest(shard, List.of());
        return VisitorRuleHistory.parse(
                Resp.text(ask(List.of(nothing), "entities").get(0).get(7)));
    }

    /** There is at least one part. */
    Coverage read(List<Part> parts, SketchVisitor visitor) {
        Deque<Rest> open = new ArrayDeque<>();
        parts.forEach(part -> open.add(new Rest(part.shard(), part.entities())));
        Coverage coverage = null;
        while (!open.isEmpty()) {
            List<Rest> round = new ArrayList<>();
            while (round.size() < CALLS_A_ROUND && !open.isEmpty()) {
                round.add(open.removeFirst());
            }
            List<List<?>> replies = ask(round, "entities");
            for (int i = 0; i < round.size(); i++) {
                Rest asked = round.get(i);
                List<?> reply = replies.get(i);
                forEach(reply, (name, sketch) -> visitor.add(name, sketch.orElseThrow(() -> lost(asked.shard()))));
                asked.entities().subList(0, (int) Resp.number(reply.get(0))).forEach(visitor::endEntity);
                Rest rest = asked.after(reply);
                if (!rest.entities().isEmpty()) {
                    open.addFirst(rest);
                }
                coverage = coverage == null ? coverageOf(reply) : coverage.and(coverageOf(reply));
            }
        }
        return Objects.requireNonNull(coverage);
    }

    /** Gives every sketch of the shard, in at least one page. */
    public void scan(int shard, Consumer<Page> next) {
        Rest rest = new Rest(shard, List.of(""));
        while (!rest.entities().isEmpty()) {
            List<?> reply = ask(List.of(rest), "shard").get(0);
            Map<SketchName, Optional<Sketch>> sketches = new HashMap<>();
            forEach(reply, sketches::put);
            Map<Partition, Long> offsets = new HashMap<>();
            ShardState.positions(Resp.hash(reply.get(8)), new HashMap<>())
                    .forEach((partition, position) -> offsets.put(partition, position.offset()));
            next.accept(new Page(sketches, offsets, coverageOf(reply).floor()));
            rest = rest.after(reply);
        }
    }

    private List<List<?>> ask(List<Rest> round, String mode) {
        List<Object> replies = shards.run(round.stream()
                .map(rest -> shards.call(rest.shard(), ReadSketchesScript.SCRIPT, arguments(rest, mode)))
                .toList());
        List<List<?>> trusted = new ArrayList<>();
        for (int i = 0; i < replies.size(); i++) {
            trusted.add(store.trusted(shards, round.get(i).shard(), replies.get(i)));
        }
        return trusted;
    }

    private List<byte[]> arguments(Rest rest, String mode) {
        List<byte[]> arguments = Resp.arguments(
                shards.layoutText(),
                mode,
                KeyNames.number(selection.from()),
                KeyNames.number(selection.to()),
                selection.to().lengthOfMonth(),
                Objects.requireNonNullElse(selection.kind(), ""),
                selection.events().size());
        selection.events().forEach(event -> arguments.add(Resp.utf8(event)));
        arguments.addAll(rest.cursor());
        rest.entities().stream().limit(ENTITIES_A_CALL).forEach(entity -> arguments.add(Resp.utf8(entity)));
        return arguments;
    }

    private static void forEach(List<?> reply, BiConsumer<SketchName, Optional<Sketch>> action) {
        List<?> found = Resp.list(reply.get(3));
        for (int i = 0; i < found.size(); i += 3) {
            action.accept(
                    SketchName.parse(KeyNames.month((int) Resp.number(found.get(i))), Resp.bytes(found.get(i + 1))),
                    Sketch.decode(Resp.bytes(found.get(i + 2))));
        }
    }

    private static Coverage coverageOf(List<?> reply) {
        long asOf = Resp.number(reply.get(4));
        return AnswerMarks.addTo(
                new Coverage(
                        asOf == 0 ? null : Instant.ofEpochMilli(asOf),
                        Holes.parse(Resp.text(reply.get(5))),
                        KeyNames.floor(Resp.number(reply.get(6))),
                        0),
                Resp.list(reply.get(9)));
    }

    private UnavailableException lost(int shard) {
        return new UnavailableException("Shard " + shard + " of the store "
                + shards.settings().name() + " has lost a sketch of visitors: `tally verify` names it");
    }
}
