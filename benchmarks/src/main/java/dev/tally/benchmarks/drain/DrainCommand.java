package dev.tally.benchmarks.drain;

import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tally.benchmarks.harness.AppendOnlyFile;
import dev.tally.benchmarks.harness.Broker;
import dev.tally.benchmarks.harness.BrokerBenchmark;
import dev.tally.benchmarks.harness.TallyStore;
import dev.tally.benchmarks.report.Table;
import dev.tally.benchmarks.workload.BacklogTopics;
import dev.tally.benchmarks.workload.Listings.Ids;
import dev.tally.benchmarks.workload.Workload;
import dev.tally.benchmarks.year.Year;
import dev.tally.benchmarks.year.YearLoader;
import dev.tally.local.LocalRedis;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "drain", description = "Drains a backlog with Tally and its peers. Lists run in every combination.")
public final class DrainCommand extends BrokerBenchmark {
    private static final ObjectMapper JSON = new ObjectMapper();

    @Option(names = "--workloads", split = ",", description = "Of ${COMPLETION-CANDIDATES}.")
    List<Workload> workloads = List.of(Workload.AVRO, Workload.JSON);

    @Option(names = "--contenders", split = ",")
    List<Contender> contenders = List.of(Contender.values());

    @Option(names = "--events", split = ",", description = "Such as 500k or 30M.")
    List<Long> events = List.of(30_000_000L);

    @Option(names = "--partitions", split = ",")
    List<Integer> partitions = List.of(6);

    @Option(names = "--heap", split = ",", description = "Every contender's -Xmx.")
    List<String> heaps = List.of("4g");

    @Option(names = "--runs")
    int runs = 3;

    @Option(names = "--threads", description = "The parallelism of Flink and Kafka Streams.")
    int threads = Runtime.getRuntime().availableProcessors();

    @Option(names = "--year-every", description = "The store of year-store holds one listing in this many.")
    int yearEvery = 10;

    @Option(names = "--year-unsealed", description = "Its last day is still live, so the drain includes sealing that.")
    boolean yearUnsealed;

    @Option(names = "--out", paramLabel = "DIR", description = "For runs.jsonl, drain.md and drain.svg.")
    Path out = Path.of("benchmarks/target/results");

    @Option(names = "--append", description = "Add to the runs in --out, and report on them all.")
    boolean append;

    @Option(names = "--chart", split = ",", description = "The workloads in the chart.")
    List<Workload> charted = List.of(Workload.AVRO, Workload.JSON);

    @Override
    public Integer call() throws Exception {
        Path log = Files.createDirectories(out).resolve("runs.jsonl");
        if (!append || !Files.exists(log)) {
            Files.writeString(log, "");
        }
        boolean allRight = runs == 0 || runAll(log);
        try (MappingIterator<DrainResult> logged =
                JSON.readerFor(DrainResult.class).readValues(log.toFile())) {
            DrainReport report = new DrainReport(logged.readAll());
            System.out.print("\n" + report.markdown());
            Files.writeString(out.resolve("drain.md"), report.markdown());
            Files.writeString(out.resolve("drain.svg"), report.svg(charted));
        }
        return allRight ? 0 : 1;
    }

    /** Contenders take turns, so that a slow spell of the machine does not fall on one alone. */
    private boolean runAll(Path log) throws Exception {
        boolean allRight = true;
        try (Broker broker = brokerOptions.start()) {
            System.out.print(Table.header(
                    "Scenario",
                    "Contender",
                    "s",
                    "M events/s",
                    "Worker µs",
                    "Redis µs",
                    "Resident MB",
                    "Heap MB",
                    "Redis MB"));
            for (Scenario scenario : scenarios()) {
                for (int round = 0; round < runs; round++) {
                    for (Contender contender : contenders) {
                        allRight &= runOne(broker, scenario, contender, log);
                    }
                }
            }
        }
        return allRight;
    }

    private boolean runOne(Broker broker, Scenario scenario, Contender contender, Path log) throws Exception {
        if (scenario.workload().isForTallyAlone() && contender != Contender.TALLY) {
            return true;
        }
        try (LocalRedis redis = LocalRedis.start()) {
            Drain drain = new Drain(broker, jvms, redis, scenario);
            record(contender == Contender.TALLY ? tally(drain) : drain.peer(contender, threads), log);
            return true;
        } catch (IllegalStateException e) {
            System.err.println(contender.label() + " failed on " + scenario.label() + ": " + e.getMessage());
            return false;
        }
    }

    private DrainResult tally(Drain drain) throws Exception {
        String name = BacklogTopics.uniqueName("t");
        if (drain.scenario().workload() == Workload.YEAR_STORE) {
            LocalDate yesterday = drain.broker().topics().day().minusDays(1);
            Year year = new Year(Ids.NUMERIC, Year.REFERENCE_EVENTS_A_DAY, yearEvery, yesterday);
            try (TallyStore store = new TallyStore(drain.redis(), name)) {
                AppendOnlyFile.bypass(drain.redis(), () -> {
                    long counters = YearLoader.load(year, store);
                    if (!yearUnsealed) {
                        store.sealBefore(yesterday.plusDays(1));
                    }
                    return counters;
                });
            }
        }
        return drain.tally(name, () -> {});
    }

    private static void record(DrainResult run, Path log) throws IOException {
        Files.writeString(log, JSON.writeValueAsString(run) + "\n", StandardOpenOption.APPEND);
        System.out.print(Table.row(
                run.scenario().label(),
                run.contender(),
                run.usage().seconds(),
                run.millionsASecond(),
                run.workerMicros(),
                run.redisMicros(),
                run.residentMb(),
                run.heapMb(),
                run.redisMb()));
    }

    private List<Scenario> scenarios() {
        List<Scenario> all = new ArrayList<>();
        for (Workload workload : workloads) {
            for (long size : events) {
                for (int count : partitions) {
                    heaps.forEach(heap -> all.add(new Scenario(workload, size, count, heap)));
                }
            }
        }
        return all;
    }
}
