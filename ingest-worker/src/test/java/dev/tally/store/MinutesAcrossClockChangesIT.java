package dev.tally.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.batch.Batch;
import dev.tally.event.Increments;
import dev.tally.event.Partition;
import dev.tally.event.Resolution;
import dev.tally.query.counts.Query;
import dev.tally.query.question.Granularity;
import dev.tally.query.question.RequestedDates;
import dev.tally.store.format.Coverage;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.Layout;
import dev.tally.store.format.StoreOrigin;
import dev.tally.store.format.StoreSettings;
import dev.tally.store.maintenance.MinuteRetention;
import dev.tally.store.maintenance.ShardRepairs;
import dev.tally.store.seal.Sealer;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.Shards;
import dev.tally.store.write.Lease;
import dev.tally.store.write.ShardTransaction;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MinutesAcrossClockChangesIT {
    @AutoClose
    final TestStore server = new TestStore(null);

    private final Map<Instant, Long> added = new TreeMap<>();

    @ParameterizedTest
    @CsvSource({
        "Europe/Berlin, 2026-10-25, DAY, 1500",
        "Europe/Berlin, 2026-03-29, HOUR, 1380",
        "America/Havana, 2026-11-01, DAY, 1500",
        "America/Santiago, 2026-09-06, DAY, 1380",
        "Australia/Lord_Howe, 2026-04-05, HOUR, 1470"
    })
    void everyMinuteKeepsItsOwnCountsInEveryTier(ZoneId zone, LocalDate day, Resolution resolution, int minutes) {
        StoreSettings settings =
                new StoreSettings("minutes", zone, resolution, 1, List.of(), null, null, Duration.ofDays(4));
        Shards shards = new Shards(server.redis, settings, Layout.forNewStore(settings));
        ShardTransaction create = ShardTransaction.create(shards, 0, StoreOrigin.UNKNOWN);
        Partition partition = new Partition("events", 0);
        create.move(partition, null, TestStore.START);
        ShardTransaction.applyAll(shards, List.of(create));
        Lease lease =
                Lease.claim(shards, Map.of(partition, List.of(TestStore.START))).orElseThrow();
        Instant now = day.plusDays(2).atStartOfDay(zone).toInstant();
        MinuteRetention retention = new MinuteRetention(shards, () -> now);
        retention.enforce(ShardInventory.ofAll(shards));

        Random random = new Random(1);
        Instant first = day.atStartOfDay(zone).toInstant().minus(Duration.ofHours(2));
        // Straight into the packed hashes, then through the sealer, and then left live.
        for (int tier = 0; tier < 3; tier++) {
            Batch batch = new Batch(shards.layout().periods(), 1, Integer.MAX_VALUE, Long.MAX_VALUE);
            retention.applyTo(batch);
            for (int i = 0; i < (tier == 0 ? 5_000 : 200); i++) {
                add(batch, first.plusMillis(random.nextLong(Duration.ofHours(29).toMillis())));
            }
            assertThat(lease.flush(
                                    batch,
                                    new Lease.Progress(List.of(TestStore.START), now, true),
                                    tier == 0 ? period -> true : null)
                            .refused())
                    .isZero();
            if (tier == 1) {
                assertThat(new Sealer(shards).seal(ShardInventory.ofAll(shards).get(0), period -> true))
                        .isPositive();
            }
        }

        StoreReader reader = new StoreReader(server.redis, settings);
        RequestedDates dates = new RequestedDates(day, day, null);
        Query byMinute = new Query.Filter(null, List.of(), dates, Granularity.MINUTE, false).on(reader, now);
        assertThat(byMinute.timeline().keys()).hasSize(minutes);
        assertThat(read(reader, byMinute))
                .isEqualTo(expected(
                        zone, day, time -> time.truncatedTo(ChronoUnit.MINUTES).toOffsetDateTime()));
        assertThat(read(reader, new Query.Filter(null, List.of(), dates, Granularity.HOUR, false).on(reader, now)))
                .isEqualTo(expected(
                        zone,
                        day,
                        time -> day.atStartOfDay(zone)
                                .plusHours(Duration.between(day.atStartOfDay(zone), time)
                                        .toHours())
                                .toOffsetDateTime()));
        assertThat(read(reader, new Query.Filter(null, List.of(), dates, Granularity.DAY, false).on(reader, now)))
                .isEqualTo(expected(zone, day, ZonedDateTime::toLocalDate));

        // The accepted loss of an hour's minutes marks them, and leaves the days whole.
        String lost = "minutes:" + KeyNames.number(day) + "+5";
        server.raw.del(shards.key(0, lost));
        ShardRepairs.acceptLostKeys(shards, ShardInventory.ofAll(shards).get(0));
        Coverage coverage = byMinute.scan(reader, entity -> {});
        assertThat(coverage.holes()).isEmpty();
        assertThat(coverage.minutesFrom())
                .isEqualTo(day.atStartOfDay(zone).plusHours(6).toInstant());
    }

    private void add(Batch batch, Instant time) {
        Increments record = new Increments();
        byte[] text = "1entity\tview".getBytes(UTF_8);
        int start = record.appendText(text, 0, text.length);
        record.add(start, 1, start + 1, text.length - 1, time.toEpochMilli(), 1);
        batch.add(0, record, 0);
        added.merge(time, 1L, Long::sum);
    }

    private Map<String, Long> expected(ZoneId zone, LocalDate day, Function<ZonedDateTime, Object> label) {
        Map<String, Long> counts = new TreeMap<>();
        added.forEach((time, count) -> {
            if (LocalDate.ofInstant(time, zone).equals(day)) {
                counts.merge(label.apply(time.atZone(zone)).toString(), count, Long::sum);
            }
        });
        return counts;
    }

    private static Map<String, Long> read(StoreReader reader, Query query) {
        Map<String, Long> counts = new TreeMap<>();
        query.scan(
                reader,
                entity -> entity.counters()
                        .forEach(counter -> counter.current()
                                .forEachNonZero((count, key) ->
                                        counts.put(query.timeline().label(key), count.longValue()))));
        return counts;
    }
}
