package dev.tally.it.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Positions;
import dev.tally.it.Site;
import dev.tally.it.Topics;
import dev.tally.schemas.Event;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WorkerReadinessIT {
    @Test
    void aWorkerIsAliveButNotReadyUntilItsStoreHasCaughtUpOnce() {
        try (Site site = new Site().createTopic(1).set("--shards", "8");
                var producer = Topics.producer(site.kafka(), Map.of("transactional.id", site.name()))) {
            site.send(10);
            producer.initTransactions();
            producer.beginTransaction();
            Topics.send(producer, List.of(site.record(0, Event.of("1", "view"))));
            site.send(10);

            Served worker = Served.start(site, "run");
            new Positions(site).awaitCommitted(10);
            assertThat(worker.http().get("/health/ready").status()).isEqualTo(503);
            assertThat(worker.http().get("/health/live").status()).isEqualTo(200);

            producer.abortTransaction();
            site.await(() ->
                    assertThat(worker.http().get("/health/ready").status()).isEqualTo(200));
            site.awaitExact();
        }
    }
}
