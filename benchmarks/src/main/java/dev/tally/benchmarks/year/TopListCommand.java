package dev.tally.benchmarks.year;

import dev.tally.benchmarks.harness.RedisGauges;
import dev.tally.benchmarks.harness.TallyStore;
import dev.tally.benchmarks.report.Samples;
import dev.tally.benchmarks.report.Table;
import dev.tally.benchmarks.workload.Listings.Ids;
import dev.tally.local.LocalRedis;
import dev.tally.local.Scratch;
import dev.tally.query.top.Ranking;
import dev.tally.store.shard.ScanThrottle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.resps.Slowlog;

@Command(name = "top", description = "Top lists of a day, a month and a year: the scan, and a page that keeps asking.")
public final class TopListCommand implements Callable<Integer> {
    private static final String NAME = "top";
    private static final int LOG_LENGTH = 1_000_000;

    private record Scan(double seconds, double redisSeconds, Samples stepMillis) {}

    @Option(names = "--every", description = "The store holds one listing in this many.")
    int every = 10;

    @Option(names = "--runs", description = "Scans of each range.")
    int runs = 3;

    @Option(names = "--seconds", description = "How long each busy page asks. 0 leaves out all that is over HTTP.")
    int seconds = 15;

    @Option(names = "--data", paramLabel = "DIR", description = "Keep the loaded year here, and reuse it that day.")
    @Nullable
    Path data;

    @Override
    public Integer call() throws Exception {
        Year year = new Year(Ids.NUMERIC, Year.REFERENCE_EVENTS_A_DAY, every, LocalDate.now(ZoneOffset.UTC));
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
                measure(year, store, redis);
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
                String.valueOf(snapshot.getFileName()),
                "--slowlog-max-len",
                "" + LOG_LENGTH);
        server.await("has loaded", redis -> !RedisGauges.read(redis).busyWithDisk());
        return server;
    }

    private void measure(Year year, TallyStore store, Jedis redis) throws IOException, InterruptedException {
        YearMonth month = YearMonth.from(year.lastDay()).minusMonths(1);
        List<TopQuestion> questions = List.of(
                new TopQuestion("Today, live", year.lastDay(), year.lastDay()),
                new TopQuestion("A sealed day", month.atDay(1), month.atDay(1)),
                new TopQuestion("A month", month.atDay(1), month.atEndOfMonth()),
                new TopQuestion("A year", year.date(0), year.lastDay()));
        // Warms up the JIT, in both tiers.
        Ranking.scan(
                store.reader(), new TopQuestion("", month.atDay(1), year.lastDay()).query(store), 1, ScanThrottle.FREE);
        System.out.print(Table.header(
                "Range, " + Table.text(year.listings()) + " listings",
                "Scan s",
                "Redis CPU s",
                "Step p99 ms",
                "Longest step ms"));
        List<Double> scanSeconds = new ArrayList<>();
        for (TopQuestion question : questions) {
            List<Ranking.Row> expected = question.expected(year);
            List<Scan> scans = new ArrayList<>();
            for (int run = 0; run < runs; run++) {
                scans.add(scan(question, expected, store, redis));
            }
            scanSeconds.add(Samples.of(scans, Scan::seconds).median());
            System.out.print(Table.row(
                    question.label(),
                    scanSeconds.get(scanSeconds.size() - 1),
                    Samples.of(scans, Scan::redisSeconds).median(),
                    Samples.of(scans, scan -> scan.stepMillis().percentile(99)).median(),
                    Samples.of(scans, scan -> scan.stepMillis().percentile(100)).percentile(100)));
        }
        if (seconds > 0) {
            try (BusyPage page = new BusyPage(store, redis)) {
                page.compareKept(year, questions, scanSeconds);
                page.keepAsking(year, Duration.ofSeconds(seconds));
            }
        }
    }

    private static Scan scan(TopQuestion question, List<Ranking.Row> expected, TallyStore store, Jedis redis) {
        redis.configSet("slowlog-log-slower-than", "200");
        redis.slowlogReset();
        double cpu = RedisGauges.read(redis).cpuSeconds();
        long began = System.nanoTime();
        Ranking ranking = Ranking.scan(store.reader(), question.query(store), TopQuestion.LIMIT, ScanThrottle.FREE);
        double took = (System.nanoTime() - began) / 1e9;
        cpu = RedisGauges.read(redis).cpuSeconds() - cpu;
        redis.configSet("slowlog-log-slower-than", "-1");
        question.check(ranking.rows(), expected);
        List<Slowlog> steps = redis.slowlogGet(LOG_LENGTH).stream()
                .filter(step -> step.getArgs().get(0).matches("(?i)eval.*|hscan"))
                .toList();
        return new Scan(took, cpu, Samples.of(steps, step -> step.getExecutionTime() / 1e3));
    }
}
