package dev.tally.store;

import dev.tally.store.CounterSource.Selection;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Lists a shard's entities, each once. A shard with too many for memory is walked again for each part of them. */
final class EntityScan {
    private static final int MAX_HELD = 100_000;

    private final Shards shards;
    private final int shard;
    private final Selection selection;

    EntityScan(Shards shards, int shard, Selection selection) {
        this.shards = shards;
        this.shard = shard;
        this.selection = selection;
    }

    /** The taker is called at least once. */
    void forEachPart(Consumer<List<String>> taker) {
        scanPart(0, 0, taker);
    }

    /** A part is the entities whose hash has the given bits under the mask. */
    private void scanPart(int mask, int bits, Consumer<List<String>> taker) {
        Set<String> entities = new HashSet<>();
        Predicate<String> inPart = entity -> (entity.hashCode() & mask) == bits && !entity.isEmpty();
        int limit = mask == -1 ? Integer.MAX_VALUE : MAX_HELD;
        // Sealing moves counts from live to sealed, so in this order none slips past.
        collect(Keys::isLive, inPart, entities, limit);
        collect(Keys::isSealed, inPart, entities, limit);
        if (entities.size() <= limit) {
            List<String> sorted = new ArrayList<>(entities);
            sorted.sort(null);
            taker.accept(sorted);
            return;
        }
        entities.clear();
        scanPart(2 * mask + 1, bits, taker);
        scanPart(2 * mask + 1, bits | (mask + 1), taker);
    }

    private void collect(Predicate<String> tier, Predicate<String> inPart, Set<String> entities, int limit) {
        List<String> names = Wire.list(shards.run(shards.call(shard, Scripts.LIST, List.of()))).stream()
                .map(Wire::text)
                .filter(name -> tier.test(name) && isSelected(name))
                .toList();
        Page.walk(shards, shard, names, false, page -> {
            page.fields().stream()
                    .map(field -> entityOf(page.name(), Wire.text(field)))
                    .filter(inPart)
                    .forEach(entities::add);
            return entities.size() <= limit;
        });
    }

    private static String entityOf(String key, String field) {
        return Keys.isLive(key) ? field.substring(field.indexOf(GroupWriter.BEFORE_ENTITY) + 1) : field;
    }

    private boolean isSelected(String name) {
        YearMonth month = Keys.monthOf(name);
        return !month.isBefore(YearMonth.from(selection.from())) && !month.isAfter(YearMonth.from(selection.to()));
    }
}
