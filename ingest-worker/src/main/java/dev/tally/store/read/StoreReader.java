package dev.tally.store.read;

import dev.tally.event.Periods;
import dev.tally.event.Sharding;
import dev.tally.fault.UnavailableException;
import dev.tally.redis.Resp;
import dev.tally.redis.ScriptCall;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.format.Coverage;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.StoreSettings;
import dev.tally.store.format.VisitorRuleHistory;
import dev.tally.store.scan.EntityScan;
import dev.tally.store.scan.LiveCountCollector;
import dev.tally.store.shard.ScanThrottle;
import dev.tally.store.shard.Shards;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The one read path. It needs Redis alone, and finds the store when first asked. */
public final class StoreReader implements CounterSource {
    private static final int ENTITIES_A_CALL = 500;
    /** Bounds the replies that are held at once. */
    private static final int ENTITIES_A_ROUND = 2_000;

    private static final int PAGED_ATTEMPTS = 3;
    private static final String WITH_OFFSETS = "offsets";
    /** The entity under which each shard keeps its totals. */
    public static final String TOTAL = "";

    public record Part(int shard, List<String> entities) {}

    private final ScriptRunner redis;
    private final StoreSettings settings;
    private final PlannedRead.Plans plans = new PlannedRead.Plans();
    private volatile @Nullable Shards found;
    private volatile @Nullable RecordedMappings mappings;

    public StoreReader(ScriptRunner redis, StoreSettings settings) {
        this.redis = redis;
        this.settings = settings;
    }

    Shards shards() {
        Shards shards = found;
        if (shards == null) {
            shards = Shards.open(redis, settings);
            found = shards;
        }
        return shards;
    }

    @Override
    public Periods periods() {
        return shards().layout().periods();
    }

    @Override
    public RecordedMappings mappings(Predicate<RecordedMappings> suffices) {
        RecordedMappings known = mappings;
        if (known == null || !suffices.test(known)) {
            // Nothing is counted under a mapping until every shard has recorded it.
            Shards shards = shards();
            known = RecordedMappings.parse(
                    trusted(shards, 0, shards.run(shards.call(0, ReadMappingsScript.SCRIPT, List.of()))),
                    settings.name());
            mappings = known;
        }
        return known;
    }

    @Override
    public NamedEvents namedEvents() {
        return NamedEvents.read(this, shards());
    }

    /** The replies of {@code read-entities.lua}, in order. */
    List<List<?>> readAllHistory(Shards shards, List<Part> parts) {
        Selection all = new Selection(null, List.of(), Periods.FIRST_DATE, Periods.LAST_DATE);
        List<Object> replies = shards.run(
                parts.stream().map(part -> call(shards, part, all, "", true)).toList());
        return IntStream.range(0, parts.size())
                .<List<?>>mapToObj(i -> trusted(shards, parts.get(i).shard(), replies.get(i)))
                .toList();
    }

    @Override
    public Coverage read(List<String> entities, Selection selection, Visitor visitor) {
        Shards shards = shards();
        Optional<List<?>> planned = entities.size() == 1 && !(visitor instanceof OffsetVisitor)
                ? readByPlan(shards, entities.get(0), selection)
                : Optional.empty();
        if (planned.isPresent()) {
            new ReadReplyDecoder(shards.layout().periods(), selection, visitor).visit(planned.get(), entities);
            return ReadReplyDecoder.coverageOf(planned.get());
        }
        List<Part> parts = inTheirShards(shards, entities, entity -> {
            visitor.beginEntity(entity);
            visitor.endEntity();
        });
        return read(shards, parts, selection, visitor, true);
    }

    @Override
    public VisitorRuleHistory visitorSwitches(String entity) {
        Selection any = new Selection(null, List.of(), Periods.FIRST_DATE, Periods.FIRST_DATE);
        // First, so that a worker that changes over in between shows in one or the other.
        List<List<VisitorRuleHistory.Rule>> inUse =
                mappings(RecordedMappings::isRecent).visitorRulesInUse();
        int shard =
                inTheirShards(shards(), List.of(entity), homeless -> {}).get(0).shard();
        return new VisitorRuleHistory(
                new SketchReader(this, any).ruleHistory(shard).all(), inUse);
    }

    @Override
    public Coverage readSketches(List<String> entities, Selection selection, SketchVisitor visitor) {
        List<Part> parts = entities.isEmpty()
                ? inEveryShard(shards(), List.of(TOTAL))
                : inTheirShards(shards(), entities, visitor::endEntity);
        return new SketchReader(this, selection).read(parts, visitor);
    }

    /** Gives at least one part. */
    private static List<Part> inTheirShards(Shards shards, List<String> entities, Consumer<String> inNoShard) {
        Sharding sharding = shards.layout().sharding();
        Map<Integer, List<String>> byShard = new TreeMap<>();
        for (String entity : new LinkedHashSet<>(entities)) {
            int shard = shardOf(sharding, entity);
            if (shard == Sharding.NONE) {
                inNoShard.accept(entity);
            } else {
                byShard.computeIfAbsent(shard, unused -> new ArrayList<>()).add(entity);
            }
        }
        List<Part> parts = new ArrayList<>();
        byShard.forEach((shard, ofShard) -> parts.add(new Part(shard, ofShard)));
        return parts.isEmpty() ? List.of(new Part(0, List.of())) : parts;
    }

