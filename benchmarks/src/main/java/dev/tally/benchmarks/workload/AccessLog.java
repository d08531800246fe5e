package dev.tally.benchmarks.workload;

import dev.tally.schemas.Event;
import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;

/** A web server's access log in JSON, where a pattern tells robots and the listing's id is part of the URL. */
public final class AccessLog {
    public static final String ROBOT = "(?i)bot|crawl|spider";
    public static final String LISTING = "/listing/([0-9]+)";

    static final String CONFIGURATION = """
            topics:
              TOPIC:
                if: "record.status < 400 && !record.agent.matches('%s')"
                kind: listing
                entity: {expr: "regex.extract(record.url, '%s')"}
                event: {const: view}
            """.formatted(ROBOT, LISTING);

    /** With the platforms, this makes 2,000 agents of browsers. */
    private static final int BUILDS = 500;

    private static final List<String> PLATFORMS = List.of(
            "Windows NT 10.0; Win64; x64",
            "Macintosh; Intel Mac OS X 10_15_7",
            "Linux; Android 14; K",
            "X11; Linux x86_64");
    private static final List<String> ROBOTS = List.of("ExampleBot/2.1", "SiteCrawler/1.0", "WebSpider/2.0");

    private AccessLog() {}

    static byte[] line(Event event, long time, boolean robot, SplittableRandom random) {
        String agent = robot
                ? "Mozilla/5.0 (compatible; " + ROBOTS.get(random.nextInt(ROBOTS.size())) + ")"
                : "Mozilla/5.0 (" + PLATFORMS.get(random.nextInt(PLATFORMS.size()))
                        + ") AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0." + random.nextInt(BUILDS)
                        + ".0 Safari/537.36";
        return JsonText.object(json -> {
            json.writeStringField("time", Instant.ofEpochMilli(time).toString());
            json.writeStringField("remote_addr", "198.51.100." + random.nextInt(256));
            json.writeStringField("method", "GET");
            json.writeStringField(
                    "url",
                    "/listing/" + event.entities().get(0) + "/sunny-flat?utm_source="
                            + event.props().get("source"));
            json.writeNumberField("status", 200);
            json.writeNumberField("bytes", random.nextInt(90_000));
            json.writeStringField("referer", "https://www.example.com/search?page=" + random.nextInt(40));
            json.writeStringField("agent", agent);
        });
    }
}
