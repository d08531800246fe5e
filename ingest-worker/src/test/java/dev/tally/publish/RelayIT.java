package dev.tally.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Shared;
import dev.tally.it.Site;
import dev.tally.kafka.KafkaSettings;
import dev.tally.local.LocalKafka;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RelayIT {
    private static final int SENDERS = 6;

    /** With several senders, the shutdown mostly catches one between its commit and its markers. */
    @Test
    void whatWasCommittedAsTheBrokerShutDownCanBeReadAfterwards() throws InterruptedException {
        try (LocalKafka kafka = LocalKafka.start();
                Site site = new Site(kafka, Shared.redis().url())
                        .set("--shards", "4")
                        .createTopic(2)) {
            KafkaSettings settings = new KafkaSettings(
                    kafka.address(), site.name(), List.of(site.topic()), Map.of("max.block.ms", "10000"));
            AtomicInteger commits = new AtomicInteger();
            List<Thread> senders = IntStream.range(0, SENDERS)
                    .mapToObj(id -> new Thread(() -> sendUntilCut(settings, route(site, id), commits)))
                    .toList();
            senders.forEach(Thread::start);
            site.await(() -> assertThat(commits).hasValueGreaterThan(10 * SENDERS));
            kafka.stop();
            senders.forEach(Thread::interrupt);
            for (Thread sender : senders) {
                sender.join();
            }
            kafka.restart();

            // One sender's open transaction would hide the others' positions.
            IntStream.range(0, SENDERS).forEach(id -> Relay.use(settings, route(site, id), relay -> {}));
            IntStream.range(0, SENDERS)
                    .forEach(id -> Relay.use(
                            settings,
                            route(site, id),
                            relay -> site.expected()
                                    .add(
                                            "entity",
                                            "s" + id,
                                            "view",
                                            "2026-03-04",
                                            2 * relay.find(Relay.Mark.NONE).position())));
            assertThat(site.expected().total()).isGreaterThanOrEqualTo(2L * commits.get());
            site.catchUp();
            site.assertExact();
        }
    }

    private static Relay.Route route(Site site, int id) {
        return new Relay.Route("s" + id, site.name(), site.topic());
    }

    private static void sendUntilCut(KafkaSettings settings, Relay.Route route, AtomicInteger commits) {
        byte[] json =
                ("{\"entity\": \"" + route.id() + "\", \"event\": \"view\", \"time\": \"2026-03-04\"}").getBytes(UTF_8);
        long now = System.currentTimeMillis();
        try {
            Relay.use(settings, route, relay -> {
                for (long position = 1; ; position++) {
                    relay.send(List.of(new Relay.Event(now, 0, json), new Relay.Event(now, 1, json)), position);
                    commits.incrementAndGet();
                }
            });
        } catch (RuntimeException cut) {
            // The broker is gone.
        }
    }
}