    private Optional<List<?>> readByPlan(Shards shards, String entity, Selection selection) {
        int shard = shardOf(shards.layout().sharding(), entity);
        return shard == Sharding.NONE ? Optional.empty() : plans.read(shards, shard, entity, selection);
    }

    private static int shardOf(Sharding sharding, String entity) {
        return entity.equals(TOTAL) ? Sharding.NONE : sharding.shardOf(entity);
    }

    @Override
    public Coverage readTotals(Selection selection, Visitor visitor) {
        Shards shards = shards();
        visitor.beginEntity(TOTAL);
        Coverage coverage = read(shards, inEveryShard(shards, List.of(TOTAL)), selection, visitor, false);
        visitor.endEntity();
        return coverage;
    }

    @Override
    public Coverage scan(Selection selection, Visitor visitor, ScanThrottle throttle) {
        return scan(selection, visitor, throttle, coverage -> {});
    }

    @Override
    public Coverage scan(Selection selection, Visitor visitor, ScanThrottle throttle, Consumer<Coverage> check) {
        return new EntityScan(this, shards(), selection, visitor, throttle).run(EntityScan.SLICE_BYTES, check);
    }

    public static List<Part> inEveryShard(Shards shards, List<String> entities) {
        return shards.all().stream().map(shard -> new Part(shard, entities)).toList();
    }

    public static Coverage withoutParked(Coverage coverage) {
        return new Coverage(coverage.asOf(), coverage.holes(), coverage.floor(), 0)
                .with(coverage.neverCaughtUp(), coverage.stopped());
    }

    /** There is at least one part, and at most one for each shard. */
    public Coverage read(Shards shards, List<Part> parts, Selection selection, Visitor visitor, boolean eachEntity) {
        ReadReplyDecoder decoder = new ReadReplyDecoder(shards.layout().periods(), selection, visitor);
        Deque<Part> open = new ArrayDeque<>(parts);
        Coverage coverage = null;
        while (!open.isEmpty()) {
            List<Part> round = new ArrayList<>();
            for (int size = 0; size < ENTITIES_A_ROUND && !open.isEmpty(); ) {
                size += Math.min(ENTITIES_A_CALL, open.getFirst().entities().size());
                round.add(open.removeFirst());
            }
            List<Object> replies = shards.run(round.stream()
                    .map(part -> call(shards, part, selection, modeFor(visitor), true))
                    .toList());
            for (int i = 0; i < round.size(); i++) {
                Part part = round.get(i);
                List<?> reply = whole(shards, part, selection, visitor, replies.get(i));
                if (visitor instanceof OffsetVisitor told) {
                    told.at(part.shard(), ReadReplyDecoder.offsetsOf(reply));
                }
                decoder.visit(reply, eachEntity ? part.entities() : null);
                List<String> rest = part.entities()
                        .subList(
                                ReadReplyDecoder.entitiesIn(reply),
                                part.entities().size());
                Coverage ofPart = ReadReplyDecoder.coverageOf(reply);
                if (!rest.isEmpty()) {
                    open.addLast(new Part(part.shard(), rest));
                    ofPart = withoutParked(ofPart);
                }
                coverage = coverage == null ? ofPart : coverage.and(ofPart);
            }
        }
        return Objects.requireNonNull(coverage);
    }

    /** Adds the pages of any flood. If sealing keeps coming between them, it takes one long script. */
    private List<?> whole(Shards shards, Part part, Selection selection, Visitor visitor, Object first) {
        Object reply = first;
        for (int attempt = 1; ; attempt++) {
            Optional<List<?>> whole =
                    RareSeriesPager.complete(shards, part.shard(), trusted(shards, part.shard(), reply));
            if (whole.isPresent()) {
                return whole.get();
            }
            reply = shards.run(call(shards, part, selection, modeFor(visitor), attempt < PAGED_ATTEMPTS));
        }
    }

    private static String modeFor(Visitor visitor) {
        return visitor instanceof OffsetVisitor ? WITH_OFFSETS : visitor instanceof LiveCountCollector ? "live" : "";
    }

    private static ScriptCall call(Shards shards, Part part, Selection selection, String mode, boolean inPages) {
        List<String> events = selection.events().stream().distinct().toList();
        List<byte[]> arguments = Resp.arguments(
                shards.layoutText(),
                KeyNames.number(selection.from()),
                KeyNames.number(selection.to()),
                mode,
                // Offsets hold for one instant only.
                inPages && !mode.equals(WITH_OFFSETS),
                events.size());
        events.forEach(event -> arguments.add(Resp.utf8(event)));
        part.entities().stream().limit(ENTITIES_A_CALL).forEach(entity -> arguments.add(Resp.utf8(entity)));
        return shards.call(part.shard(), ReadEntitiesScript.SCRIPT, arguments);
    }

    List<?> trusted(Shards shards, int shard, Object reply) {
        if (reply instanceof List<?> counts) {
            return counts;
        }
        String state = Resp.text(reply);
        if (state.equals("missing")) {
            shards.checkNotElsewhere(List.of(shard));
        } else if (state.equals("replaced")) {
            found = null;
            mappings = null;
        }
        throw new UnavailableException("Shard " + shard + " of the store " + settings.name() + " is " + state
                + (state.equals("replaced") ? ": ask again" : ": a running worker recounts it, or says why it cannot"));
    }
}
