package dev.tally.collect;

import dev.tally.fault.UnavailableException;
import dev.tally.http.Bodies;
import dev.tally.http.Guard;
import dev.tally.http.HttpSettings;
import dev.tally.http.Refusal;
import dev.tally.http.Reply;
import dev.tally.publish.Relay.Event;
import java.io.IOException;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;

/** Decides who may send how much, and answers success only for events that are on disk. */
final class EventsEndpoint {
    static final int MOST_BYTES = 512 * 1024;

    private final CollectSettings settings;
    private final HttpSettings http;
    private final Spool spool;
    private final InstantSource clock;
    private final RateLimit rate;
    private final Pool<Intake> intakes;
    private final Map<Integer, LongAdder> answers = new ConcurrentHashMap<>();

    EventsEndpoint(
            CollectSettings settings, HttpSettings http, Spool spool, Supplier<Intake> intakes, InstantSource clock) {
        this.settings = settings;
        this.http = http;
        this.spool = spool;
        this.clock = clock;
        this.intakes = new Pool<>(intakes);
        rate = new RateLimit(settings.rate());
    }

    Reply post(Request request) {
        Reply reply;
        try {
            int taken = take(request);
            reply = Reply.json(HttpStatus.ACCEPTED_202, json -> json.writeNumberField("accepted", taken));
        } catch (Refusal e) {
            reply = e.reply();
        } catch (UnavailableException e) {
            reply = Reply.error(HttpStatus.SERVICE_UNAVAILABLE_503, e.getMessage() + "; none was taken", null);
        }
        answers.computeIfAbsent(reply.status(), unused -> new LongAdder()).increment();
        return readableByPage(request, reply);
    }

    Reply preflight(Request request) {
        if (!isFromAllowedPage(request)) {
            throw foreignOrigin();
        }
        return readableByPage(request, Reply.json(HttpStatus.OK_200, json -> {}))
                .with("Access-Control-Allow-Methods", "POST")
                .with("Access-Control-Allow-Headers", "Content-Type")
                .with("Access-Control-Max-Age", "86400");
    }

    private int take(Request request) {
        long arrived = clock.millis();
        boolean trusted = !request.getHeaders().contains(HttpHeader.ORIGIN)
                || (http.token() != null && request.getHeaders().contains(HttpHeader.AUTHORIZATION));
        List<Event> events = trusted ? fromServer(request, arrived) : fromPage(request, arrived);
        if (!events.isEmpty()) {
            spool.add(events);
        }
        return events.size();
    }

    private List<Event> fromServer(Request request, long arrived) {
        Guard.check(request, http);
        byte[] body = body(request, MOST_BYTES);
        return intakes.use(intake -> intake.read(body, arrived, true));
    }

    private List<Event> fromPage(Request request, long arrived) {
        if (!isFromAllowedPage(request)) {
            throw foreignOrigin();
        }
        String sender = ClientAddress.of(
                Request.getRemoteAddr(request),
                request.getHeaders().getCSV(HttpHeader.X_FORWARDED_FOR, false),
                settings.proxies());
        if (!rate.admits(sender, System.nanoTime())) {
            throw new Refusal(HttpStatus.TOO_MANY_REQUESTS_429, "over " + settings.rate() + " events a second");
        }
        rate.charge(sender, 1, System.nanoTime());
        byte[] body = body(request, Bodies.PUBLIC_BYTES);
        List<Event> events = intakes.use(intake -> intake.read(body, arrived, false));
        rate.charge(sender, Math.max(0, events.size() - 1), System.nanoTime());
        return events;
    }

    private static byte[] body(Request request, int mostBytes) {
        String encoding = request.getHeaders().get(HttpHeader.CONTENT_ENCODING);
        if (encoding != null && !encoding.equalsIgnoreCase("identity")) {
            throw new Refusal(HttpStatus.UNSUPPORTED_MEDIA_TYPE_415, "send the body uncompressed");
        }
        try {
            byte[] body = Bodies.read(request, mostBytes);
            if (body.length == 0) {
                throw new Refusal(HttpStatus.BAD_REQUEST_400, "the body is empty");
            }
            return body;
        } catch (IOException e) {
            throw new Refusal(HttpStatus.BAD_REQUEST_400, "the body could not be read");
        }
    }

    private boolean isFromAllowedPage(Request request) {
        String origin = request.getHeaders().get(HttpHeader.ORIGIN);
        return origin != null
                && (settings.origins().contains(origin) || settings.origins().contains("*"));
    }

    private static Refusal foreignOrigin() {
        return new Refusal(HttpStatus.FORBIDDEN_403, "this origin is not among the collector's --origin");
    }

    /** sendBeacon always asks with credentials, for which a browser takes no wildcard. No cookie is ever read. */
    private Reply readableByPage(Request request, Reply reply) {
        return isFromAllowedPage(request)
                ? reply.with("Access-Control-Allow-Origin", request.getHeaders().get(HttpHeader.ORIGIN))
                        .with("Access-Control-Allow-Credentials", "true")
                        .with("Vary", "Origin")
                : reply;
    }

    /** How many requests have had each status. */
    Map<Integer, LongAdder> answers() {
        return answers;
    }
}
