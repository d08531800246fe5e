package dev.tally.store.read;

import dev.tally.event.Partition;
import dev.tally.event.Periods;
import dev.tally.fault.UnavailableException;
import dev.tally.redis.ReadCommand;
import dev.tally.redis.ReadCommand.Kind;
import dev.tally.redis.ReplyReader;
import dev.tally.redis.Resp;
import dev.tally.store.format.Coverage;
import dev.tally.store.format.HashFields;
import dev.tally.store.format.Holes;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.MinuteWindow;
import dev.tally.store.format.SeriesNames;
import dev.tally.store.owner.Owner;
import dev.tally.store.read.CounterReader.Scope;
import dev.tally.store.read.CounterSource.Selection;
import dev.tally.store.read.ReadPlan.LiveSeries;
import dev.tally.store.read.ShardCounts.HashValues;
import dev.tally.store.shard.AnswerMarks;
import dev.tally.store.shard.ShardState;
import dev.tally.store.shard.Shards;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to read some entities of a shard by a {@link ReadPlan}: the commands to run at one instant, and what
 * their replies mean. The same replies show whether the plan still holds.
 */
final class ShardRead {
    /** Keeps a read from holding Redis for long, and a command within what Lua can unpack. */
    private static final int MAX_LOOKUPS = 4_000;

    private static final byte[] SERIES_NAMES = HashFields.seriesNames();
    private static final List<byte[]> META_FIELDS =
            Resp.arguments("layout", "keys", "floor", "holes", AnswerMarks.CAUGHT_UP, AnswerMarks.STOPPED);

    private record SelectedHash(ReadPlan.Key key, List<String> breakdowns, List<LiveSeries> series) {}

    final ShardEntities wanted;
    /** The first so many of those wanted. */
    final List<String> entities;

    final List<ReadCommand> commands = new ArrayList<>();
    /** A group for each entity, or none at all. */
    final ListReads lists;

    private final Shards shards;
    private final int shard;
    private final Scope scope;
    private final boolean byMinute;
    private final List<String> breakdowns;
    private final ReadPlan plan;
    private final List<SelectedHash> hashes = new ArrayList<>();
    private ReadPlan currentPlan;

    ShardRead(Shards shards, ShardEntities wanted, ReadPlan plan, Selection selection, Scope scope) {
        this.shards = shards;
        this.wanted = wanted;
        this.plan = plan;
        this.scope = scope;
        byMinute = selection.isByMinute();
        breakdowns = List.copyOf(selection.breakdowns().keySet());
        // Offsets hold for one instant only.
        lists = new ListReads(selection, scope == Scope.WITH_OFFSETS);
        shard = wanted.shard();
        currentPlan = plan;
        int fitting = Math.max(1, MAX_LOOKUPS / selectHashes(selection));
        entities = wanted.entities()
                .subList(0, Math.min(wanted.entities().size(), Math.min(fitting, CounterReader.ENTITIES_PER_CALL)));
        addCommands();
        addLists();
    }

    private void addLists() {
        List<SelectedHash> listing =
                hashes.stream().filter(hash -> hash.key.hasLists()).toList();
        for (int index = 0; !listing.isEmpty() && index < entities.size(); index++) {
            List<ListReads.Wanted> heads = new ArrayList<>();
            for (SelectedHash hash : listing) {
                for (String breakdown : hash.breakdowns) {
                    Owner owner = new Owner(entities.get(index), breakdown);
                    heads.add(new ListReads.Wanted(index, hash.key.name, owner, owner.listField()));
                }
            }
            lists.add(heads);
        }
    }

