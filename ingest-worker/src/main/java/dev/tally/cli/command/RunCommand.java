package dev.tally.cli.command;

import com.codahale.metrics.MetricRegistry;
import dev.tally.cli.option.UnreadableOption;
import dev.tally.config.Settings;
import dev.tally.fault.TallyException;
import dev.tally.http.server.HttpService;
import dev.tally.ingest.flush.IngestMeters;
import dev.tally.kafka.KafkaClientCheck;
import dev.tally.metrics.WorkerMonitor;
import dev.tally.redis.Redis;
import dev.tally.store.StoreReader;
import dev.tally.worker.Worker;
import dev.tally.worker.WorkerSettings;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "run", description = "Counts the topics' events into Redis, and serves them over HTTP.")
public final class RunCommand extends TallyCommand {
    @Option(names = "--until-caught-up", description = "Exits once all that the topics hold now is in Redis.")
    boolean untilCaughtUp;

    @Mixin
    UnreadableOption unreadable = new UnreadableOption();

    @Override
    public Integer call() {
        StopSignal stop = stopSignal();
        Settings settings = settings();
        WorkerSettings wanted = settings.worker(untilCaughtUp, unreadable.reject);
        KafkaClientCheck.run(settings.kafka());
        try (Redis redis = new Redis(settings.redis())) {
            MetricRegistry registry = new MetricRegistry();
            Worker worker = new Worker(wanted, redis, new IngestMeters(registry), stop::isRequested);
            try (WorkerMonitor monitor =
                            new WorkerMonitor(registry, worker.liveness(), worker::kafka, redis, settings.store());
                    HttpService http = settings.http()
                            .map(address -> HttpService.start(
                                    address,
                                    WorkerRoutes.of(
                                            new StoreReader(redis, settings.store()), monitor, worker.liveness())))
                            .orElse(null)) {
                if (!worker.run()) {
                    throw new TallyException("stopped before it had caught up");
                }
                return ExitCode.OK;
            }
        }
    }
}
