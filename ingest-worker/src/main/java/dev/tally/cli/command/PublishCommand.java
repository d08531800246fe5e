package dev.tally.cli.command;

import dev.tally.cli.option.FileOptions;
import dev.tally.cli.output.ProgressReporter;
import dev.tally.cli.output.SafeText;
import dev.tally.decode.topic.Decoders;
import dev.tally.event.RecordDecoder;
import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import dev.tally.mapping.Mapping;
import dev.tally.mapping.TopicRules;
import dev.tally.metrics.HumanUnits;
import dev.tally.publish.files.EventFile;
import dev.tally.publish.preview.TargetStore;
import dev.tally.publish.upload.FileCheck;
import dev.tally.publish.upload.FilePublisher;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "publish", description = "Checks a file of events, then sends it to Kafka, each record once.")
public final class PublishCommand extends TallyCommand {
    @Parameters(
            paramLabel = "FILE",
            description = "JSON, JSON Lines, CSV or an Avro container, gzipped or not; - for standard input.")
    private String name = "";

    @Option(names = "--skip-bad", description = "Sends the good records of a file that has bad ones.")
    private boolean skipBad;

    @Option(names = "--again", description = "Sends a file that was sent before, so that it counts once more.")
    private boolean again;

    @Option(names = "--partitions", paramLabel = "N", description = "For a topic that has to be made. Default: 6")
    private int partitions = 6;

    @Mixin
    private FileOptions reading = new FileOptions();

    @Override
    public Integer call() {
        if (partitions < 1) {
            throw new SettingException("--partitions must be at least 1");
        }
        try (EventFile file = reading.open(name, in())) {
            takeMappingFromKafka();
            String topic = settings().oneTopic();
            Mapping mapping = settings().mapping();
            file.useTables(mapping.tables());
            RecordDecoder decoder = TargetStore.of(
                            settings().store(), TargetStore.layoutIn(settings().kafka()))
                    .decoder(new Decoders(null), mapping);
            FileCheck check = check(file, topic, mapping.rules(topic), decoder);
            if (check.records() == 0) {
                err().println("The file holds no records.");
            } else {
                send(new FilePublisher(settings().kafka(), topic, file, mapping, decoder), check, topic);
            }
        }
        return ExitCode.OK;
    }

    private FileCheck check(EventFile file, String topic, TopicRules rules, RecordDecoder decoder) {
        FileCheck check;
        try (ProgressReporter progress = new ProgressReporter("Checking", ProgressReporter.UNKNOWN, err())) {
            check = FileCheck.of(file, topic, rules, decoder, Long.MAX_VALUE, progress::step);
        }
        check.firstErrors().forEach(fault -> err().println(SafeText.forTerminal(fault)));
        reading.checkColumns(file, check, err());
        if (check.bad() > 0 && (!skipBad || check.bad() == check.records())) {
            throw new TallyException(check.bad() + " of " + check.records() + " records are bad, so nothing was sent: "
                    + (check.bad() == check.records()
                            ? "records of another shape than Tally's event need a mapping in --config that fits them"
                            : "mend them, or leave them out with --skip-bad"));
        }
        return check;
    }

    private void send(FilePublisher publisher, FileCheck check, String topic) {
        StopSignal stop = stopSignal();
        FilePublisher.Outcome outcome;
        try (ProgressReporter progress = new ProgressReporter("Sending", check.records(), err())) {
            outcome = publisher.send(
                    check, new FilePublisher.Options(partitions, again), progress::stepTo, stop::isRequested);
        }
        if (outcome.to() < check.records()) {
            throw new TallyException("stopped after " + outcome.to() + " of " + check.records()
                    + " records; the same command goes on from there");
        }
        if (outcome.from() == check.records()) {
            err().println("This file was already published to " + topic
                    + ", so nothing was sent. --again would count it once more.");
            return;
        }
        err().println("Published " + HumanUnits.count(check.records() - check.bad(), "record") + " to " + topic
                + (outcome.from() > 0 ? ", going on after record " + outcome.from() : "")
                + (check.countingNothing() > 0 ? "; " + check.countingNothing() + " filtered" : "")
                + (check.undated() > 0 ? "; " + check.undated() + " without a time, to count as of now" : "")
                + (check.bad() > 0 ? "; left out " + HumanUnits.count(check.bad(), "bad one") : "") + ".");
    }
}
