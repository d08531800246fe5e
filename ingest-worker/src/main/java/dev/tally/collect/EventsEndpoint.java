package dev.tally.collect;

import dev.tally.fault.UnavailableException;
import dev.tally.http.server.AccessControl;
import dev.tally.http.server.HttpSettings;
import dev.tally.http.server.HttpStatusException;
import dev.tally.http.server.Reply;
import dev.tally.http.server.RequestBody;
import dev.tally.http.server.Routes;
import dev.tally.publish.producer.CollectedEventSender.Event;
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
final class EventsEndpoint implements Routes.Endpoint {
    static final int MAX_BODY_BYTES = 512 * 1024;

    /** Decoding never blocks, and a validator keeps the buffers of its largest event, which can be 8 MB. */
    private static final int MAX_VALIDATORS = Math.min(4, Runtime.getRuntime().availableProcessors());

    private final CollectSettings settings;
    private final HttpSettings http;
    private final Spool spool;
    private final InstantSource clock;
    private final RateLimit rateLimit;
    private final ObjectPool<BodyValidator> validators;
    private final RefusedOrigins refusedOrigins;
    private final Map<Integer, LongAdder> requestsByStatus = new ConcurrentHashMap<>();

    EventsEndpoint(
            CollectSettings settings,
            HttpSettings http,
            Spool spool,
            Supplier<BodyValidator> validators,
            InstantSource clock) {
        this.settings = settings;
        this.http = http;
        this.spool = spool;
        this.clock = clock;
        this.validators = new ObjectPool<>(MAX_VALIDATORS, validators);
        rateLimit = new RateLimit(settings.rate());
        refusedOrigins = new RefusedOrigins(clock);
    }

    @Override
    public int admit(Request request) {
        boolean fromServer = isFromServer(request);
        if (fromServer) {
            AccessControl.check(request, http);
        } else if (isFromAllowedPage(request)) {
            // Before the body, so that a refusal costs no decoding and a bad request is not free.
            charge(request, 1);
        } else {
            throw refusedOrigins.refuse(request.getHeaders().get(HttpHeader.ORIGIN));
        }
        String encoding = request.getHeaders().get(HttpHeader.CONTENT_ENCODING);
        if (encoding != null && !encoding.equalsIgnoreCase("identity")) {
            throw new HttpStatusException(HttpStatus.UNSUPPORTED_MEDIA_TYPE_415, "send the body uncompressed");
        }
        return fromServer ? MAX_BODY_BYTES : PageLimits.MAX_BODY_BYTES;
    }

    @Override
    public Reply answer(Request request) {
        List<Event> events = read(request);
        if (!events.isEmpty()) {
            try {
                spool.add(events);
            } catch (UnavailableException e) {
                throw new HttpStatusException(HttpStatus.SERVICE_UNAVAILABLE_503, e.getMessage() + "; none was taken");
            }
        }
        return Reply.json(HttpStatus.ACCEPTED_202, json -> json.writeNumberField("accepted", events.size()));
    }

    @Override
    public Reply beforeSend(Request request, Reply reply) {
        requestsByStatus
                .computeIfAbsent(reply.status(), unused -> new LongAdder())
                .increment();
        return withCorsHeaders(request, reply);
    }

    Reply preflight(Request request) {
        if (!isFromAllowedPage(request)) {
            throw refusedOrigins.refuse(request.getHeaders().get(HttpHeader.ORIGIN));
        }
        return withCorsHeaders(request, Reply.json(HttpStatus.OK_200, json -> {}))
                .with("Access-Control-Allow-Methods", "POST")
                .with("Access-Control-Allow-Headers", "Content-Type")
                .with("Access-Control-Max-Age", "86400");
    }

    private List<Event> read(Request request) {
        byte[] body = RequestBody.of(request);
        if (body.length == 0) {
            throw new HttpStatusException(HttpStatus.BAD_REQUEST_400, "the body is empty");
        }
        long arrived = clock.millis();
        if (isFromServer(request)) {
            return validators.use(validator -> validator.read(body, arrived, BodyValidator.EventCheck.NONE));
        }
        PageLimits limits = new PageLimits(arrived, rateLimit.burst());
        List<Event> events = validators.use(validator -> validator.read(body, arrived, limits));
        if (limits.added() > 1) {
            charge(request, limits.added() - 1);
        }
        return events;
    }

    private void charge(Request request, long cost) {
        String client = ClientAddress.of(
                Request.getRemoteAddr(request),
                request.getHeaders().getCSV(HttpHeader.X_FORWARDED_FOR, false),
                settings.proxies());
        if (!rateLimit.tryCharge(client, cost, System.nanoTime())) {
            throw new HttpStatusException(
                    HttpStatus.TOO_MANY_REQUESTS_429, "this address may add " + settings.rate() + " a second");
        }
    }

    private boolean isFromServer(Request request) {
        return !request.getHeaders().contains(HttpHeader.ORIGIN)
                || (http.token() != null && request.getHeaders().contains(HttpHeader.AUTHORIZATION));
    }

    private boolean isFromAllowedPage(Request request) {
        String origin = request.getHeaders().get(HttpHeader.ORIGIN);
        return origin != null
                && (settings.origins().contains(origin) || settings.origins().contains("*"));
    }

    /** sendBeacon always asks with credentials, for which a browser takes no wildcard. No cookie is ever read. */
    private Reply withCorsHeaders(Request request, Reply reply) {
        return isFromAllowedPage(request)
                ? reply.with("Access-Control-Allow-Origin", request.getHeaders().get(HttpHeader.ORIGIN))
                        .with("Access-Control-Allow-Credentials", "true")
                        .with("Vary", "Origin")
                : reply;
    }

    /** How many requests have had each status. */
    Map<Integer, LongAdder> requestsByStatus() {
        return requestsByStatus;
    }
}
