package dev.tally.it.redis;

import dev.tally.local.LocalRedis;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The rights that docs/guide/security.md gives, read from that page. */
final class Rights {
    static final String PASSWORD = "correct-horse";

    /** A row of the Kafka table, for the default topic and store. */
    record Acl(String resource, String name, String operation) {}

    private Rights() {}

    /** The commands that the Redis user {@code worker} or {@code reader} cannot do without, each with its plus. */
    static List<String> commands(String user) {
        return rules(user)
                .filter(rule -> rule.startsWith("+") && !rule.matches("\\+(multi|exec)"))
                .toList();
    }

    static void grant(LocalRedis server, String user, String store, String... more) {
        String[] rules = Stream.of(
                        Stream.of("reset"),
                        rules(user)
                                .map(rule -> rule.replace("PASSWORD", PASSWORD).replace("tally", store)),
                        Stream.of(more))
                .flatMap(each -> each)
                .toArray(String[]::new);
        RedisFixture.on(server, redis -> redis.aclSetUser(user, rules));
    }

    /** The part of a URL before the host. */
    static String login(String user) {
        return user + ":" + PASSWORD + "@";
    }

    static List<Acl> kafka() {
        return find("(?m)^\\| (Topic|Group) \\| `(\\S+)` \\| (\\w+) \\|")
                .map(row -> new Acl(row.group(1), row.group(2), row.group(3)))
                .toList();
    }

    private static Stream<String> rules(String user) {
        String rules = find("ACL SETUSER tally-" + user + " (.*)")
                .findFirst()
                .orElseThrow()
                .group(1);
        return Stream.of(rules.split(" "));
    }

    private static Stream<MatchResult> find(String pattern) {
        try {
            return Pattern.compile(pattern)
                    .matcher(Files.readString(Path.of("../docs/guide/security.md")))
                    .results();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
