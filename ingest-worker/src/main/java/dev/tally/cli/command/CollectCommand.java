package dev.tally.cli.command;

import dev.tally.collect.Collector;
import dev.tally.collect.StoreRanges;
import dev.tally.http.server.HttpSettings;
import dev.tally.kafka.KafkaClientCheck;
import dev.tally.mapping.StoredMapping;
import dev.tally.support.DaemonThreadFactory;
import dev.tally.worker.StoredMappings;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

@Command(name = "collect", description = "Takes events over HTTP, and keeps them on disk while Kafka is down.")
public final class CollectCommand extends TallyCommand {
    private static final Duration MAPPING_WAIT = Duration.ofSeconds(3);

    @Override
    public Integer call() throws InterruptedException {
        StopSignal stop = stopSignal();
        HttpSettings http = settings().httpFor("collect");
        KafkaClientCheck.run(settings().kafka());
        settings().completeFrom(this::storedMapping);
        String topic = settings().oneTopic();
        try (var ranges = new StoreRanges(settings().kafka(), settings().store().ranges())) {
            var target = new Collector.Target(
                    settings().kafka(),
                    topic,
                    settings()
                            .mapping()
                            .withTables(settings().mapping().tables().loaded()),
                    settings().zoneForChecks(),
                    ranges);
            try (Collector collector = new Collector(settings().collect(), http, target, InstantSource.system())) {
                stop.await();
            }
        }
        return ExitCode.OK;
    }

    /** A collector must take events while Kafka is down, so it waits only briefly. */
    private Optional<StoredMapping> storedMapping() {
        try {
            return CompletableFuture.supplyAsync(
                            () -> StoredMappings.inKafka(settings().kafka()),
                            task -> new DaemonThreadFactory("tally-mapping")
                                    .newThread(task)
                                    .start())
                    .orTimeout(MAPPING_WAIT.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
        } catch (CompletionException e) {
            LoggerFactory.getLogger(CollectCommand.class)
                    .warn("No mapping is given, and Kafka does not tell the store's: taking only Tally's own events");
            return Optional.empty();
        }
    }
}
