package dev.tally.collect;

import dev.tally.event.Increments;
import dev.tally.http.server.HttpStatusException;
import java.time.Duration;
import org.eclipse.jetty.http.HttpStatus;

/** Checks the events of one request from a page, and sums what they add. Anyone can pose as a page. */
final class PageLimits implements BodyValidator.EventCheck {
    /** What a browser allows a beacon. */
    static final int MAX_BODY_BYTES = 64 * 1024;
    /** Over all of an event's counters, as a list may name one entity many times. */
    static final int MAX_ADDED_BY_EVENT = 1_000;
    /** Each old month that an event touches is one more for the workers to seal. */
    static final Duration MAX_AGE = Duration.ofDays(7);

    private final long earliestMillis;
    private final long maxAdded;
    private long added;

    /** A request may add as much as the rate's burst, and always as much as one event may. */
    PageLimits(long nowMillis, long burst) {
        earliestMillis = nowMillis - MAX_AGE.toMillis();
        maxAdded = Math.max(burst, MAX_ADDED_BY_EVENT);
    }

    @Override
    public void check(Increments increments, int number) {
        long byEvent = 0;
        for (int i = 0; i < increments.size(); i++) {
            long count = increments.count(i);
            if (count < 0 || count > MAX_ADDED_BY_EVENT) {
                throw BodyValidator.badRequest(
                        number, "without the token, a count must lie between 0 and " + MAX_ADDED_BY_EVENT);
            }
            if (increments.timeMillis(i) < earliestMillis) {
                throw BodyValidator.badRequest(
                        number, "without the token, a time may lie at most " + MAX_AGE.toDays() + " days back");
            }
            // A count of 0 is work for the workers too.
            byEvent += Math.max(1, count);
        }
        if (byEvent > MAX_ADDED_BY_EVENT) {
            throw BodyValidator.badRequest(
                    number,
                    "without the token, an event may add " + MAX_ADDED_BY_EVENT
                            + " over all its counters, and this one adds " + byEvent);
        }
        added += Math.max(1, byEvent);
        if (added > maxAdded) {
            throw new HttpStatusException(
                    HttpStatus.PAYLOAD_TOO_LARGE_413,
                    "without the token, a request may add " + maxAdded + " over all its events; none was taken");
        }
    }

    long added() {
        return added;
    }
}