    /** Returns the lookups that each entity takes. */
    private int selectHashes(Selection selection) {
        int fromDay = KeyNames.number(selection.from());
        int toDay = KeyNames.number(selection.to());
        Periods periods = shards.layout().periods();
        int lookups = 1;
        for (ReadPlan.Key key : plan.keys()) {
            if (key.holdsCountsOf(fromDay, toDay)
                    && (key.live || scope != Scope.LIVE_ONLY)
                    && selection.needs(periods, key.name)) {
                List<LiveSeries> series = key.live
                        ? key.series.stream()
                                .filter(each -> selection.includes(each.series))
                                .toList()
                        : List.of();
                List<String> owners = KeyNames.isOfBreakdowns(key.name) ? breakdowns : List.of("");
                hashes.add(new SelectedHash(key, owners, series));
                lookups += owners.size() * (1 + series.size());
            }
        }
        return lookups;
    }

    private void addCommands() {
        add(Kind.HMGET, KeyNames.META, META_FIELDS);
        List<byte[]> keys = plan.keys().stream().map(key -> key.withPrefix).toList();
        for (int first = 0; first < keys.size(); first += MAX_LOOKUPS) {
            commands.add(new ReadCommand(Kind.EXISTS, keys.subList(first, Math.min(keys.size(), first + MAX_LOOKUPS))));
        }
        List<byte[]> entityIds = entities.stream().map(Resp::utf8).toList();
        List<byte[]> breakdownIds = breakdowns.isEmpty()
                ? List.of()
                : entities.stream()
                        .flatMap(entity -> breakdowns.stream().map(breakdown -> new Owner(entity, breakdown).field()))
                        .toList();
        for (SelectedHash hash : hashes) {
            List<byte[]> ids = KeyNames.isOfBreakdowns(hash.key.name) ? breakdownIds : entityIds;
            List<byte[]> arguments = new ArrayList<>(List.of(hash.key.withPrefix, SERIES_NAMES));
            if (hash.key.live) {
                ids.forEach(id -> hash.series.forEach(series -> arguments.add(HashFields.live(series.bytes, id))));
            } else {
                arguments.addAll(ids);
            }
            commands.add(new ReadCommand(Kind.HMGET, arguments));
        }
        if (plan.has(KeyNames.FRESH)) {
            add(Kind.HVALS, KeyNames.FRESH, List.of());
        }
        if (plan.has(KeyNames.PARKED)) {
            add(Kind.LLEN, KeyNames.PARKED, List.of());
        }
        if (!breakdowns.isEmpty()) {
            add(Kind.HMGET, KeyNames.META, Resp.arguments("byFloor"));
        }
        if (byMinute) {
            add(Kind.HMGET, KeyNames.META, Resp.arguments(MinuteWindow.FROM_FIELD));
        }
        if (scope == Scope.WITH_OFFSETS) {
            add(Kind.HGETALL, KeyNames.META, List.of());
        }
    }

    private void add(Kind kind, String name, List<byte[]> fields) {
        List<byte[]> arguments = Resp.arguments(shards.key(shard, name));
        arguments.addAll(fields);
        commands.add(new ReadCommand(kind, arguments));
    }

    /** The plan as {@link #parse} has corrected it. */
    ReadPlan currentPlan() {
        return currentPlan;
    }

    /** Empty if the plan was out of date. One that only lists keys which have since gone still serves. */
    Optional<ShardCounts> parse(StoreHandle store, ReadCommandsScript.Result result) {
        Iterator<?> replies = result.replies().iterator();
        ReplyReader meta = new ReplyReader(replies.next());
        store.checkLayout(shards, shard, meta.text());
        currentPlan = plan.withKeyList(meta.bytes(), shards, shard);
        long existing = 0;
        for (int first = 0; first < plan.keys().size(); first += MAX_LOOKUPS) {
            existing += Resp.number(replies.next());
        }
        if (existing != currentPlan.keys().size() || !plan.hasAllKeysOf(currentPlan)) {
            if (currentPlan == plan) {
                throw store.damaged(shard);
            }
            return Optional.empty();
        }

        return parseHashes(replies)
                .map(values -> new ShardCounts(
                        shard,
                        lists.isEmpty() ? entities : entities.subList(0, result.groupsRead()),
                        values,
                        result.lists(),
                        List.of(),
                        parseCoverage(meta, replies),
                        scope == Scope.WITH_OFFSETS ? offsetsIn(Resp.hash(replies.next())) : Map.of()));
    }

