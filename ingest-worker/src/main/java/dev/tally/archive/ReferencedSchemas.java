package dev.tally.archive;

import dev.tally.decode.schema.SchemaId;
import dev.tally.decode.topic.Decoders;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;
import java.util.function.LongFunction;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** The registry's schemas that one file's records name. */
final class ReferencedSchemas {
    /** Binary keys can look like framing by chance, and each would cost a request. */
    private static final int MAX_KEY_SCHEMAS = 16;

    private final Set<SchemaId> ofValues = new HashSet<>();
    private final Set<SchemaId> ofKeys = new HashSet<>();

    void note(ConsumerRecord<ByteBuffer, ByteBuffer> record) {
        note(record.headers().lastHeader(SchemaId.VALUE_HEADER), record.value(), ofValues);
        noteApicurio(record.headers().lastHeader(SchemaId.GLOBAL_ID_HEADER), SchemaId::ofGlobalId);
        noteApicurio(record.headers().lastHeader(SchemaId.CONTENT_ID_HEADER), SchemaId::ofContentId);
        if (ofKeys.size() < MAX_KEY_SCHEMAS) {
            note(record.headers().lastHeader(SchemaId.KEY_HEADER), record.key(), ofKeys);
        }
    }

    private void noteApicurio(@Nullable Header header, LongFunction<SchemaId> id) {
        if (header != null && header.value() != null && header.value().length == Long.BYTES) {
            ofValues.add(id.apply(ByteBuffer.wrap(header.value()).getLong()));
        }
    }

    private static void note(@Nullable Header header, @Nullable ByteBuffer body, Set<SchemaId> ids) {
        ByteBuffer framed = header == null || header.value() == null ? body : Utils.wrapNullable(header.value());
        if (framed != null) {
            SchemaId.at(framed).ifPresent(ids::add);
        }
    }

    void fetchAll(Decoders decoders) {
        ofValues.forEach(decoders::fetch);
        ofKeys.forEach(decoders::fetch);
    }
}
