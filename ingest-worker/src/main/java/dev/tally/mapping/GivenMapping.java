package dev.tally.mapping;

import dev.tally.fault.SettingException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A mapping as the settings give it. Without rules under {@code topics}, what they leave out is the store's.
 *
 * @param mapping with defaults for all that was left out
 */
public record GivenMapping(Mapping mapping, Set<Part> given) {
    public enum Part {
        RULES,
        WIRE,
        DUPLICATE_WINDOW,
        TOPIC_NAMES
    }

    /** Whether the store has nothing to add. */
    public boolean isComplete() {
        return given.contains(Part.RULES);
    }

    public Mapping completedBy(StoredMapping store) {
        if (isComplete()) {
            return mapping;
        }
        Mapping stored = Mapping.fromJson(store.text()).upgraded();
        Mapping completed = new Mapping(
                stored.topics(),
                (given.contains(Part.WIRE) ? mapping : stored).wire(),
                (mapping.schemas().isEmpty() ? stored : mapping).schemas(),
                mapping.registry() || stored.registry(),
                (given.contains(Part.DUPLICATE_WINDOW) ? mapping : stored).duplicateWindow());
        if (completed.wire() == WireFormat.AVRO_BARE && completed.schemas().size() != 1) {
            throw new SettingException(
                    "The store reads avro-bare, which needs exactly one --schema; or set --wire auto");
        }
        if (completed.wire() == WireFormat.PROTOBUF_BARE
                && !given.contains(Part.WIRE)
                && !mapping.schemas().isEmpty()) {
            throw new SettingException(
                    "The store reads protobuf-bare, so give its .proto file and --wire beside --schema");
        }
        Map<String, String> digests = new HashMap<>(stored.tables().digests());
        digests.putAll(mapping.tables().digests());
        return completed.withTables(new LookupTables(digests, mapping.tables().source()));
    }

    /** As in a configuration file, the topics that the rules name are read too. */
    public List<String> topics(List<String> configured, StoredMapping store) {
        if (isComplete()) {
            return configured;
        }
        List<String> chosen =
                given.contains(Part.TOPIC_NAMES) || store.topics().isEmpty() ? configured : store.topics();
        Stream<String> named = Mapping.fromJson(store.text()).topics().keySet().stream()
                .filter(topic -> !topic.equals(Mapping.OTHER_TOPICS))
                .sorted();
        return Stream.concat(chosen.stream(), named).distinct().toList();
    }
}
