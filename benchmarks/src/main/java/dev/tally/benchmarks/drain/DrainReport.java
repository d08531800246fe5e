package dev.tally.benchmarks.drain;

import dev.tally.benchmarks.report.BarChart;
import dev.tally.benchmarks.report.BarChart.Bar;
import dev.tally.benchmarks.report.BarChart.Group;
import dev.tally.benchmarks.report.Samples;
import dev.tally.benchmarks.report.Table;
import dev.tally.benchmarks.workload.Workload;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** Medians of the runs, and Tally's as ratios to the others'. */
final class DrainReport {
    /** One contender's runs in one scenario. */
    private record Entry(Contender contender, List<DrainResult> runs) {
        double median(ToDoubleFunction<DrainResult> figure) {
            return Samples.of(runs, figure).median();
        }

        double speed() {
            return median(DrainResult::millionsASecond);
        }
    }

    /** Fastest first. */
    private final Map<Scenario, List<Entry>> scenarios = new LinkedHashMap<>();

    DrainReport(List<DrainResult> runs) {
        runs.stream()
                .collect(Collectors.groupingBy(
                        DrainResult::scenario, LinkedHashMap::new, Collectors.groupingBy(DrainResult::contender)))
                .forEach((scenario, byContender) -> scenarios.put(
                        scenario,
                        byContender.entrySet().stream()
                                .map(entry -> new Entry(entry.getKey(), entry.getValue()))
                                .sorted(Comparator.comparingDouble(Entry::speed).reversed())
                                .toList()));
    }

    String markdown() {
        StringBuilder text = new StringBuilder("Medians. A ratio is Tally's figure divided by the other's.\n\n");
        text.append(Table.header(
                "Scenario",
                "Tally, M events/s",
                "Fastest peer",
                "Speed ratio",
                "Worker CPU ratio",
                "Redis CPU ratio",
                "Memory ratio",
                "Speed ratio to poll()"));
        scenarios.forEach((scenario, entries) -> text.append(summary(scenario, entries)));
        scenarios.forEach((scenario, entries) -> {
            text.append("\n### ").append(scenario.label()).append("\n\n");
            text.append(Table.header(
                    "Contender",
                    "Events read",
                    "Runs",
                    "M events/s",
                    "Range",
                    "Speed ratio",
                    "Worker µs an event",
                    "Redis µs an event",
                    "Peak resident MB",
                    "Peak heap after GC, MB",
                    "Redis MB at the end"));
            entries.forEach(entry -> text.append(detail(entry, entries)));
        });
        return text.toString();
    }

    /** Shows each workload's first scenario. */
    String svg(List<Workload> workloads) {
        List<Group> groups = new ArrayList<>();
        for (Workload workload : workloads) {
            scenarios.entrySet().stream()
                    .filter(scenario -> scenario.getKey().workload() == workload)
                    .limit(1)
                    .forEach(scenario -> groups.add(new Group(
                            scenario.getKey().label(),
                            scenario.getValue().stream().map(DrainReport::bar).toList())));
        }
        return BarChart.svg("Draining a backlog, in millions of events a second", groups);
    }

    private static Bar bar(Entry entry) {
        Contender contender = entry.contender();
        String colour = contender == Contender.TALLY ? "#0969da" : contender.isPeer() ? "#8c959f" : "#d8dee4";
        return new Bar(contender.label(), entry.speed(), colour);
    }

    private static String summary(Scenario scenario, List<Entry> entries) {
        Optional<Entry> peer = first(entries, Contender::isPeer);
        return Table.row(
                scenario.label(),
                median(first(entries, Contender.TALLY::equals), DrainResult::millionsASecond),
                peer.map(entry -> entry.contender().label()).orElse(""),
                ratio(entries, peer, DrainResult::millionsASecond),
                ratio(entries, peer, DrainResult::workerMicros),
                ratio(entries, peer, DrainResult::redisMicros),
                ratio(entries, peer, DrainResult::residentMb),
                ratio(entries, first(entries, Contender.POLL::equals), DrainResult::millionsASecond));
    }

    private static String detail(Entry entry, List<Entry> entries) {
        Samples speeds = Samples.of(entry.runs(), DrainResult::millionsASecond);
        return Table.row(
                entry.contender().label(),
                entry.runs().get(0).events(),
                speeds.size(),
                speeds.median(),
                Table.text(speeds.percentile(0)) + " to " + Table.text(speeds.percentile(100)),
                ratio(entries, Optional.of(entry), DrainResult::millionsASecond),
                entry.median(DrainResult::workerMicros),
                entry.median(DrainResult::redisMicros),
                entry.median(DrainResult::residentMb),
                entry.median(DrainResult::heapMb),
                entry.median(DrainResult::redisMb));
    }

    private static double ratio(List<Entry> entries, Optional<Entry> other, ToDoubleFunction<DrainResult> figure) {
        return median(first(entries, Contender.TALLY::equals), figure) / median(other, figure);
    }

    private static double median(Optional<Entry> entry, ToDoubleFunction<DrainResult> figure) {
        return entry.map(present -> present.median(figure)).orElse(Double.NaN);
    }

    private static Optional<Entry> first(List<Entry> entries, Predicate<Contender> wanted) {
        return entries.stream().filter(entry -> wanted.test(entry.contender())).findFirst();
    }
}
