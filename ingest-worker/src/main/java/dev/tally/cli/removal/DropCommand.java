package dev.tally.cli.removal;

import dev.tally.archive.ArchivedOffsets;
import dev.tally.cli.command.Confirmation;
import dev.tally.cli.command.TallyCommand;
import dev.tally.kafka.KafkaLog;
import dev.tally.kafka.KafkaSettings;
import dev.tally.kafka.admin.StoreRemoval;
import dev.tally.redis.Redis;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.generation.RecountRecord;
import dev.tally.store.maintenance.StoreKeyRemoval;
import dev.tally.store.migrate.FormatMigration;
import dev.tally.store.shard.Shards;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

@Command(name = "drop", description = "Removes the store: its keys in Redis, and its own topics and groups in Kafka.")
public final class DropCommand extends TallyCommand {
    @Mixin
    Confirmation confirmation = new Confirmation();

    @Override
    public Integer call() {
        try (Redis redis = new Redis(settings().redis());
                KafkaLog log = openLogOfStore(redis)) {
            KafkaSettings kafka = settings().kafka();
            StoreRemoval inKafka =
                    new StoreRemoval(kafka, log.admin(), group -> ArchivedOffsets.isArchiversGroup(kafka, group));
            inKafka.requireUnused();
            // Settings that contradict the store, such as too few servers, would leave a part of it behind.
            Optional<Shards> found = Shards.find(redis, settings().store());
            List<ScriptRunner> servers = found.map(shards -> RecountRecord.serversInUse(redis, shards))
                    .orElse(List.of(redis));
            StoreKeyRemoval keys = new StoreKeyRemoval(servers, kafka.name());
            boolean hasKeys = keys.findsKeys();
            if (!hasKeys && inKafka.topics().isEmpty() && inKafka.groups().isEmpty()) {
                err().println("There is no store named " + kafka.name() + ".");
                return ExitCode.OK;
            }
            confirmation.ask(
                    this,
                    "Dropping the store " + kafka.name() + " removes for good " + (hasKeys ? "all its" : "no")
                            + " keys in Redis at "
                            + String.join(
                                    ", ",
                                    servers.stream()
                                            .flatMap(each -> each.deployments().stream())
                                            .distinct()
                                            .toList())
                            + ", and in Kafka at " + kafka + " the topics " + inKafka.topics()
                            + " and the groups " + inKafka.groups()
                            + ". Your own topics, backups and the archive stay.");
            inKafka.requireUnused();
            // The names of format 2's sketches are no text, so only their index leads to them.
            found.ifPresent(shards -> shards.probe(shards.all(), shards.deployments())
                    .forEach(probe -> FormatMigration.dropUnlistedKeys(shards, probe)));
            keys.remove();
            inKafka.delete();
            err().println("Dropped the store " + kafka.name() + ".");
            return ExitCode.OK;
        }
    }
}
