package dev.tally.store.leaders;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tally.event.Periods;
import dev.tally.query.counts.Query;
import dev.tally.query.question.Granularity;
import dev.tally.query.question.RequestedDates;
import dev.tally.query.question.SplitSelection;
import dev.tally.query.top.Ranking;
import dev.tally.redis.ScriptCall;
import dev.tally.store.Intercepted;
import dev.tally.store.StoreReader;
import dev.tally.store.TestStore;
import dev.tally.store.dump.ShardCopier;
import dev.tally.store.dump.ShardDump;
import dev.tally.store.dump.ShardInstaller;
import dev.tally.store.maintenance.ShardRepairs;
import dev.tally.store.seal.Sealer;
import dev.tally.store.shard.LuaSource;
import dev.tally.store.shard.ScanThrottle;
import dev.tally.store.shard.ShardInventory;
import dev.tally.store.shard.Shards;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LeadersIT {
    private static final LocalDate FIRST = LocalDate.of(2026, 12, 28);
    private static final int DAYS = 8;
    private static final LocalDate TODAY = FIRST.plusDays(DAYS - 1);
    private static final int ENTITIES = 1_200;
    private static final List<String> SERIES = List.of("view\tdevice=phone", "view\tdevice=desk", "call");

    enum Traffic {
        SKEWED,
        FLAT,
        NEGATIVE
    }

    @AutoClose
    final TestStore store = new TestStore(null);

    private final LeaderMaintenance maintenance = maintenance(store.shards);
    private Random random = new Random(1);

    @ParameterizedTest
    @CsvSource({"SKEWED,1", "SKEWED,2", "FLAT,3", "NEGATIVE,4", "NEGATIVE,5"})
    void provenListsEqualTheScanAndAnIndependentCountWhateverHappens(Traffic traffic, long seed) {
        random = new Random(seed);
        load(traffic);
        List<ShardDump> backup = backUp();
        Map<String, BigInteger> backedUp = Map.copyOf(store.expected);
        int proven = 0;
        for (int step = 0; step < 24; step++) {
            switch (random.nextInt(7)) {
                case 0 -> maintain();
                case 1 -> sealBefore(randomDay().plusDays(1));
                case 2 -> {
                    addSome(traffic, randomDay());
                    store.backfill(store.shards);
                }
                case 3 -> {
                    restore(backup);
                    store.expected.clear();
                    store.expected.putAll(backedUp);
                }
                default -> {
                    addSome(traffic, random.nextBoolean() ? TODAY : randomDay());
                    store.flush();
                }
            }
            for (int i = 0; i < 6; i++) {
                proven += compare(randomQuery(), 1 + random.nextInt(random.nextBoolean() ? 10 : 150)) ? 1 : 0;
            }
        }
        assertThat(proven).isGreaterThan(traffic == Traffic.SKEWED ? 90 : 0);
    }

    @Test
    void flushesAndSealingKeepTheStoredLeadersCurrent() {
        load(Traffic.SKEWED);
        store.add("unheard of", "call", TODAY, 900_000);
        store.add("new\nline", "share", TODAY, 3);
        store.add("e1", "call", TODAY, -800_000);
        store.add("e1100", "call", TODAY, 700_000);
        store.flush();
        assertProvenWithoutAWalk(query(TODAY, TODAY, List.of()), 10);
        assertProvenWithoutAWalk(query(TODAY, TODAY, List.of("share")), 10);

        store.add("late", "call", FIRST, 600_000);
        store.flush();
        sealBefore(TODAY.plusDays(1));

        assertProvenWithoutAWalk(query(FIRST, FIRST, List.of("call")), 10);
        assertProvenWithoutAWalk(query(TODAY, TODAY, List.of("call", "view")), 20);
        assertProvenWithoutAWalk(query(FIRST.minusYears(1), TODAY, List.of()), 50);
        assertProvenWithoutAWalk(query(FIRST, TODAY, List.of("unseen")), 10);
        assertThat(store.raw.keys("*:202701??"))
                .as("live hashes and their leaders")
                .isEmpty();
    }

    @Test
    void aBackfillLeavesLeadersStaleUntilTheyAreMadeAnew() {
        load(Traffic.SKEWED);
        store.add("late", "call", FIRST, 600_000);
        store.backfill(store.shards);
        Query month = query(FIRST, FIRST.plusDays(3), List.of("call"));

        assertThat(compare(month, 10)).isTrue();
        maintain();
        assertProvenWithoutAWalk(month, 10);
    }

    @Test
    void countersThatRiseBetweenTheCallsOfABuildOrATrimAreListed() {
        addDay(Traffic.SKEWED, TODAY);
        store.flush();
        AtomicInteger risers = new AtomicInteger();
        LeaderMaintenance disturbed = maintenance(before(call -> {
            store.add("riser" + risers.incrementAndGet(), "call", TODAY, 500_000 + risers.get());
            store.flush();
        }));
        disturbed.build(ShardInventory.ofAll(store.shards));
        disturbed.trim(ShardInventory.ofAll(store.shards));

        assertThat(risers).hasValueGreaterThan(10);
        assertProvenWithoutAWalk(query(TODAY, TODAY, List.of("call")), risers.get() + 5);
    }

    @Test
    void aTrimKeepsALiveListShortAsTheDayGoesOn() {
        load(Traffic.SKEWED);
        for (int i = 0; i < 5; i++) {
            addDay(Traffic.SKEWED, TODAY);
            store.flush();
        }
        String key = store.shards.key(0, "leaders:20270104");
        assertThat(store.raw.hlen(key)).isGreaterThan(1_000);

        maintenance.trim(ShardInventory.ofAll(store.shards));

        assertThat(store.raw.hlen(key)).isLessThan(350);
        assertProvenWithoutAWalk(query(TODAY, TODAY, List.of()), 20);
    }

    @Test
    void countsThatAreSealedDuringAReadersWalkAreNotMissed() {
        load(Traffic.SKEWED);
        store.add("late", "call", FIRST, 600_000);
        store.flush();
        AtomicInteger walks = new AtomicInteger();
        StoreReader reader = reader(call -> {
            if (isWalk(call) && walks.incrementAndGet() == 1) {
                sealBefore(TODAY);
            }
        });
        Query query = query(FIRST, TODAY, List.of("call"));

        assertThat(texts(Ranking.fromLeaders(reader, query, 5).orElseThrow())).isEqualTo(expected(query, 5));
        assertThat(walks).hasPositiveValue();
    }

    @Test
    void twoSealersInOneMonthLoseNoLeader() {
        load(Traffic.SKEWED);
        addDay(Traffic.SKEWED, FIRST);
        store.flush();
        AtomicInteger calls = new AtomicInteger();
        Sealer disturbed = new Sealer(before(call -> {
            store.add("other" + calls.incrementAndGet(), "call", FIRST.plusDays(1), 500_000 + calls.get());
            store.backfill(store.shards);
        }));
        ShardInventory.ofAll(store.shards).forEach(inventory -> disturbed.seal(inventory, period -> true));

        assertThat(compare(query(FIRST, FIRST.plusDays(3), List.of("call")), 40))
                .isTrue();
    }

    @Test
    void sumsPast64BitsAreRankedRightly() {
        load(Traffic.SKEWED);
        for (int round = 0; round < 3; round++) {
            store.add("huge", "call", TODAY, Long.MAX_VALUE);
            store.add("deep", "call", TODAY.minusDays(1), Long.MIN_VALUE);
            store.flush();
            maintain();
        }
        for (int sealed = 0; sealed < 2; sealed++) {
            compare(query(FIRST, TODAY, List.of("call")), 3);
            compare(query(TODAY, TODAY, List.of("call"), List.of(), true), 3);
            store.sealAll();
        }
    }

    @Test
    void aFloodOfNamesLeavesItsHashesToTheScan() {
        load(Traffic.SKEWED);
        for (int i = 0; i < 600; i++) {
            store.add("flooded", "junk" + i, TODAY, 1_000);
        }
        store.flush();
        for (int sealed = 0; sealed < 2; sealed++) {
            compare(query(FIRST, TODAY, List.of()), 3);
            maintain();
            compare(query(FIRST, TODAY, List.of()), 3);
            compare(query(FIRST, TODAY, List.of("junk599")), 3);
            store.sealAll();
        }
    }

    @Test
    void lostLeadersLeaveNoHoleAndAreMadeAnew() {
        load(Traffic.SKEWED);
        store.raw.keys("*:leaders:*").forEach(store.raw::del);
        ShardInventory.ofAll(store.shards).forEach(inventory -> ShardRepairs.acceptLostKeys(store.shards, inventory));
        store.resume();
        store.add("riser", "call", TODAY, 900_000);
        store.flush();
        assertThat(store.raw.keys("*:leaders:*")).isEmpty();

        maintain();

        Query all = query(FIRST, TODAY, List.of());
        assertProvenWithoutAWalk(all, 10);
        assertThat(Ranking.fromLeaders(store.reader, all, 10)
                        .orElseThrow()
                        .coverage()
                        .holes())
                .noneMatch(hole -> hole.gap());
    }

    @Test
    void aShardThatIsLostDuringAQuestionDoesNotPassForEmpty() {
        load(Traffic.SKEWED);
        StoreReader reader = reader(call -> {
            if (call.script().equals(LuaSource.load("leaders/list-leaders.lua"))) {
                store.raw.del(store.shards.key(1, "meta"));
            }
        });

        assertThatThrownBy(() -> Ranking.of(reader, query(FIRST, TODAY, List.of()), 10, ScanThrottle.FREE))
                .hasMessageContaining("missing");
    }

    @Test
    void minutesThatAreSealedOneByOneKeepTodaysLeadersCurrent() {
        load(Traffic.SKEWED);
        sealBefore(TODAY.plusDays(1));
        LocalDate tomorrow = TODAY.plusDays(1);
        for (int round = 0; round < 3; round++) {
            store.batch.keepMinutes(0, Long.MAX_VALUE);
            addDay(Traffic.SKEWED, tomorrow);
            store.add("riser" + round, "call", tomorrow, 100_000);
            store.flush();
            assertThat(store.raw.keys("*:live:20270105+0:00")).hasSize(2);
            assertThat(compare(query(tomorrow, tomorrow, List.of("call")), 20)).isTrue();
            store.sealAll();
            assertProvenWithoutAWalk(query(tomorrow, tomorrow, List.of()), 20);
        }
    }

    @Test
    void aLargeLiveHashGetsItsLeadersFromASample() {
        for (int rank = 1; rank <= 20_000; rank++) {
            store.add("e" + rank, "view", TODAY, 1 + 100_000 / rank);
            store.add("e" + rank, "call", TODAY, rank % 7 - 3);
        }
        store.add("rare", "share", TODAY, 5);
        store.flush();

        maintain();

        assertThat(store.raw.hlen(store.shards.key(0, "leaders:20270104"))).isBetween(90L, 250L);
        assertProvenWithoutAWalk(query(TODAY, TODAY, List.of()), 100);
        assertProvenWithoutAWalk(query(TODAY, TODAY, List.of("share")), 100);
    }

    private static LeaderMaintenance maintenance(Shards shards) {
        return new LeaderMaintenance(shards, () -> false, 200);
    }

    private Shards before(Consumer<ScriptCall> action) {
        return new Shards(new Intercepted(store.redis, action), store.shards.settings(), store.shards.layout());
    }

    private StoreReader reader(Consumer<ScriptCall> action) {
        return new StoreReader(new Intercepted(store.redis, action), store.shards.settings());
    }

    /** All but today is sealed, and every hash has leaders. */
    private void load(Traffic traffic) {
        for (int day = 0; day < DAYS; day++) {
            addDay(traffic, FIRST.plusDays(day));
        }
        store.flush();
        sealBefore(TODAY);
        maintain();
        assertThat(LeaderListing.withoutLists(store.shards, store.shards.all(), Periods.FIRST_DATE, Periods.LAST_DATE))
                .flatMap(LeaderListing::hashes)
                .hasSize(6)
                .allMatch(LeaderListing.Hash::hasLeaders);
    }

    private void addDay(Traffic traffic, LocalDate day) {
        for (int rank = 1; rank <= ENTITIES; rank++) {
            for (String series : SERIES) {
                store.add("e" + rank, series, day, count(traffic, rank));
            }
        }
    }

    /** Any entity may get what the first would. */
    private void addSome(Traffic traffic, LocalDate day) {
        for (int i = random.nextInt(120); i >= 0; i--) {
            long count = count(traffic, 1 + (int) Math.pow(ENTITIES, random.nextDouble()) / 2);
            store.add("e" + random.nextInt(2 * ENTITIES), SERIES.get(random.nextInt(SERIES.size())), day, count);
        }
    }

    private long count(Traffic traffic, int rank) {
        long count = traffic == Traffic.FLAT ? 1 + random.nextInt(3) : 1 + (10_000 + random.nextInt(10_000)) / rank;
        return traffic == Traffic.NEGATIVE && random.nextInt(3) == 0 ? -count : count;
    }

    private void maintain() {
        maintenance.trim(ShardInventory.ofAll(store.shards));
        maintenance.build(ShardInventory.ofAll(store.shards));
    }

    private void sealBefore(LocalDate day) {
        ShardInventory.ofAll(store.shards)
                .forEach(inventory -> new Sealer(store.shards).seal(inventory, period -> period < day.toEpochDay()));
    }

    private List<ShardDump> backUp() {
        return List.of(ShardCopier.copy(store.shards, 0), ShardCopier.copy(store.shards, 1));
    }

    private void restore(List<ShardDump> dumps) {
        ShardInstaller installer =
                new ShardInstaller(store.redis, store.shards.settings(), dumps.get(0), Instant.EPOCH, true);
        installer.install(0, dumps.get(0));
        installer.install(1, dumps.get(1));
        // A rollback ends the lease, which the next flush finds out.
        store.tryFlush(null);
    }

    private LocalDate randomDay() {
        return FIRST.plusDays(random.nextInt(DAYS));
    }

    private Query randomQuery() {
        LocalDate from = randomDay();
        List<String> events = List.of(List.<String>of(), List.of("view"), List.of("call"), List.of("view", "call"))
                .get(random.nextInt(4));
        boolean split = events.equals(List.of("view")) && random.nextBoolean();
        return query(
                from,
                from.plusDays(random.nextInt(random.nextBoolean() ? 2 : DAYS)),
                events,
                split ? List.of("device=phone") : List.of(),
                random.nextInt(4) == 0);
    }

    private Query query(LocalDate from, LocalDate to, List<String> events) {
        return query(from, to, events, List.of(), false);
    }

    private Query query(LocalDate from, LocalDate to, List<String> events, List<String> where, boolean trending) {
        return new Query.Filter(
                        null,
                        events,
                        SplitSelection.parse(where, List.of()),
                        RequestedDates.parse(from.toString(), to.toString(), null),
                        Granularity.TOTAL,
                        trending,
                        false)
                .on(store.reader.periods(), Instant.now());
    }

    /** Returns whether the leaders proved the list. */
    private boolean compare(Query query, int limit) {
        Ranking scanned = Ranking.scan(store.reader, query, limit, ScanThrottle.FREE);
        assertThat(texts(scanned)).as("%s", query).isEqualTo(expected(query, limit));
        Optional<Ranking> proven = Ranking.fromLeaders(store.reader, query, limit);
        proven.ifPresent(ranking -> assertThat(ranking.rows()).as("%s", query).isEqualTo(scanned.rows()));
        return proven.isPresent();
    }

    private void assertProvenWithoutAWalk(Query query, int limit) {
        StoreReader reader = reader(call -> assertThat(isWalk(call)).isFalse());
        assertThat(texts(Ranking.fromLeaders(reader, query, limit).orElseThrow()))
                .isEqualTo(expected(query, limit));
    }

    private static boolean isWalk(ScriptCall call) {
        return !call.keys().get(0).endsWith(":meta");
    }

    private static List<String> texts(Ranking ranking) {
        return ranking.rows().stream()
                .map(row -> row.entity() + " " + row.count() + " " + (row.previous() == null ? 0 : row.previous()))
                .toList();
    }

    private List<String> expected(Query query, int limit) {
        String from = query.timeline().range().from().toString();
        String to = query.timeline().range().to().toString();
        String previousFrom = query.previous() == null
                ? from
                : query.previous().range().from().toString();
        Map<String, BigInteger[]> sums = new HashMap<>();
        store.expected.forEach((counter, count) -> {
            int dayStart = counter.lastIndexOf(' ');
            int seriesStart = counter.lastIndexOf(' ', dayStart - 1);
            String day = counter.substring(dayStart + 1);
            String series = counter.substring(seriesStart + 1, dayStart);
            if (day.compareTo(previousFrom) >= 0
                    && day.compareTo(to) <= 0
                    && (query.events().isEmpty() || query.events().contains(series.split("\t", -1)[0]))
                    && (query.splits().isEmpty() || series.endsWith("phone"))) {
                BigInteger[] both = sums.computeIfAbsent(counter.substring(0, seriesStart), unused ->
                        new BigInteger[] {BigInteger.ZERO, BigInteger.ZERO});
                int which = day.compareTo(from) >= 0 ? 0 : 1;
                both[which] = both[which].add(count);
            }
        });
        List<String> entities = new ArrayList<>(sums.keySet());
        entities.removeIf(entity -> sums.get(entity)[0].signum() == 0 && sums.get(entity)[1].signum() == 0);
        entities.sort(Comparator.comparing((String entity) -> sums.get(entity)[1].subtract(sums.get(entity)[0]))
                .thenComparing(Comparator.naturalOrder()));
        return entities.stream()
                .limit(limit)
                .map(entity -> entity + " " + sums.get(entity)[0] + " " + sums.get(entity)[1])
                .toList();
    }
}
