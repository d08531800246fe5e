package dev.tally.store.shard;

import dev.tally.event.Partition;
import dev.tally.fault.SettingException;
import dev.tally.store.format.Generation;
import dev.tally.store.format.Holes;
import dev.tally.store.format.Layout;
import dev.tally.store.format.LeaseFields;
import dev.tally.store.format.MinuteWindow;
import dev.tally.store.format.Position;
import dev.tally.store.format.StoreOrigin;
import dev.tally.store.format.VisitorRuleHistory;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that a shard records besides its counts, as read from its primary.
 *
 * @param origin null if the shard does not exist
 * @param former where it last stood in topics that were then made again
 * @param mappings the text of each mapping, by id
 * @param freshMillis when each partition was last counted to its end; 0 if it never was
 * @param holes what the shard lacks for good, as {@link Holes} writes it
 */
public record ShardState(
        ShardInventory inventory,
        @Nullable StoreOrigin origin,
        Map<Partition, Position> positions,
        Map<Partition, List<Position>> former,
        Map<String, String> mappings,
        Map<Partition, Long> freshMillis,
        String holes,
        VisitorRuleHistory ruleHistory,
        AnswerMarks marks) {

    public static final String POSITION = "position:";
    public static final String HISTORY = "history:";
    public static final String REFUSED = "refused:";
    public static final String FORMER = "former:";
    public static final String MAPPING = "mapping:";

    /** Throws {@link StoreMovedException} if a recount has replaced any of the shards. */
    public static List<ShardState> ofAll(Shards shards) {

        // Shards mostly agree, so each distinct text is parsed and kept once.
        Map<String, Position> positions = new HashMap<>();
        Map<String, StoreOrigin> origins = new HashMap<>();
        return ShardInventory.inspect(shards, true)
                .map(inspection -> {
                    String successor = inspection.meta().get(Generation.SUCCESSOR);
                    if (successor != null) {
                        throw new StoreMovedException(shards, Generation.parse(successor));
                    }
                    return parse(shards, inspection, positions, origins);
                })
                .toList();
    }

    /** From the shard's meta and freshness hashes alone. Its inventory has only the minutes' window. */
    public static ShardState withoutInventory(
            Shards shards, int shard, Map<String, String> meta, Map<String, String> fresh) {
        ShardInventory empty = new ShardInventory(
                shard,
                Instant.EPOCH,
                null,
                Map.of(),
                null,
                "",
                MinuteWindow.parse(
                        meta.getOrDefault(MinuteWindow.SETTING_FIELD, ""),
                        meta.getOrDefault(MinuteWindow.FROM_FIELD, "")));
        return parse(shards, new ShardInventory.Inspection(empty, meta, fresh), new HashMap<>(), new HashMap<>());
    }

    private static ShardState parse(
            Shards shards,
            ShardInventory.Inspection inspection,
            Map<String, Position> known,
            Map<String, StoreOrigin> origins) {
        ShardInventory inventory = inspection.inventory();
        Map<String, String> meta = inspection.meta();
        String layout = meta.get("layout");
        if (layout == null) {
            return new ShardState(
                    inventory,
                    null,
                    Map.of(),
                    Map.of(),
                    Map.of(),
                    Map.of(),
                    "",
                    VisitorRuleHistory.NONE,
                    AnswerMarks.NONE);
        }
        if (!shards.matches(layout)) {
            throw new SettingException("Shard " + inventory.shard() + " of the store "
                    + shards.settings().name() + " has the layout \""
                    + Layout.parse(layout).text() + "\", not \"" + shards.layoutText() + "\"");
        }
        shards.checkServers(meta.getOrDefault("servers", ""));
        Map<String, String> mappings = new HashMap<>();
        Map<Partition, List<Position>> former = new HashMap<>();
        meta.forEach((field, value) -> {
            if (field.startsWith(MAPPING)) {
                mappings.put(field.substring(MAPPING.length()), value);
            } else if (field.startsWith(FORMER)) {
                former.computeIfAbsent(Partition.parse(field.split(":", 3)[2]), unused -> new ArrayList<>())
                        .add(Position.parseWhole(value));
            }
        });
        return new ShardState(
                inventory,
                origins.computeIfAbsent(meta.getOrDefault("origin", ""), StoreOrigin::parse),
                positions(meta, known),
                former,
                mappings,
                LeaseFields.freshMillis(meta, inspection.fresh()),
                meta.getOrDefault("holes", ""),
                VisitorRuleHistory.parse(meta.getOrDefault(VisitorRuleHistory.FIELD, "")),
                AnswerMarks.parse(meta));
    }

    public static Map<Partition, Position> positions(Map<String, String> meta, Map<String, Position> known) {
        Map<Partition, Position> positions = new HashMap<>();
        meta.forEach((field, value) -> {
            if (field.startsWith(POSITION)) {
                String partition = field.substring(POSITION.length());
                String history = meta.getOrDefault(HISTORY + partition, "");
                String refused = meta.getOrDefault(REFUSED + partition, "");
                positions.put(
                        Partition.parse(partition),
                        known.computeIfAbsent(
                                value + " " + refused, unused -> Position.parse(value, history, refused)));
            }
        });
        LeaseFields.leasedOffsets(meta)
                .forEach((partition, leased) -> positions.computeIfPresent(
                        partition, (unused, claimed) -> claimed.at(leased.offset(), leased.epoch())));
        return positions;
    }

    /** As if it stood at these positions. */
    public ShardState at(Map<Partition, Position> others) {
        return new ShardState(inventory, origin, others, former, mappings, freshMillis, holes, ruleHistory, marks);
    }

    /** In words. */
    public List<String> holeCauses() {
        return Holes.causes(holes);
    }

    public int shard() {
        return inventory.shard();
    }

    public boolean exists() {
        return origin != null;
    }

    /** Whether an operator has accepted a loss, after which the log alone no longer gives what the shard holds. */
    public boolean hasAcceptedLoss() {
        return holeCauses().stream().anyMatch(cause -> !cause.equals(Holes.BEFORE_START));
    }

    /** Null if the shard has never had all of the partition. */
    public @Nullable Instant freshAsOf(Partition partition) {
        long millis = freshMillis.getOrDefault(partition, 0L);
        return millis == 0 ? null : Instant.ofEpochMilli(millis);
    }
}
