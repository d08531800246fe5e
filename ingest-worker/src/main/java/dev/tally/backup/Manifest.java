package dev.tally.backup;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tally.fault.TallyException;
import dev.tally.store.format.Layout;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a backup holds. It is written last, so a backup without one was never finished.
 *
 * @param format the newest that any shard has
 * @param offsets by partition, the lowest of any shard
 * @param holes over all shards, the ranges of records that they lack for good
 * @param missedUntil the epoch milliseconds up to which records were gone when the store began, or 0
 * @param tables the digests of the lookup tables that its mappings name
 */
record Manifest(
        int format, Map<String, Offset> offsets, int holes, long missedUntil, List<String> tables, List<Part> shards) {
    private static final ObjectMapper JSON = new ObjectMapper()
            .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
            .enable(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES);

    record Offset(String topicId, long offset) {}

    /** One shard's range of the data file. */
    record Part(int bytes, String sha256) {
        /** The shard's number is summed too, so that no part passes for another. */
        static Part of(int shard, byte[] bytes) {
            try {
                MessageDigest digest = MessageDigest.getInstance("SHA-256");
                digest.update(ByteBuffer.allocate(Integer.BYTES).putInt(shard).array());
                return new Part(bytes.length, HexFormat.of().formatHex(digest.digest(bytes)));
            } catch (NoSuchAlgorithmException e) {
                throw new AssertionError("every JVM has SHA-256", e);
            }
        }
    }

    static Optional<Manifest> read(InputStream in) throws IOException {
        byte[] text = in.readAllBytes();
        try {
            JsonNode tree = JSON.readTree(text);
            if (tree.path("format").asInt() > Layout.NEWEST_FORMAT) {
                throw new TallyException(
                        "The backup has format " + tree.path("format").asInt() + ", and this Tally reads up to format "
                                + Layout.NEWEST_FORMAT + ": use a newer Tally");
            }
            if (tree instanceof ObjectNode members && !members.has("missedUntil")) {
                // Unknown, so no store is taken to have begun later.
                members.put("missedUntil", Long.MAX_VALUE);
            }
            if (tree instanceof ObjectNode members) {
                members.putIfAbsent("tables", members.arrayNode());
            }
            return Optional.ofNullable(JSON.treeToValue(tree, Manifest.class))
                    .filter(manifest -> !manifest.shards().isEmpty());
        } catch (IOException malformed) {
            return Optional.empty();
        }
    }

    void write(OutputStream out) throws IOException {
        JSON.writerWithDefaultPrettyPrinter().writeValue(out, this);
    }

    /** A partition that the other backup has counted further, from earlier, or in a topic that was lost unaccepted. */
    Optional<String> behind(Manifest other) {
        return other.offsets.entrySet().stream()
                .filter(theirs -> missedUntil > other.missedUntil
                        || (isOfAnotherTopic(theirs)
                                ? holes <= other.holes
                                : offsetOf(theirs.getKey()) < theirs.getValue().offset()))
                .map(Map.Entry::getKey)
                .findFirst();
    }

    /** Whether the earlier backup may hold counts that this one lacks for good. */
    boolean followsLossSince(Manifest earlier) {
        return holes > earlier.holes
                || missedUntil > earlier.missedUntil
                || earlier.offsets.entrySet().stream().anyMatch(this::isOfAnotherTopic);
    }

    private long offsetOf(String partition) {
        Offset ours = offsets.get(partition);
        return ours == null ? 0 : ours.offset();
    }

    private boolean isOfAnotherTopic(Map.Entry<String, Offset> theirs) {
        Offset ours = offsets.get(theirs.getKey());
        return ours != null
                && theirs.getValue().offset() > 0
                && !ours.topicId().equals(theirs.getValue().topicId());
    }
}
