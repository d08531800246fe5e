package dev.tally.it;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;

/** Seeded events in the shapes that sites export them in. A test takes its expected counts from these lists. */
public final class SampleFiles {
    public record Action(int article, String type, long millis) {}

    public record Visit(int session, List<Action> actions) {}

    /** An action as Tally's own event, with a number for its entity and its time. */
    public record ShopEvent(int entity, String event, long time, String visitor) {}

    public record Edit(String time, String channel, String page, String user, boolean isRobot, int delta) {}

    public static final String EDITS_DAY = "2015-09-12";

    private static final int EDITS = 30_000;
    private static final List<String> ACTIONS = List.of("click", "click", "click", "click", "cart", "order");
    private static final List<String> TITLES = List.of(
            "Harbour %d",
            "Route %d (north, then east)",
            "The \"%d\" affair",
            "List: a/b\\c & 100% of %d?",
            "Überfahrt %d",
            "Sông Đà %d",
            "Улица %d",
            "第%d駅",
            "شارع %d",
            "%d");

    private SampleFiles() {}

    public static List<Visit> visits() {
        Random random = new Random(1);
        long start = Instant.parse("2022-08-01T00:00:00Z").toEpochMilli();
        return IntStream.range(0, 20)
                .mapToObj(session -> new Visit(
                        session,
                        Stream.generate(() -> new Action(
                                        1_000_000 + skewed(random, 2_000),
                                        ACTIONS.get(random.nextInt(ACTIONS.size())),
                                        start
                                                + random.nextLong(
                                                        Duration.ofDays(28).toMillis())))
                                .limit(1 + random.nextInt(80))
                                .toList()))
                .toList();
    }

    public static List<ShopEvent> shopEvents() {
        return visits().stream()
                .flatMap(visit -> visit.actions().stream()
                        .map(action ->
                                new ShopEvent(action.article(), action.type(), action.millis(), "" + visit.session())))
                .toList();
    }

    /** One day of a wiki: a long tail of pages, titles in many scripts, and sizes that change both ways or not at all. */
    public static List<Edit> edits() {
        Random random = new Random(2);
        Instant midnight = Instant.parse(EDITS_DAY + "T00:00:00Z");
        return IntStream.range(0, EDITS)
                .mapToObj(index -> {
                    int page = skewed(random, 400_000);
                    int user = skewed(random, 12_000);
                    return new Edit(
                            midnight.plus(Duration.ofDays(1).multipliedBy(index).dividedBy(EDITS + 1))
                                    .toString(),
                            "#wiki." + page % 50,
                            TITLES.get(page % TITLES.size()).replace("%d", "" + page),
                            "user" + user,
                            user % 3 == 0,
                            random.nextInt(-40, 100));
                })
                .toList();
    }

    /** Compressed if the name ends in .gz. */
    public static Path writeJsonLines(Path file, List<?> rows) {
        try (OutputStream plain = Files.newOutputStream(file);
                OutputStream out = file.toString().endsWith(".gz") ? new GZIPOutputStream(plain) : plain) {
            ObjectMapper json = new ObjectMapper();
            for (Object row : rows) {
                out.write(json.writeValueAsBytes(row));
                out.write('\n');
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return file;
    }

    /** Low numbers come up most. */
    private static int skewed(Random random, int bound) {
        return (int) (bound * Math.pow(random.nextDouble(), 2));
    }
}
