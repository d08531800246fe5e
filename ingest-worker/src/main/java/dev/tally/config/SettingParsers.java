package dev.tally.config;

import dev.tally.fault.SettingException;
import dev.tally.fault.Suggestion;
import dev.tally.http.server.HttpSettings;
import dev.tally.http.token.TokenKeys;
import dev.tally.ingest.resume.StartPosition;
import dev.tally.redis.RedisUrl;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses the text of single settings. An error never repeats the text, which may be a misplaced password. */
final class SettingParsers {
    private static final Pattern ADDRESS = Pattern.compile("(?:\\[([0-9a-fA-F:.]+)]|([\\w.-]+)):(\\d{1,5})");
    private static final Pattern MONTHS = Pattern.compile("(?i)(\\d{1,4}) ?(?:months?|mo)?");
    private static final Duration MAX_RECENT = Duration.ofDays(7);
    private static final int MAX_PORT = 65_535;
    private static final int MAX_SHARDS = 16_384;
    private static final long MAX_INTERVAL_MILLIS = 60_000;
    private static final long MAX_DRAIN_MILLIS = 15_000;

    private SettingParsers() {}

    static String broker(String text) {
        // Providers hand out addresses such as SASL_SSL://host:9092, which Kafka's clients take too.
        String address = text.replaceFirst("^\\w+://", "");
        Matcher parts = ADDRESS.matcher(address);
        require(parts.matches() && within(parts.group(3), 1, MAX_PORT), "be HOST:PORT, such as localhost:9092");
        return address;
    }

    static String topic(String text) {
        require(
                text.matches("(?!\\.{1,2}$)[\\w.-]{1,249}"),
                "be a topic's name: up to 249 letters, digits, dots, dashes and underscores");
        return text;
    }

    static String name(String text) {
        require(text.matches("[\\w.-]{1,100}"), "be up to 100 letters, digits, dots, dashes and underscores");
        return text;
    }

    static RedisUrl redisUrl(String text) {
        try {
            return RedisUrl.parse(text);
        } catch (SettingException e) {
            throw new SettingException(String.valueOf(e.getMessage()).replaceFirst("^--redis:? ", ""));
        }
    }

    static ZoneId zone(String text) {
        try {
            return ZoneId.of(text);
        } catch (DateTimeException e) {
            throw new SettingException("must be a time zone, such as UTC or Europe/Berlin"
                    + Suggestion.clause(text, ZoneId.getAvailableZoneIds()));
        }
    }

    static <E extends Enum<E>> E choice(Class<E> type, String text) {
        List<String> names = Arrays.stream(type.getEnumConstants())
                .map(constant -> constant.name().toLowerCase(Locale.ROOT))
                .toList();
        int index = names.indexOf(text.toLowerCase(Locale.ROOT));
        require(index >= 0, "be one of " + String.join(", ", names));
        return type.getEnumConstants()[index];
    }

    static int shards(String text) {
        return Amounts.number(text, 1, MAX_SHARDS);
    }

    static int months(String text) {
        Matcher months = MONTHS.matcher(text);
        require(months.matches() && within(months.group(1), 1, 9_999), "be 1 or more months, such as 13 or 13 months");
        return Integer.parseInt(months.group(1));
    }

    /** Zero for off. */
    static Duration recent(String text) {
        if (text.matches("(?i)off|false|0")) {
            return Duration.ZERO;
        }
        Duration kept = Amounts.time(text).orElse(Duration.ZERO);
        require(
                kept.toMinutes() >= 1 && kept.compareTo(MAX_RECENT) <= 0,
                "be off, or a time from 1min to 7d, such as 48h");
        return Duration.ofMinutes(kept.toMinutes());
    }

    static StartPosition start(String text) {
        try {
            return switch (text.toLowerCase(Locale.ROOT)) {
                case "earliest" -> new StartPosition.Earliest();
                case "latest" -> new StartPosition.Latest();
                default -> new StartPosition.OnDate(LocalDate.parse(text));
            };
        } catch (DateTimeException e) {
            throw new SettingException("must be earliest, latest or a date such as 2027-01-31");
        }
    }

    static Duration interval(String text) {
        long millis = millis(text);
        require(millis >= 1 && millis <= MAX_INTERVAL_MILLIS, "lie between 1ms and 60s");
        return Duration.ofMillis(millis);
    }

    static Duration drain(String text) {
        long millis = text.equals("0") ? 0 : millis(text);
        require(millis <= MAX_DRAIN_MILLIS, "be at most 15s, to leave time for the rest of a stop");
        return Duration.ofMillis(millis);
    }

    private static long millis(String text) {
        return Amounts.time(text)
                .orElseThrow(() -> new SettingException("must be a time with its unit, such as 100ms or 5s"))
                .toMillis();
    }

    static URI registry(String text) {
        return httpUrl(text, "https://[user:password@]host:8081");
    }

    static URI jwks(String text) {
        return httpUrl(text, "https://login.example/jwks.json");
    }

    private static URI httpUrl(String text, String example) {
        String form = "be a URL such as " + example;
        try {
            URI url = new URI(text);
            require(text.matches("https?://.+") && url.getRawAuthority() != null, form);
            return url;
        } catch (URISyntaxException e) {
            throw new SettingException("must " + form + ", with special characters percent-encoded");
        }
    }

    static String token(String text) {
        require(text.matches("[!-~]{1,1024}"), "be printable ASCII without spaces");
        return text;
    }

    static String signingKey(String text) {
        require(
                text.getBytes(StandardCharsets.UTF_8).length >= TokenKeys.MIN_SECRET_BYTES,
                "have at least " + TokenKeys.MIN_SECRET_BYTES
                        + " characters, and no comma, which separates keys: `openssl rand -hex 32` makes one");
        return text;
    }

    static Optional<HttpSettings> http(String text, @Nullable String token, Duration drain) {
        // Tools that write YAML 1.1 turn off into false.
        if (text.equalsIgnoreCase("off") || text.equals("false")) {
            return Optional.empty();
        }
        Matcher parts = ADDRESS.matcher(text);
        require(parts.matches() && within(parts.group(3), 0, MAX_PORT), "be HOST:PORT, such as 127.0.0.1:8080, or off");
        String host = Objects.requireNonNullElse(parts.group(1), parts.group(2));
        return Optional.of(new HttpSettings(host, Integer.parseInt(parts.group(3)), token, drain));
    }

    private static boolean within(String digits, int min, int max) {
        int number = Integer.parseInt(digits);
        return number >= min && number <= max;
    }

    private static void require(boolean condition, String rule) {
        if (!condition) {
            throw new SettingException("must " + rule);
        }
    }
}
