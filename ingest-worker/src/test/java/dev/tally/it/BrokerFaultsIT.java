package dev.tally.it;

import dev.tally.local.LocalKafka;
import dev.tally.schemas.Event;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class BrokerFaultsIT {
    @AutoClose
    private final LocalKafka kafka = LocalKafka.start();

    @Test
    void runWaitsForTheBrokerAndRidesOutItsCrash() {
        try (Site site = new Site(kafka, Shared.redis().url()).createTopic(3)) {
            Positions positions = new Positions(site);
            site.send(1_000);
            kafka.stop();
            Tally worker = site.start("run", "-X", "default.api.timeout.ms=2000", "-X", "request.timeout.ms=2000");
            worker.awaitLog("WARN", kafka.address());
            kafka.restart();

            try (Load load = site.startLoad(2_000)) {
                positions.awaitProgress();
                kafka.restart();
                positions.awaitProgress();
            }
            site.awaitExact();
            worker.stop().assertSuccess();
        }
    }

    @Test
    void aTruncatedLogIsNoticedEvenOnceItHasGrownAgain() throws IOException {
        try (Site site = new Site(kafka, Shared.redis().url()).createTopic(1)) {
            Path segment = kafka.directory().resolve("data/" + site.topic() + "-0/00000000000000000000.log");
            site.send(100);
            long kept = Files.size(segment);
            site.send(100);
            site.catchUp();

            // As after a power cut, which loses what the system had not yet written.
            kafka.kill();
            try (FileChannel log = FileChannel.open(segment, StandardOpenOption.WRITE)) {
                log.truncate(kept);
            }
            kafka.restart();
            List<Event> later = site.sendTo(0, 300);

            site.call("run", "--until-caught-up").assertFailure(1, site.topic(), "truncat");
            site.assertExact();

            site.call("offsets", "--accept").assertSuccess();
            site.catchUp();
            site.expect(later);
            site.assertExact();
            new Positions(site).awaitCommitted(400);
        }
    }
}
