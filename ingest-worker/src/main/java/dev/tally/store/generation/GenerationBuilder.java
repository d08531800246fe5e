package dev.tally.store.generation;

import dev.tally.event.Partition;
import dev.tally.redis.Resp;
import dev.tally.redis.Script;
import dev.tally.store.format.MinuteWindow;
import dev.tally.store.format.Position;
import dev.tally.store.format.RetentionMonths;
import dev.tally.store.format.StoreOrigin;
import dev.tally.store.format.VisitorRuleHistory;
import dev.tally.store.shard.ShardState;
import dev.tally.store.shard.Shards;
import dev.tally.store.write.ShardTransaction;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Makes the empty shards of a store's next generation, with what the present one records about the whole store. */
public final class GenerationBuilder {
    private static final Script HGETALL = Script.command("HGETALL");

    private static final BinaryOperator<String> GREATER =
            BinaryOperator.maxBy(Comparator.comparingLong(Long::parseLong));
    private static final BinaryOperator<String> LONGER = BinaryOperator.maxBy(Comparator.comparingInt(String::length));

    /** The fields of meta that every new generation takes, and which value if the shards differ. */
    private static final Map<String, BinaryOperator<String>> KEPT = Map.of(
            "made",
            GREATER,
            "floor",
            GREATER,
            "byFloor",
            GREATER,
            "uvFloor",
            GREATER,
            MinuteWindow.SETTING_FIELD,
            BinaryOperator.maxBy(Comparator.comparing(text -> MinuteWindow.parse(text, ""), MinuteWindow.BY_REVISION)),
            RetentionMonths.FIELD,
            (a, b) ->
                    RetentionMonths.parse(a).orLonger(RetentionMonths.parse(b)).text());

    private final Shards target;
    private final StoreOrigin origin;
    private final Map<String, String> fields = new HashMap<>();

    /** What explains the counts that a copy keeps. */
    private final Map<String, String> historyFields = new HashMap<>();

    private final Set<String> holes = new LinkedHashSet<>();

    public GenerationBuilder(Shards source, Shards target, StoreOrigin origin) {
        this.target = target;
        this.origin = origin;
        for (int shard : source.all()) {
            Resp.hash(source.run(source.call(shard, HGETALL, List.of()))).forEach(this::take);
        }
    }

    private void take(String field, String value) {
        BinaryOperator<String> choice = KEPT.get(field);
        if (choice != null) {
            fields.merge(field, value, choice);
        } else if (field.equals("holes")) {
            holes.addAll(value.lines().toList());
        } else if (field.startsWith(ShardState.FORMER)) {
            historyFields.merge(
                    field,
                    value,
                    (a, b) -> Position.parseWhole(a).offset()
                                    >= Position.parseWhole(b).offset()
                            ? a
                            : b);
        } else if (field.startsWith("until:")) {
            historyFields.merge(field, value, GREATER);
        } else if (field.startsWith(ShardState.MAPPING) || field.equals(VisitorRuleHistory.FIELD)) {
            historyFields.merge(field, value, LONGER);
        }
    }

    /** For counting from the store's start. */
    public void createEmpty(Map<Partition, Position> starts) {
        create(starts, transaction -> {});
    }

    /** For a copy, which is to end as the sum of the records below these positions. */
    public UnfinishedShards createForCopy(Map<Partition, Position> starts) {
        String holeLines = holes.stream().map(line -> line + "\n").collect(Collectors.joining());
        create(starts, transaction -> {
            historyFields.forEach(transaction::set);
            transaction.replaceHoles(holeLines);
            transaction.set(UnfinishedShards.FIELD, "0");
        });
        return new UnfinishedShards(target);
    }

    private void create(Map<Partition, Position> starts, Consumer<ShardTransaction> more) {
        List<ShardTransaction> creations = target.all().stream()
                .map(shard -> {
                    ShardTransaction transaction = ShardTransaction.create(target, shard, origin);
                    fields.forEach(transaction::set);
                    starts.forEach((partition, position) -> transaction.move(partition, null, position));
                    more.accept(transaction);
                    return transaction;
                })
                .toList();
        if (ShardTransaction.applyAll(target, creations) > 0) {
            throw UnfinishedShards.lostWrites();
        }
    }
}
