package dev.tally.publish.preview;

import dev.tally.decode.topic.Decoders;
import dev.tally.event.IdRange;
import dev.tally.event.RangeCheckedDecoder;
import dev.tally.event.RecordDecoder;
import dev.tally.kafka.KafkaLog;
import dev.tally.kafka.KafkaSettings;
import dev.tally.mapping.Mapping;
import dev.tally.store.format.Layout;
import dev.tally.store.format.StoreSettings;
import dev.tally.store.shard.StoreDescriptor;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** What, besides the mapping, decides how a store's workers judge a record. */
public record TargetStore(ZoneId zone, List<IdRange> ranges) {
    /** By the settings, and where they are unset, by the layout of the store if there is one yet. */
    public static TargetStore of(StoreSettings settings, Optional<Layout> found) {
        Layout layout = found.orElseGet(() -> Layout.forNewStore(settings));
        return new TargetStore(
                Objects.requireNonNullElse(settings.zone(), layout.zone()),
                settings.ranges().isEmpty() ? layout.ranges() : settings.ranges());
    }

    /** As the workers have recorded it in Kafka, for commands that run without Redis. */
    public static Optional<Layout> layoutIn(KafkaSettings kafka) {
        try (KafkaLog log = new KafkaLog(kafka)) {
            return log.storeDescriptor().map(StoreDescriptor::parse).map(StoreDescriptor::layout);
        }
    }

    public RecordDecoder decoder(Decoders decoders, Mapping mapping) {
        return new RangeCheckedDecoder(decoders.create(mapping, zone), this::ranges);
    }
}
