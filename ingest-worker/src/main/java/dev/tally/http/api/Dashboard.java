package dev.tally.http.api;

import dev.tally.http.server.Reply;
import dev.tally.http.server.Routes;
import dev.tally.store.read.CounterSource;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** The page at the root. Its files hold no data, so they are open, and the page asks for the token itself. */
public final class Dashboard {
    /** Lets a page load and call this server alone, and never turn text into markup. */
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
            + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
            + " require-trusted-types-for 'script'";

    private static final String FILES = "/dev/tally/http/api/dashboard/";
    private static final String MODULES =
            "address api breakdown cards chart choices download group live lookup main patch periods refresh"
                    + " rejects store top view visitors words";
    private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/dist/";
    private static final Map<String, String> TYPES =
            Map.of("js", "text/javascript; charset=utf-8", "css", "text/css; charset=utf-8", "svg", "image/svg+xml");

    private Dashboard() {}

    public static Routes addTo(Routes routes, CounterSource source) {
        add(
                routes,
                FILES,
                Stream.of(MODULES.split(" ", -1)).map(module -> module + ".js").toArray(String[]::new));
        add(routes, FILES, "style.css", "icon.svg");
        add(routes, UPLOT, "uPlot.esm.js", "uPlot.min.css");
        return routes.get("/v1/store", new StoreEndpoint(source))
                .open(
                        "/",
                        request -> Reply.resource(FILES + "index.html", "text/html; charset=utf-8")
                                .with("Content-Security-Policy", POLICY));
    }

    private static void add(Routes routes, String folder, String... files) {
        for (String file : files) {
            String type = Objects.requireNonNull(TYPES.get(file.substring(file.lastIndexOf('.') + 1)));
            routes.open("/assets/" + file, request -> Reply.resource(folder + file, type));
        }
    }
}
