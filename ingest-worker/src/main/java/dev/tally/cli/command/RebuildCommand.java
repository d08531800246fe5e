package dev.tally.cli.command;

import com.codahale.metrics.MetricRegistry;
import dev.tally.cli.option.ResumeOption;
import dev.tally.cli.option.UnreadableOption;
import dev.tally.fault.TallyException;
import dev.tally.ingest.flush.IngestMeters;
import dev.tally.ingest.resume.ResumePoint;
import dev.tally.kafka.KafkaClientCheck;
import dev.tally.place.Place;
import dev.tally.recount.RecordStorage;
import dev.tally.redis.Redis;
import dev.tally.worker.Rebuild;
import dev.tally.worker.StoredMappings;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "rebuild", description = "Counts what the store lacks from an archive, and the rest from Kafka.")
public final class RebuildCommand extends TallyCommand {
    @Parameters(paramLabel = "PLACE", description = "The archive: a directory, or s3://BUCKET/PREFIX.")
    String place = "";

    @Option(names = "--accept", description = "Goes on past what the archive lacks too. Each gap stays on record.")
    boolean accept;

    @Mixin
    ResumeOption resume = new ResumeOption();

    @Mixin
    UnreadableOption unreadable = new UnreadableOption();

    @Override
    public Integer call() {
        ResumePoint point = resume.point(accept);
        StopSignal stop = stopSignal();
        KafkaClientCheck.run(settings().kafka());
        try (Place archive = openPlace(place);
                Redis redis = new Redis(settings().redis())) {
            settings()
                    .completeFrom(() -> StoredMappings.inEither(
                            redis, settings().store(), settings().kafka()));
            Rebuild rebuild = new Rebuild(
                    settings().worker(true, unreadable.reject),
                    new RecordStorage(settings().kafka(), archive, settings().registry()),
                    redis,
                    new IngestMeters(new MetricRegistry()),
                    stop::isRequested);
            if (!rebuild.run(accept, point)) {
                throw new TallyException("stopped before it had caught up: run it again to go on");
            }
            return ExitCode.OK;
        }
    }
}
