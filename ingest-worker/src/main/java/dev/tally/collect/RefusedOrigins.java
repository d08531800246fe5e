package dev.tally.collect;

import dev.tally.http.server.HttpStatusException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.Set;
import org.eclipse.jetty.http.HttpStatus;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs refused origins, since a page seldom reads its answer. Anyone can send any origin, so the log is bounded. */
final class RefusedOrigins {
    private static final Logger LOG = LoggerFactory.getLogger(RefusedOrigins.class);
    private static final Duration WINDOW = Duration.ofMinutes(10);
    private static final int MAX_PER_WINDOW = 20;
    private static final int MAX_LENGTH = 100;

    private final InstantSource clock;
    private final Set<String> logged = new HashSet<>();
    private Instant windowEnd = Instant.MIN;

    RefusedOrigins(InstantSource clock) {
        this.clock = clock;
    }

    /** Returns the answer, to be thrown. */
    HttpStatusException refuse(@Nullable String origin) {
        String reason = "null".equals(origin)
                ? "the browser hides this page's origin: send with fetch, not sendBeacon, from a page that is"
                        + " neither a file nor sandboxed"
                : "this origin is not among the collector's --origin";
        if (origin != null) {
            String shortened = origin.substring(0, Math.min(origin.length(), MAX_LENGTH));
            if (isNews(shortened)) {
                LOG.warn("Refused events with Origin {}: {}", shortened.replaceAll("[^!-~]", "?"), reason);
            }
        }
        return new HttpStatusException(HttpStatus.FORBIDDEN_403, reason);
    }

    private synchronized boolean isNews(String origin) {
        Instant now = clock.instant();
        if (now.isAfter(windowEnd)) {
            logged.clear();
            windowEnd = now.plus(WINDOW);
        }
        return logged.size() < MAX_PER_WINDOW && logged.add(origin);
    }
}
