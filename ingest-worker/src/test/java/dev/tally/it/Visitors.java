package dev.tally.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.local.LocalRedis;
import dev.tally.schemas.Event;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Response;

/** Visitors in plain sets, and what Redis itself makes of their ids, without any of the worker's code. */
public final class Visitors {
    /** The entity is empty for the whole site. */
    public record Subject(String kind, String entity, String event, String period) {}

    /** Whether the sketches in ARGV, after their number, have together the registers of the ids that follow. */
    private static final String SAME = """
            local parts = tonumber(ARGV[1])
            for i = parts + 2, #ARGV do
              redis.call('PFADD', KEYS[3], ARGV[i])
            end
            local same = parts == 1 and redis.call('GETRANGE', KEYS[3], 16, -1) == string.sub(ARGV[2], 17)
            if not same then
              -- Only dense sketches spell the same registers in just one way.
              for i = 1, 2 do
                redis.call('SET', KEYS[i], 'HYLL' .. string.rep('\\0', 12300))
              end
              redis.call('PFMERGE', KEYS[2], KEYS[3])
              for i = 2, parts + 1 do
                redis.call('SET', KEYS[3], ARGV[i])
                redis.call('PFMERGE', KEYS[1], KEYS[3])
              end
              same = redis.call('GETRANGE', KEYS[1], 16, -1) == redis.call('GETRANGE', KEYS[2], 16, -1)
            end
            redis.call('DEL', unpack(KEYS))
            return same and 1 or 0
            """;

    private final Map<Subject, Set<String>> sets = new ConcurrentHashMap<>();
    private final Random random = new Random(1);

    public void add(String kind, String entity, String event, LocalDate day, boolean byDay, String visitor) {
        Object period = byDay ? day : YearMonth.from(day);
        Stream.of(new Subject(kind, entity, event, period.toString()), new Subject(kind, "", event, day.toString()))
                .forEach(subject -> sets.computeIfAbsent(subject, unused -> ConcurrentHashMap.newKeySet())
                        .add(visitor));
    }

    /** As the default mapping with {@code uniques: true} takes an event that has a time. */
    public void add(Event event, ZoneId zone, boolean byDay) {
        if (event.visitor() != null && event.count() > 0) {
            LocalDate day = LocalDate.ofInstant(event.time(), zone);
            event.entities().forEach(entity -> add("entity", entity, event.event(), day, byDay, event.visitor()));
        }
    }

    /** Gives a site's topic these rules, through a file in the directory. */
    public static void configure(Site site, Path directory, String rules) {
        try {
            String text = "topics: {" + site.topic() + ": " + rules + "}";
            site.set(
                    "--config",
                    Files.writeString(directory.resolve("tally.yaml"), text).toString());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sends so many of the site's events, each by one of as many visitors, and expects them by month. */
    public void send(Site site, int count) {
        List<Event> events = site.traffic().next(count).stream()
                .map(event -> event.withVisitor("visitor-" + random.nextInt(count)))
                .toList();
        site.send(events);
        events.forEach(event -> add(event, ZoneOffset.UTC, false));
    }

    public Map<Subject, Set<String>> asMap() {
        return sets;
    }

    /** Redis's estimate for the visitors of all the chosen subjects together. */
    public long estimate(Predicate<Subject> chosen) {
        String key = "reference-" + UUID.randomUUID();
        try (Jedis redis = Shared.redis().connect()) {
            sets.forEach((subject, ids) -> {
                if (chosen.test(subject)) {
                    redis.pfadd(key, ids.toArray(String[]::new));
                }
            });
            long estimate = redis.pfcount(key);
            redis.del(key);
            return estimate;
        }
    }

    /** Compares every register of every sketch on these servers, both ways.  */
    public void assertHeldBy(List<LocalRedis> servers, String store) {
        Map<Subject, List<byte[]>> held = new HashMap<>();
        servers.forEach(server -> read(server, store, held));
        assertThat(held.keySet()).isEqualTo(sets.keySet());

        String run = "reference-" + UUID.randomUUID();
        List<byte[]> scratch = Stream.of("a", "b", "c")
                .map(each -> (run + each).getBytes(UTF_8))
                .toList();
        Map<Subject, Response<Object>> same = new HashMap<>();
        try (Jedis redis = Shared.redis().connect();
                Pipeline pipeline = redis.pipelined()) {
            held.forEach((subject, parts) -> {
                assertThat(subject.entity().isEmpty() || parts.size() == 1)
                        .as("one sketch for %s", subject)
                        .isTrue();
                List<byte[]> arguments =
                        new ArrayList<>(List.of(String.valueOf(parts.size()).getBytes(UTF_8)));
                arguments.addAll(parts);
                sets.get(subject).forEach(id -> arguments.add(id.getBytes(UTF_8)));
                same.put(subject, pipeline.eval(SAME.getBytes(UTF_8), scratch, arguments));
            });
        }
        assertThat(same.keySet().stream()
                        .filter(subject -> !same.get(subject).get().equals(1L))
                        .limit(10))
                .as("sketches that differ")
                .isEmpty();
    }

    private static void read(LocalRedis server, String store, Map<Subject, List<byte[]>> held) {
        try (Jedis redis = server.connect()) {
            assertThat(redis.keys(store + ":*}:uv*")).as("keys of format 2").isEmpty();
            for (String meta : redis.keys(store + ":*}:meta")) {
                StoredSketches.read(redis, meta)
                        .forEach((subject, ranks) -> held.computeIfAbsent(subject, unused -> new ArrayList<>())
                                .add(StoredSketches.asRedisString(ranks)));
            }
        }
    }
}
