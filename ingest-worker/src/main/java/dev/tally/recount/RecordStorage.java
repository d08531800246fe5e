package dev.tally.recount;

import dev.tally.archive.ArchiveCatalog;
import dev.tally.archive.ArchivedSchemas;
import dev.tally.archive.ArchivedTables;
import dev.tally.decode.schema.RegistrySettings;
import dev.tally.decode.topic.Decoders;
import dev.tally.fault.SettingException;
import dev.tally.ingest.resume.MappingDecoders;
import dev.tally.kafka.KafkaSettings;
import dev.tally.kafka.TablesTopic;
import dev.tally.mapping.Mapping;
import dev.tally.mapping.TableSource;
import dev.tally.place.Place;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** Where a recount finds records, and the schemas to read them with. Without an archive, it has Kafka alone. */
public record RecordStorage(
        KafkaSettings kafka,
        @Nullable Place archive,
        @Nullable RegistrySettings registry) {

    /** Lists the archive afresh. */
    public ArchiveCatalog catalog() {
        if (archive == null) {
            return ArchiveCatalog.EMPTY;
        }
        ArchiveCatalog catalog = ArchiveCatalog.of(archive, kafka.consumedTopics());
        if (catalog.runs().isEmpty()) {
            throw new SettingException(archive + " holds no archive of " + String.join(" or ", kafka.topics()));
        }
        return catalog;
    }

    public MappingDecoders mappings(Mapping configured, ZoneId zone) {
        ArchivedSchemas kept = archive == null ? null : ArchivedSchemas.reading(archive, registry);
        boolean standsIn = kept != null && kept.holdsAny();
        Decoders decoders = kept == null ? new Decoders(registry) : Decoders.readingFrom(kept);
        Mapping mapping = standsIn ? configured.withRegistry() : configured;
        TableSource tables = tables(configured).shared();
        return new MappingDecoders(
                mapping.toJson(), text -> decoders.create(Mapping.fromJson(text).findingTablesIn(tables), zone));
    }

    /** Before counting under a mapping: puts its tables where every worker finds them. */
    public void publishTables(Mapping configured) {
        new TablesTopic(kafka).addMissing(configured.tables().digests().values(), tables(configured));
    }

    private TableSource tables(Mapping configured) {
        return configured
                .tables()
                .source()
                .or(archive == null ? TableSource.NONE : new ArchivedTables(archive))
                .or(new TablesTopic(kafka));
    }
}
