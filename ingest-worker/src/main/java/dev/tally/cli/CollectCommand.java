package dev.tally.cli;

import dev.tally.collect.Collector;
import dev.tally.collect.StoreRanges;
import dev.tally.http.HttpSettings;
import java.time.InstantSource;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

@Command(name = "collect", description = "Takes events over HTTP, and keeps them on disk while Kafka is down.")
final class CollectCommand extends TallyCommand {
    @Override
    public Integer call() throws InterruptedException {
        StopSignal stop = stopSignal();
        HttpSettings http = settings().httpFor("collect");
        String topic = settings().oneTopic();
        try (var ranges = new StoreRanges(settings().kafka(), settings().store().ranges())) {
            var target = new Collector.Target(
                    settings().kafka(), topic, settings().mapping(), settings().zoneForChecks(), ranges);
            try (Collector collector = new Collector(settings().collect(), http, target, InstantSource.system())) {
                stop.await();
            }
        }
        return ExitCode.OK;
    }
}
