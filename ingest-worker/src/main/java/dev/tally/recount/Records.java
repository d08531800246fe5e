package dev.tally.recount;

import dev.tally.archive.Catalog;
import dev.tally.archive.KeptSchemas;
import dev.tally.decode.Decoders;
import dev.tally.decode.RegistrySettings;
import dev.tally.fault.SettingException;
import dev.tally.ingest.Mappings;
import dev.tally.kafka.KafkaSettings;
import dev.tally.mapping.Mapping;
import dev.tally.place.Place;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** Where a recount finds records, and the schemas to read them with. Without an archive, it has Kafka alone. */
public record Records(
        KafkaSettings kafka,
        @Nullable Place archive,
        @Nullable RegistrySettings registry) {

    /** Lists the archive afresh. */
    public Catalog catalog() {
        if (archive == null) {
            return Catalog.EMPTY;
        }
        Catalog catalog = Catalog.of(archive, kafka.consumedTopics());
        if (catalog.runs().isEmpty()) {
            throw new SettingException(archive + " holds no archive of " + String.join(" or ", kafka.topics()));
        }
        return catalog;
    }

    public Mappings mappings(Mapping configured, ZoneId zone) {
        KeptSchemas kept = archive == null ? null : KeptSchemas.reading(archive, registry);
        boolean standsIn = kept != null && kept.holdsAny();
        Decoders decoders = kept == null ? new Decoders(registry) : Decoders.readingFrom(kept);
        Mapping mapping = standsIn ? configured.withRegistry() : configured;
        return new Mappings(mapping.toJson(), text -> decoders.create(Mapping.fromJson(text), zone));
    }
}
