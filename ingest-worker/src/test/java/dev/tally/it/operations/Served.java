package dev.tally.it.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.http.Client;
import dev.tally.it.Site;
import dev.tally.it.Tally;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A command that serves HTTP on a free port. */
public record Served(Tally tally, Client http) {
    public static Served start(Site site, String... command) {
        return by(site.set("--http", "127.0.0.1:0").set("--drain", "0").start(command));
    }

    static Served by(Tally tally) {
        tally.awaitLog("Serving http");
        Matcher port = Pattern.compile("Serving http://\\S+:(\\d+)").matcher(tally.log());
        assertThat(port.find()).isTrue();
        return new Served(tally, new Client(Integer.parseInt(port.group(1))));
    }

    String url() {
        return "http://127.0.0.1:" + http.port() + "/";
    }

    /** The values of a metric's series that have these labels, each written as {@code name=value}. */
    List<Double> values(String metric, String... labels) {
        return http.get("/metrics")
                .body()
                .lines()
                .filter(line -> line.startsWith(metric + "{"))
                .filter(line -> Stream.of(labels).allMatch(label -> line.contains(label.replace("=", "=\"") + '"')))
                .map(line -> Double.valueOf(line.substring(line.lastIndexOf(' ') + 1)))
                .toList();
    }

    double sum(String metric, String... labels) {
        List<Double> values = values(metric, labels);
        assertThat(values).as(metric).isNotEmpty();
        return values.stream().mapToDouble(Double::doubleValue).sum();
    }
}