    private Optional<List<HashValues>> parseHashes(Iterator<?> replies) {
        List<HashValues> found = new ArrayList<>();
        Map<ReadPlan.Key, byte[]> changed = new HashMap<>();
        byte[] previousText = null;
        SeriesNames names = null;
        for (SelectedHash hash : hashes) {
            Object reply = replies.next();
            if (currentPlan.has(hash.key.name)) {
                List<?> values = Resp.list(requireOwn(hash.key.name, reply));
                byte[] text = Resp.bytes(requireOwn(hash.key.name, values.get(0)));
                if (hash.key.live && !Arrays.equals(text, hash.key.seriesNames)) {
                    changed.put(hash.key, text);
                }
                // Neighbouring months mostly name the same series.
                if (names == null || !Arrays.equals(text, previousText)) {
                    names = new SeriesNames(Resp.text(text));
                    previousText = text;
                }
                found.add(new HashValues(
                        hash.key, hash.breakdowns, hash.series, names, values.subList(1, values.size())));
            }
        }
        if (changed.isEmpty()) {
            return Optional.of(found);
        }
        currentPlan = currentPlan.withSeriesNames(changed);
        return Optional.empty();
    }

    private Coverage parseCoverage(ReplyReader meta, Iterator<?> replies) {
        List<?> freshTimes =
                plan.has(KeyNames.FRESH) ? Resp.list(requireOwn(KeyNames.FRESH, replies.next())) : List.of();
        long parked = plan.has(KeyNames.PARKED) ? Resp.number(requireOwn(KeyNames.PARKED, replies.next())) : 0;
        long asOf = freshTimes.stream()
                .mapToLong(time -> Long.parseLong(Resp.text(time)))
                .min()
                .orElse(0);
        Coverage coverage = coverage(asOf, parked, meta);
        String breakdownFloor = breakdowns.isEmpty() ? "" : new ReplyReader(replies.next()).text();
        if (!breakdownFloor.isEmpty()) {
            coverage = coverage.and(
                    new Coverage(coverage.asOf(), List.of(), KeyNames.floor(Long.parseLong(breakdownFloor)), 0)
                            .with(false, Set.of()));
        }
        if (!byMinute) {
            return coverage;
        }
        Instant minutesFrom = MinuteWindow.parseFrom(new ReplyReader(replies.next()).text());
        return coverage.withMinutesFrom(
                minutesFrom == null ? Instant.ofEpochMilli(Periods.END_OF_MINUTES) : minutesFrom);
    }

    /** The reader is at meta's values of the floor, the holes and the two answer marks. */
    static Coverage coverage(long asOfMillis, long parked, ReplyReader meta) {
        String floor = meta.text();
        Coverage coverage = new Coverage(
                asOfMillis == 0 ? null : Instant.ofEpochMilli(asOfMillis),
                Holes.parse(meta.text()),
                floor.isEmpty() ? null : KeyNames.floor(Long.parseLong(floor)),
                parked);
        return AnswerMarks.addTo(coverage, meta.rest());
    }

    static Map<Partition, Long> offsetsIn(Map<String, String> meta) {
        Map<Partition, Long> offsets = new HashMap<>();
        ShardState.positions(meta, new HashMap<>())
                .forEach((partition, position) -> offsets.put(partition, position.offset()));
        return offsets;
    }

    /** The key exists, so a nil means that it has another type, or is a hash that names no series. */
    private Object requireOwn(String name, @Nullable Object reply) {
        if (reply == null) {
            throw new UnavailableException(
                    "In Redis, the key " + shards.key(shard, name) + " holds a value that is not Tally's; remove it");
        }
        return reply;
    }
}
