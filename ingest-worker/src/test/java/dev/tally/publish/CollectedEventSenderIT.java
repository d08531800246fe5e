package dev.tally.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tally.fault.SettingException;
import dev.tally.it.Shared;
import dev.tally.it.Site;
import dev.tally.it.Topics;
import dev.tally.kafka.KafkaFailures;
import dev.tally.kafka.KafkaSettings;
import dev.tally.local.LocalKafka;
import dev.tally.publish.producer.CollectedEventSender;
import dev.tally.publish.producer.HangingTransactions;
import dev.tally.publish.producer.KafkaAdminCalls;
import dev.tally.publish.producer.TransactionalSender;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

class CollectedEventSenderIT {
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
            AtomicBoolean restarted = new AtomicBoolean();
            Set<String> begun = ConcurrentHashMap.newKeySet();
            List<CompletableFuture<Integer>> survivors = IntStream.range(0, SENDERS)
                    .mapToObj(id -> CompletableFuture.supplyAsync(
                            () -> abortAfter(restarted, site, "t" + id, begun), task -> new Thread(task).start()))
                    .toList();
            site.await(() -> assertThat(begun).hasSize(SENDERS));
            site.await(() -> assertThat(commits).hasValueGreaterThan(20 * SENDERS));
            kafka.stop();
            senders.forEach(Thread::interrupt);
            for (Thread sender : senders) {
                sender.join();
            }
            restarted.set(true);
            kafka.restart();
            IntStream.range(0, SENDERS)
                    .forEach(id -> site.expected()
                            .add(
                                    "entity",
                                    "t" + id,
                                    "view",
                                    "2026-03-04",
                                    2L * survivors.get(id).join()));

            // One sender's open transaction would hide the others' positions.
            IntStream.range(0, SENDERS)
                    .forEach(id -> CollectedEventSender.use(settings, route(site, id), sender -> {}));
            IntStream.range(0, SENDERS)
                    .forEach(id -> CollectedEventSender.use(
                            settings,
                            route(site, id),
                            sender -> site.expected()
                                    .add(
                                            "entity",
                                            "s" + id,
                                            "view",
                                            "2026-03-04",
                                            2
                                                    * sender.recover(CollectedEventSender.CommittedPosition.NONE)
                                                            .position())));
            assertThat(site.expected().total()).isGreaterThanOrEqualTo(2L * commits.get());
            site.catchUp();
            site.assertExact();
        }
    }

    /** Outlives the shutdown, and aborts the first transaction that ends after it. Returns how many it committed. */
    private static int abortAfter(AtomicBoolean restarted, Site site, String id, Set<String> begun) {
        KafkaSettings settings = new KafkaSettings(
                site.kafka().address(),
                site.name(),
                List.of(site.topic()),
                Map.of("max.block.ms", "90000", "transaction.timeout.ms", "90000"));
        return KafkaAdminCalls.use(settings, brokers -> {
            List<TopicDescription> topics =
                    List.of(brokers.describe(site.topic()).orElseThrow());
            try (TransactionalSender out = new TransactionalSender(settings, brokers.client(), id, topics)) {
                for (int commits = 0; ; commits++) {
                    out.send(new ProducerRecord<>(site.topic(), 0, null, view(id)));
                    KafkaFailures.await(
                            settings, out.sendTracked(new ProducerRecord<>(site.topic(), 1, null, view(id))));
                    if (restarted.get()) {
                        return commits;
                    }
                    out.commit();
                    begun.add(id);
                }
            }
        });
    }

    @Test
    void withoutReadOnTheTopicATransactionThatStaysOpenIsWaitedForAndNamed() {
        try (Site site = new Site().createTopic(2);
                Admin admin = site.kafka().admin();
                var producer = Topics.producer(site.kafka(), Map.of("transactional.id", site.name()))) {
            Admin mayNotRead = (Admin) Proxy.newProxyInstance(
                    Admin.class.getClassLoader(), new Class<?>[] {Admin.class}, (proxy, method, arguments) -> {
                        if (method.getName().equals("describeProducers")) {
                            throw new SettingException("Kafka refuses");
                        }
                        return method.invoke(admin, arguments);
                    });
            KafkaSettings settings = new KafkaSettings(site.kafka().address(), site.name(), List.of(), Map.of());
            TopicDescription topic = KafkaAdminCalls.use(
                    settings, brokers -> brokers.describe(site.topic()).orElseThrow());
            HangingTransactions lost = new HangingTransactions(settings, mayNotRead, site.name(), List.of(topic));
            producer.initTransactions();
            producer.beginTransaction();
            Topics.send(producer, List.of(new ProducerRecord<>(site.topic(), 1, null, view("1"))));

            assertThatThrownBy(() -> lost.partitions(Duration.ofMillis(200)))
                    .hasMessageContainingAll(site.topic() + "-1", "allow Read");
            producer.commitTransaction();
            assertThat(lost.partitions(Duration.ofSeconds(30))).isEmpty();
        }
    }

    private static byte[] view(String entity) {
        return ("{\"entity\": \"" + entity + "\", \"event\": \"view\", \"time\": \"2026-03-04\"}").getBytes(UTF_8);
    }

    private static CollectedEventSender.Route route(Site site, int id) {
        return new CollectedEventSender.Route("s" + id, site.name(), site.topic());
    }

    private static void sendUntilCut(KafkaSettings settings, CollectedEventSender.Route route, AtomicInteger commits) {
        byte[] json = view(route.id());
        long now = System.currentTimeMillis();
        try {
            CollectedEventSender.use(settings, route, sender -> {
                for (long position = 1; ; position++) {
                    sender.send(
                            List.of(
                                    new CollectedEventSender.Event(now, 0, json),
                                    new CollectedEventSender.Event(now, 1, json)),
                            position);
                    commits.incrementAndGet();
                }
            });
        } catch (RuntimeException cut) {
            // The broker is gone.
        }
    }
}
