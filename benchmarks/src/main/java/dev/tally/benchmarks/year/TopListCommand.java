package dev.tally.benchmarks.year;

import dev.tally.benchmarks.harness.RedisGauges;
import dev.tally.benchmarks.harness.TallyStore;
import dev.tally.benchmarks.report.Samples;
import dev.tally.benchmarks.report.Table;
import dev.tally.benchmarks.workload.Listings.Ids;
import dev.tally.local.LocalRedis;
import dev.tally.local.Scratch;
import dev.tally.query.counts.Query;
import dev.tally.query.top.Ranking;
import dev.tally.store.StoreReader;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.Layout;
import dev.tally.store.shard.ScanThrottle;
import dev.tally.store.shard.Shards;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import redis.clients.jedis.Jedis;

@Command(name = "top", description = "Top lists from the leaders, beside the scan's and release 0.2.0's.")
public final class TopListCommand implements Callable<Integer> {
    private static final String NAME = "top";
    private static final int WARM_UP_LISTS = 20;

    private record Timed(double millis, double redisMillis) {}

    @Option(names = "--every", description = "The store holds one listing in this many.")
    int every = 10;

    @Option(names = "--runs", description = "Scans of each range. The leaders are asked five times as often.")
    int runs = 1;

    @Option(names = "--seconds", description = "How long each busy page asks. 0 leaves out all that is over HTTP.")
    int seconds = 15;

    @Option(names = "--data", paramLabel = "DIR", description = "Keep the loaded year here, and reuse it that day.")
    @Nullable
    Path data;

    @Option(
            names = "--released",
            paramLabel = "JAR",
            description = "Also scan with 0.2.0's jar, in a store of its own, and then upgrade that.")
    @Nullable
    Path released;

    @Option(names = "--all-ranges", description = "Also a sealed day, the last 7 and 30 days, and other events.")
    boolean allRanges;

    @Override
    public Integer call() throws Exception {
        Year year = new Year(Ids.NUMERIC, Year.REFERENCE_EVENTS_A_DAY, every, LocalDate.now(ZoneOffset.UTC));
        List<TopQuestion> questions = questions(year);
        Map<TopQuestion, Double> releasedMillis =
                released == null ? Map.of() : measureReleased(released, year, questions);
        Path directory = data == null ? Scratch.directory("year") : Files.createDirectories(data);
        Path snapshot = directory.toAbsolutePath().resolve("year-" + every + "-" + year.lastDay() + ".rdb");
        boolean kept = Files.exists(snapshot);
        try (LocalRedis server = start(snapshot);
                Jedis redis = server.connect();
                TallyStore store = new TallyStore(server, NAME)) {
            if (!kept) {
                YearLoader.load(year, store);
                if (data != null) {
                    redis.bgsave();
                    server.await("has saved the year", unused -> Files.exists(snapshot));
                }
            }
            if (runs > 0) {
                compare("A new store", year, questions, store, redis, releasedMillis);
                if (seconds > 0) {
                    try (BusyPage page = new BusyPage(store, redis)) {
                        page.compareKept(year, questions);
                        page.keepAsking(year, Duration.ofSeconds(seconds));
                    }
                }
            }
        }
        return 0;
    }

    private static LocalRedis start(Path snapshot) {
        LocalRedis server = LocalRedis.start(
                "--appendonly",
                "no",
                "--rdbcompression",
                "no",
                "--dir",
                String.valueOf(snapshot.getParent()),
                "--dbfilename",
                String.valueOf(snapshot.getFileName()));
        server.await("has loaded", redis -> !RedisGauges.read(redis).busyWithDisk());
        return server;
    }

    private List<TopQuestion> questions(Year year) {
        LocalDate today = year.lastDay();
        YearMonth month = YearMonth.from(today).minusMonths(1);
        List<TopQuestion> questions = new ArrayList<>(List.of(
                new TopQuestion("Today, live", today, today),
                new TopQuestion("A month", month.atDay(1), month.atEndOfMonth()),
                new TopQuestion("A year", year.date(0), today)));
        if (allRanges) {
            questions.addAll(List.of(
                    new TopQuestion("A sealed day", month.atDay(1), month.atDay(1)),
                    new TopQuestion("Last 7 days", today.minusDays(6), today),
                    new TopQuestion("Last 30 days", today.minusDays(29), today),
                    new TopQuestion("Last 30 days, all events", List.of(), today.minusDays(29), today),
                    new TopQuestion(
                            "Last 7 days, two rare events", List.of("phone", "message"), today.minusDays(6), today)));
        }
        return questions;
    }

