package dev.tally.ingest.resume;

import dev.tally.event.Partition;
import dev.tally.event.RecordDecoder;
import dev.tally.ingest.log.TopicLog;
import dev.tally.mapping.StoredMapping;
import dev.tally.store.format.MappingHistory;
import dev.tally.store.shard.ShardState;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This worker's mapping, and decoders for it and for the earlier ones that the store has recorded. */
public final class MappingDecoders {
    private static final Logger LOG = LoggerFactory.getLogger(MappingDecoders.class);

    private record Own(String text, String id) {
        Own(String text) {
            this(text, MappingHistory.idOf(text));
        }
    }

    private final Function<StoredMapping, String> choice;
    private final Function<String, RecordDecoder> compiler;
    private final Map<String, RecordDecoder> decoders = new HashMap<>();
    private volatile Own own;

    public MappingDecoders(String text, Function<String, RecordDecoder> compiler) {
        this(text, stored -> text, compiler);
    }

    /** {@code choice} gives the text to count by in a store that has this mapping. */
    public MappingDecoders(
            String text, Function<StoredMapping, String> choice, Function<String, RecordDecoder> compiler) {
        this.own = new Own(text);
        this.choice = choice;
        this.compiler = compiler;
    }

    /** The mapping of the worker that last took up a partition, with the topics that still bear on answers. */
    public static Optional<StoredMapping> latest(List<ShardState> states, Predicate<String> isReplay) {
        List<String> topics = states.stream()
                .flatMap(state -> state.freshMillis().keySet().stream())
                .map(Partition::topic)
                .distinct()
                .filter(isReplay.negate())
                .sorted()
                .toList();
        return states.stream()
                .flatMap(state -> state.positions().entrySet().stream()
                        .filter(position -> state.freshMillis().containsKey(position.getKey()))
                        .map(position -> position.getValue().history()))
                .filter(history -> !history.spans().isEmpty())
                .max(Comparator.comparingInt(MappingHistory::revision))
                .map(history -> history.spans().get(history.spans().size() - 1).mappingId())
                .flatMap(id -> states.stream()
                        .flatMap(state -> Stream.ofNullable(state.mappings().get(id)))
                        .findFirst())
                .map(text -> new StoredMapping(text, topics));
    }

    /** Returns whether this worker's mapping has changed with the store's, which it would otherwise undo. */
    boolean follow(StoreSnapshot snapshot, TopicLog log) {
        String wanted = latest(snapshot.states(), log::isReplay)
                .map(stored -> {
                    String chosen = choice.apply(stored);
                    return snapshot.origin()
                                    .filter(origin -> origin.supersedes(chosen))
                                    .isPresent()
                            ? stored.text()
                            : chosen;
                })
                .orElse(own.text());
        if (wanted.equals(own.text())) {
            return false;
        }
        own = new Own(wanted);
        LOG.info("Taking the store's new mapping {}", own.id());
        return true;
    }

    public String id() {
        return own.id();
    }

    String text() {
        return own.text();
    }

    /** For the poll loop alone. */
    public RecordDecoder decoder(String mappingId, StoreSnapshot snapshot) {
        Own now = own;
        return decoders.computeIfAbsent(
                mappingId,
                unused -> compiler.apply(mappingId.equals(now.id()) ? now.text() : snapshot.mappingText(mappingId)));
    }
}
