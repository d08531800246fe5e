package dev.tally.local.demo;

import dev.tally.local.ChildProcess;
import dev.tally.local.LocalKafka;
import dev.tally.local.LocalRedis;
import dev.tally.local.Ports;
import dev.tally.local.Scratch;
import java.awt.AWTError;
import java.awt.Desktop;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Runs tally.jar on local servers with sample traffic. Arguments: the jar, and optionally the seconds to run. */
public final class Demo {
    private static final int EVENTS_A_TICK = 200;
    private static final Duration TICK = Duration.ofMillis(100);
    private static final Duration REPORT_INTERVAL = Duration.ofSeconds(5);
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    /** Five standard errors. */
    private static final double VISITOR_TOLERANCE = 0.04;

    private final String jar;
    private final LocalKafka kafka;
    private final LocalRedis redis;
    private final SampleSite site;
    private final Path output = Scratch.directory("demo").resolve("output");

    private Demo(String jar, LocalKafka kafka, LocalRedis redis, SampleSite site) {
        this.jar = jar;
        this.kafka = kafka;
        this.redis = redis;
        this.site = site;
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        System.err.println("Starting Kafka and Redis...");
        boolean exact;
        try (LocalRedis redis = LocalRedis.start();
                LocalKafka kafka = LocalKafka.start();
                SampleSite site = new SampleSite(kafka.address())) {
            kafka.createTopic(SampleSite.TOPIC, 4);
            Instant end = args.length > 1 ? Instant.now().plusSeconds(Long.parseLong(args[1])) : Instant.MAX;
            exact = new Demo(args[0], kafka, redis, site).runUntil(end);
        }
        System.exit(exact ? 0 : 1);
    }

    private boolean runUntil(Instant end) throws IOException, InterruptedException {
        Path config = Files.writeString(output.resolveSibling("tally.yaml"), SampleSite.CONFIGURATION);
        String http = Ports.HOST + ":" + Ports.free();
        try (ChildProcess worker = ChildProcess.start(tally("run", "--http", http, "--config", config.toString()))) {
            System.out.printf("""
                    The dashboard is at http://%1$s/ until Ctrl-C. In another terminal, try:
                      curl 'http://%1$s/v1/counts?entity=1&last=7d'
                      java -jar %2$s query 1 2 --last 7d --by device --redis %3$s
                      java -jar %2$s top --event view --last 30d --where device=mobile --redis %3$s
                      java -jar %2$s query --all --visitors --step month --redis %3$s
                      echo '{"entity": "mine", "event": "view"}' | java -jar %2$s publish - --kafka %4$s
                    """, http, jar, redis.url(), kafka.address());
            site.sendHistory(Instant.now());
            site.sendBadRecord();
            boolean toOpen = end.equals(Instant.MAX);
            Instant nextReport = Instant.now().plus(REPORT_INTERVAL);
            while (worker.isAlive() && Instant.now().isBefore(end)) {
                site.send(EVENTS_A_TICK, Instant.now());
                Thread.sleep(TICK.toMillis());
                if (Instant.now().isAfter(nextReport)) {
                    showCounts();
                    if (toOpen) {
                        openBrowser(URI.create("http://" + http + "/#entity=1&last=90d&by=device"));
                        toOpen = false;
                    }
                    nextReport = Instant.now().plus(REPORT_INTERVAL);
                }
            }
            if (!worker.isAlive()) {
                System.err.println("The worker has stopped.");
                return false;
            }
            return checkCounts() && checkTop() && checkVisitors() && worker.terminate() == 0;
        }
    }

    private static void openBrowser(URI dashboard) {
        try {
            Desktop.getDesktop().browse(dashboard);
        } catch (IOException | UnsupportedOperationException | AWTError | LinkageError noDesktop) {
            System.out.printf("%nOpen %s in a browser.%n", dashboard);
        }
    }

    private void showCounts() {
        String today = LocalDate.now(ZoneOffset.UTC).toString();
        String table = call("query", "1", "--by", "device", "--from", today, "--to", today);
        System.out.printf("%nSent %,d records. Listing 1, today:%n%s", site.sent(), table);
    }

    private boolean checkCounts() {
        Set<String> expected = site.expectedRows();
        Instant limit = Instant.now().plus(PATIENCE);
        List<String> rows;
        boolean exact;
        do {
            rows = csvRows("export", "--by", "device");
            exact = rows.size() == expected.size() && Set.copyOf(rows).equals(expected);
        } while (!exact && Instant.now().isBefore(limit));
        showCounts();
        if (exact) {
            System.out.printf("%nAll %,d counters equal the %,d records sent.%n", rows.size(), site.sent());
        } else {
            long right = rows.stream().filter(expected::contains).count();
            System.out.printf(
                    "%nWRONG: %,d counters expected, %,d stored, %,d right.%n", expected.size(), rows.size(), right);
        }
        return exact;
    }

    private boolean checkTop() {
        System.out.printf("%nThe most viewed listings:%n%s", call("top", "--event", "view", "--limit", "3"));
        List<String> expected = site.mostViewed();
        boolean right = csvRows("top", "--event", "view", "--limit", "" + expected.size()).stream()
                .map(row -> row.replaceFirst("\\d+,entity,", ""))
                .toList()
                .equals(expected);
        System.out.println(
                right ? "The whole list equals what was sent." : "WRONG: the list differs from what was sent.");
        return right;
    }

    private boolean checkVisitors() {
        long estimate = csvRows("query", "--all", "--visitors", "--step", "total").stream()
                .mapToLong(row -> Long.parseLong(row.substring(row.lastIndexOf(',') + 1)))
                .sum();
        boolean near = Math.abs(estimate - site.callers()) <= VISITOR_TOLERANCE * site.callers();
        System.out.printf(
                "%n%sAn estimated %,d visitors asked for a phone number, and %,d did.%n",
                near ? "" : "WRONG: ", estimate, site.callers());
        return near;
    }

    private List<String> csvRows(String... command) {
        String[] asCsv =
                Stream.concat(Stream.of(command), Stream.of("--format", "csv")).toArray(String[]::new);
        return call(asCsv).lines().skip(1).toList();
    }

    private String call(String... command) {
        ChildProcess.start(tally(command).redirectOutput(output.toFile())).awaitExit(PATIENCE);
        return ChildProcess.read(output);
    }

    private ProcessBuilder tally(String... command) {
        List<String> line =
                new ArrayList<>(List.of(ChildProcess.JAVA, "-Djava.io.tmpdir=" + output.getParent(), "-jar", jar));
        line.addAll(List.of(command));
        line.addAll(List.of("--kafka", kafka.address(), "--redis", redis.url()));
        ProcessBuilder builder = new ProcessBuilder(line).redirectError(Redirect.INHERIT);
        // The user's own settings could point at real servers.
        builder.environment().keySet().removeIf(name -> name.startsWith("TALLY_"));
        return builder;
    }
}