    /** Returns the release's time for each question. */
    private Map<TopQuestion, Double> measureReleased(Path jar, Year year, List<TopQuestion> questions)
            throws Exception {
        Map<TopQuestion, Double> millis = new HashMap<>();
        try (LocalRedis server = LocalRedis.start("--appendonly", "no");
                Jedis redis = server.connect();
                TallyStore store = new TallyStore(server, NAME, ReleasedTop.SHARDS);
                ReleasedTop top = new ReleasedTop(jar, server.url(), NAME)) {
            YearLoader.loadWithoutLeaders(year, store);
            setFormat(store, redis, ReleasedTop.FORMAT);
            top.ask(warmUp(year));
            for (TopQuestion question : questions) {
                millis.put(
                        question,
                        time(runs, question, year, redis, () -> top.ask(question))
                                .millis());
            }
            setFormat(store, redis, Layout.NEWEST_FORMAT);
            store.makeLeaders();
            compare("0.2.0's store", year, questions, store, redis, millis);
        }
        return millis;
    }

    /** For plain counts, the formats differ in nothing else that a reader sees. */
    private static void setFormat(TallyStore store, Jedis redis, int format) {
        Shards shards = Shards.open(store.redis(), store.settings());
        for (int shard : shards.all()) {
            redis.hset(shards.key(shard, KeyNames.META), "layout", Layout.inFormat(format, shards.layoutText()));
        }
    }

    /** Warms up the JIT, in both tiers. */
    private static TopQuestion warmUp(Year year) {
        return new TopQuestion("", year.lastDay().minusDays(1), year.lastDay());
    }

    private void compare(
            String title,
            Year year,
            List<TopQuestion> questions,
            TallyStore store,
            Jedis redis,
            Map<TopQuestion, Double> releasedMillis)
            throws Exception {
        Ranking.scan(store.reader(), warmUp(year).query(store), 1, ScanThrottle.FREE);
        for (int i = 0; i < WARM_UP_LISTS; i++) {
            Ranking.fromLeaders(store.reader(), warmUp(year).query(store), TopQuestion.LIMIT);
        }
        System.out.print(Table.header(
                title + ", " + Table.text(year.listings()) + " listings",
                "Proven",
                "First list ms",
                "Later lists ms",
                "Redis CPU ms",
                "Scan ms",
                "0.2.0 ms",
                "0.2.0 / first"));
        for (TopQuestion question : questions) {
            Query query = question.query(store);
            // A new reader each time, so that it remembers nothing of the store.
            Callable<List<Ranking.Row>> list = () -> Ranking.of(
                            new StoreReader(store.redis(), store.settings()),
                            query,
                            TopQuestion.LIMIT,
                            ScanThrottle.FREE)
                    .rows();
            Timed first = time(1, question, year, redis, list);
            boolean proven = Ranking.fromLeaders(store.reader(), query, TopQuestion.LIMIT)
                    .isPresent();
            Timed later = time(proven ? 5 * runs : 1, question, year, redis, list);
            Timed scan = time(
                    runs,
                    question,
                    year,
                    redis,
                    () -> Ranking.scan(store.reader(), query, TopQuestion.LIMIT, ScanThrottle.FREE)
                            .rows());
            Double before = releasedMillis.get(question);
            System.out.print(Table.row(
                    question.label(),
                    proven ? "yes" : "no",
                    first.millis(),
                    later.millis(),
                    later.redisMillis(),
                    scan.millis(),
                    before == null ? "" : before,
                    before == null ? "" : before / first.millis()));
        }
        System.out.println();
    }

    /** Gives the medians, and checks every list against the generator's. */
    private static Timed time(int times, TopQuestion question, Year year, Jedis redis, Callable<List<Ranking.Row>> list)
            throws Exception {
        List<Ranking.Row> expected = question.expected(year);
        List<Timed> all = new ArrayList<>();
        for (int run = 0; run < times; run++) {
            double cpu = RedisGauges.read(redis).cpuSeconds();
            long began = System.nanoTime();
            List<Ranking.Row> rows = list.call();
            all.add(new Timed(
                    (System.nanoTime() - began) / 1e6,
                    1e3 * (RedisGauges.read(redis).cpuSeconds() - cpu)));
            question.check(rows, expected);
        }
        return new Timed(
                Samples.of(all, Timed::millis).median(),
                Samples.of(all, Timed::redisMillis).median());
    }
}
