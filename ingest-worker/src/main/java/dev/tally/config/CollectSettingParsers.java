package dev.tally.config;

import dev.tally.collect.CollectSettings;
import dev.tally.fault.SettingException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses a collector's settings. */
final class CollectSettingParsers {
    private static final long MIN_SPOOL_BYTES = 1 << 20;
    private static final Pattern ORIGIN =
            Pattern.compile("([a-z][a-z0-9+.-]*://(?:[a-z0-9._-]+|\\[[0-9a-f:]+])(?::\\d{1,5})?)/?");

    private CollectSettingParsers() {}

    static CollectSettings read(SettingSources sources) {
        return new CollectSettings(
                sources.path(Setting.SPOOL),
                sources.one(Setting.SPOOL_SIZE, CollectSettingParsers::size),
                sources.all(Setting.ORIGIN, CollectSettingParsers::origin),
                sources.one(Setting.RATE, text -> Amounts.number(text, 1, 1_000_000)),
                sources.optional(Setting.PROXIES, text -> Amounts.number(text, 0, 10)));
    }

    private static long size(String text) {
        return Amounts.bytes(text)
                .filter(bytes -> bytes >= MIN_SPOOL_BYTES)
                .orElseThrow(
                        () -> new SettingException("must be a size with its unit, from 1MB up, such as 500MB or 2GB"));
    }

    /** As a browser writes it: in lower case, with no default port and no slash at the end. */
    private static String origin(String text) {
        Matcher origin = ORIGIN.matcher(text.toLowerCase(Locale.ROOT));
        if (text.equals("*")) {
            return text;
        }
        if (!origin.matches()) {
            throw new SettingException(
                    "must be * or a scheme and an ASCII host without a path, such as https://shop.example");
        }
        return origin.group(1).replaceFirst("^(https:.*):443$|^(http:.*):80$", "$1$2");
    }
}
