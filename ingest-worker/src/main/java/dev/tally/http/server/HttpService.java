package dev.tally.http.server;

import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import dev.tally.support.HeapBudget;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Objects;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.NetworkConnectionLimit;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running HTTP server. Closing it drains it. */
public final class HttpService implements AutoCloseable {
    public static final int MAX_HEADER_BYTES = 64 * 1024;

    private static final Logger LOG = LoggerFactory.getLogger(HttpService.class);
    /** How many endpoints may answer at once. */
    public static final int MAX_THREADS = Router.API_THREADS;
    /** For accepting, selecting, reading and writing, none of which waits for a client. */
    private static final int IO_THREADS = 24;

    private static final long IDLE_MILLIS_AT_CONNECTION_LIMIT = 1_000;
    private static final int ACCEPT_QUEUE = 1024;
    private static final long STOP_MILLIS = 10_000;

    private final HttpSettings settings;
    private final Router router;
    private final Server server;
    private final ServerConnector connector;

    private HttpService(HttpSettings settings, Routes routes) {
        this.settings = settings;

        QueuedThreadPool threads = new QueuedThreadPool(Router.THREADS + IO_THREADS, 4);
        threads.setName("tally-http");
        router = new Router(settings, routes, threads);
        server = new Server(threads);
        HttpConfiguration http = new HttpConfiguration();
        http.setSendServerVersion(false);
        http.setRequestHeaderSize(MAX_HEADER_BYTES);
        // It would take memory for each connection, and take a token in another case for one that it has seen.
        http.setHeaderCacheSize(0);
        connector = new ServerConnector(server, new HeaderLimitConnectionFactory(http));
        connector.setHost(address(settings, routes).getHostAddress());
        connector.setPort(settings.port());
        connector.setAcceptQueueSize(ACCEPT_QUEUE);
        server.addConnector(connector);
        var connections = new NetworkConnectionLimit((int) (HeapBudget.CONNECTIONS / MAX_HEADER_BYTES), connector);
        connections.setEndPointIdleTimeout(IDLE_MILLIS_AT_CONNECTION_LIMIT);
        server.addBean(connections);
        server.setHandler(router);
        server.setErrorHandler(HttpService::writeError);
        server.setStopTimeout(STOP_MILLIS);
    }

    public static HttpService start(HttpSettings settings, Routes routes) {
        HttpService service = new HttpService(settings, routes);
        try {
            service.connector.open();
        } catch (IOException e) {
            throw new SettingException(
                    "cannot listen on " + settings + " ("
                            + Objects.requireNonNullElse(e.getCause(), e).getMessage()
                            + "): each Tally process on a host needs its own --http HOST:PORT, or --http off",
                    e);
        }
        try {
            service.server.start();
        } catch (Exception e) {
            service.connector.close();
            throw new TallyException("cannot start the HTTP server: " + e.getMessage(), e);
        }
        LOG.info("Serving http://{}", new HttpSettings(settings.host(), service.port(), null));
        return service;
    }

    private static InetAddress address(HttpSettings settings, Routes routes) {
        try {
            InetAddress address = InetAddress.getByName(settings.host());
            boolean guarded = settings.token() != null || (!settings.keys().isEmpty() && routes.takesScopedTokens());
            if (!address.isLoopbackAddress() && !guarded) {
                throw new SettingException(
                        "--http " + settings + " is open to other hosts, so it needs a token: set TALLY_TOKEN");
            }
            return address;
        } catch (UnknownHostException e) {
            throw new SettingException("--http names an unknown host, " + settings.host(), e);
        }
    }

    /** For what Jetty itself refuses, and for a bug in an endpoint. */
    private static boolean writeError(Request request, Response response, Callback callback) {
        int status = response.getStatus();
        String message = HttpStatus.getMessage(status);
        if (status == HttpStatus.URI_TOO_LONG_414 || status == HttpStatus.REQUEST_HEADER_FIELDS_TOO_LARGE_431) {
            message = "the URL and headers may take " + MAX_HEADER_BYTES + " bytes, in "
                    + HeaderLimitConnectionFactory.MAX_FIELDS + " fields: POST a long list of entities";
        } else if (status == HttpStatus.INTERNAL_SERVER_ERROR_500
                && request.getAttribute(ErrorHandler.ERROR_EXCEPTION) instanceof Throwable failure
                // Endpoints throw nothing checked. Jetty does, for a client that went away or fell silent.
                && (failure instanceof RuntimeException || failure instanceof Error)) {
            LOG.error("A request failed", failure);
        }
        Reply.error(status, message, null).send(response, callback);
        return true;
    }

    public int port() {
        return connector.getLocalPort();
    }

    @Override
    public void close() {
        router.beginDrain();
        try {
            // With no request and no probe of late, no load balancer is there to wait for.
            if (router.wasUsedRecently()) {
                Thread.sleep(settings.drain().toMillis());
            }
        } catch (InterruptedException e) {
            LOG.debug("The drain was cut short");
        }
        try {
            server.stop();
        } catch (Exception e) {
            LOG.warn("Some HTTP requests were still unanswered after {} ms", STOP_MILLIS);
        }
    }
}
