package dev.tally.decode.topic;

import dev.tally.decode.schema.RegistryClient;
import dev.tally.decode.schema.RegistrySettings;
import dev.tally.decode.schema.SchemaEntries;
import dev.tally.decode.schema.SchemaId;
import dev.tally.decode.schema.SchemaRegistry;
import dev.tally.decode.schema.WriterSchemas;
import dev.tally.event.Increments;
import dev.tally.event.RawRecord;
import dev.tally.event.RecordDecoder;
import dev.tally.event.Rejection;
import dev.tally.mapping.Mapping;
import java.lang.ref.SoftReference;
import java.nio.ByteBuffer;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Makes decoders, which share what has been fetched from the registry. Thread-safe, though no decoder is. */
public final class Decoders {
    /** A record with this header is JSON even where all others are bare Avro. */
    public static final String JSON_HEADER = "tally.json";

    private volatile @Nullable SchemaRegistry registry;

    public Decoders(@Nullable RegistrySettings registry) {
        this.registry = registry == null ? null : new SchemaRegistry(new RegistryClient(registry));
    }

    /** Takes the entries from elsewhere than a registry itself. */
    public static Decoders readingFrom(SchemaEntries entries) {
        Decoders decoders = new Decoders(null);
        decoders.registry = new SchemaRegistry(entries);
        return decoders;
    }

    /** Asks for a schema and all that it refers to, as decoding a record would. */
    public void fetch(SchemaId id) {
        try {
            Objects.requireNonNull(registry).find(id, true);
        } catch (Rejection unusable) {
            // The registry has answered, which is all that was wanted.
        }
    }

    /** The zone is the store's, in which times without an offset are read. */
    public RecordDecoder create(Mapping mapping, ZoneId zone) {
        return new MappedDecoder(mapping, zone, new WriterSchemas(mapping, registry));
    }

    private static final class MappedDecoder implements RecordDecoder {
        private final Mapping mapping;
        private final ZoneId zone;
        private final WriterSchemas schemas;
        /** Softly, so that the lookup tables of a mapping whose records have all been read can be freed. */
        private final Map<String, SoftReference<TopicDecoder>> topics = new HashMap<>();

        private String lastTopic = "";
        private SoftReference<TopicDecoder> last = new SoftReference<>(null);

        MappedDecoder(Mapping mapping, ZoneId zone, WriterSchemas schemas) {
            this.mapping = mapping;
            this.zone = zone;
            this.schemas = schemas;
        }

        @Override
        public void decode(RawRecord record, Increments out) throws Rejection {
            out.clear();
            ByteBuffer value = record.value();
            if (value == null) {
                return;
            }
            TopicDecoder decoder = last.get();
            if (decoder == null || !lastTopic.equals(record.topic())) {
                decoder = switchTo(record.topic());
            }
            decoder.decode(record, value, out);
        }

        private TopicDecoder switchTo(String topic) {
            SoftReference<TopicDecoder> known = topics.get(topic);
            TopicDecoder decoder = known == null ? null : known.get();
            if (known == null || decoder == null) {
                decoder = new TopicDecoder(
                        mapping.rules(topic), mapping.tables().load(), mapping.version(), zone, schemas);
                known = new SoftReference<>(decoder);
                topics.put(topic, known);
            }
            lastTopic = topic;
            last = known;
            return decoder;
        }

        @Override
        public int duplicateWindow() {
            return mapping.duplicateWindow();
        }

        @Override
        public boolean comparesContentOfRepeats() {
            return mapping.version().comparesContentOfRepeats();
        }
    }
}
