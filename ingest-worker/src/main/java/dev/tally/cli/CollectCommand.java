package dev.tally.cli;

import dev.tally.collect.Collector;
import dev.tally.http.HttpSettings;
import java.time.InstantSource;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

@Command(name = "collect", description = "Takes events over HTTP, and keeps them on disk while Kafka is down.")
final class CollectCommand extends TallyCommand {
    @Override
    public Integer call() {
        StopSignal stop = stopSignal();
        HttpSettings http = settings().httpFor("collect");
        var target = new Collector.Target(
                settings().kafka(),
                settings().oneTopic(),
                settings().mapping(),
                settings().zoneForChecks());
        try (Collector collector = new Collector(settings().collect(), http, target, InstantSource.system())) {
            stop.await();
        }
        return ExitCode.OK;
    }
}
