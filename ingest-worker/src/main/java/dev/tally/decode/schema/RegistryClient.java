package dev.tally.decode.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.tally.fault.SettingException;
import dev.tally.fault.UnavailableException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.URLDecoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Asks a registry that speaks Confluent's API, or Apicurio's. Only its own "no such schema" is an answer; all else is waited out. */
public final class RegistryClient implements SchemaEntries {
    /** No such subject, version or schema. A plain 404 may come from a proxy or a wrong URL. */
    private static final Set<Integer> NOT_FOUND = Set.of(40401, 40402, 40403);

    /** What servers answer for a path that they do not serve. */
    private static final Set<Integer> NO_ROUTE = Set.of(400, 404, 405, 422, 501);
    /** Every registry either has this or says that it has not. */
    private static final String ANY_ID = SchemaId.IDS + Integer.MAX_VALUE;

    private static final int HTTP_OK = 200;
    private static final int HTTP_NOT_FOUND = 404;
    private static final ObjectMapper JSON = new ObjectMapper();

    private final String base;
    private final @Nullable String authorization;
    private final HttpClient http;

    public RegistryClient(RegistrySettings settings) {
        base = settings.toString();
        authorization = authorization(settings);
        if (URI.create(base).getHost() == null) {
            throw new SettingException("--registry " + base + " needs a host name without underscores");
        }
        http = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .sslContext(settings.tls().context())
                .build();
    }

    private static @Nullable String authorization(RegistrySettings settings) {
        if (settings.token() != null) {
            return "Bearer " + settings.token();
        }
        String authority = settings.url().getRawAuthority();
        int at = authority.lastIndexOf('@');
        if (at < 0) {
            return null;
        }
        // API secrets often hold a plus, which is no space here.
        String credentials = URLDecoder.decode(authority.substring(0, at).replace("+", "%2B"), StandardCharsets.UTF_8);
        return "Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(StandardCharsets.UTF_8));
    }

    @Override
    public Optional<JsonNode> get(String path, long deadline) {
        if (path.startsWith(SchemaId.APICURIO)) {
            return getFromApicurio(path, deadline);
        }
        Reply reply = ask(base + path, deadline);
        if (reply.deniesRoute()
                && mayLackRoute(path)
                && ask(base + ANY_ID, deadline).isAnswer()) {
            // It works now, so the same reply again comes from no passing fault of a proxy.
            reply = ask(base + path, deadline);
            if (reply.deniesRoute()) {
                return Optional.empty();
            }
        }
        if (reply.isAnswer()) {
            return reply.status() == HTTP_OK ? Optional.of(reply.body()) : Optional.empty();
        }
        throw failure(reply.status());
    }

    private Optional<JsonNode> getFromApicurio(String path, long deadline) {
        String url = ApicurioEntries.url(base, path);
        if (url == null) {
            return Optional.empty();
        }
        Reply content = ask(url, deadline);
        if (content.status() == HTTP_NOT_FOUND && ApicurioEntries.saysNotFound(content.body())) {
            return Optional.empty();
        }
        if (content.status() != HTTP_OK) {
            throw failure(content.status());
        }
        Reply references = ask(url + "/references", deadline);
        // A proxy's own page has no list either, and must not pass for a schema.
        if (references.status() != HTTP_OK || !references.body().isArray()) {
            throw failure(references.status());
        }
        return Optional.of(ApicurioEntries.entry(content.body(), references.body()));
    }

    private UnavailableException failure(int status) {
        String advice = status == 401 || status == 403
                ? ": check the user and password in --registry, or --registry-token"
                : status < 429 ? " but not as a registry would: check --registry" : "";
        return unavailable("answers " + status + advice);
    }

    /** Many registries know neither GUIDs nor negative ids, and any junk may look like one. */
    private static boolean mayLackRoute(String path) {
        return path.startsWith(SchemaId.GUIDS) || path.startsWith(SchemaId.IDS + "-");
    }

    private Reply ask(String url, long deadline) {
        HttpResponse<byte[]> response = send(url, deadline);
        return new Reply(response.statusCode(), parse(response.body()));
    }

    private record Reply(int status, JsonNode body) {
        boolean isAnswer() {
            return status == HTTP_OK
                    ? body.path("schema").isTextual()
                    : status == HTTP_NOT_FOUND
                            && NOT_FOUND.contains(body.path("error_code").asInt());
        }

        boolean deniesRoute() {
            return NO_ROUTE.contains(status) && !isAnswer();
        }
    }

    private HttpResponse<byte[]> send(String url, long deadline) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url))
                .header("Accept", "application/vnd.schemaregistry.v1+json, application/json, */*;q=0.1");
        if (authorization != null) {
            request.header("Authorization", authorization);
        }
        // A request's own timeout would not cover a body that stalls.
        CompletableFuture<HttpResponse<byte[]>> answer =
                http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray());
        try {
            return answer.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException e) {
            throw unavailable("does not answer");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw unavailable("was not waited for");
        } catch (ExecutionException e) {
            throw unavailable(describe(e.getCause()));
        } finally {
            answer.cancel(true);
        }
    }

    private static String describe(@Nullable Throwable failure) {
        if (failure instanceof SSLException) {
            return "fails at TLS (" + failure.getMessage() + "): check --registry-ca and --registry-keystore";
        }
        return failure instanceof ConnectException ? "cannot be reached" : "broke off: " + failure;
    }

    private static JsonNode parse(byte[] body) {
        try {
            return JSON.readTree(body);
        } catch (IOException e) {
            return MissingNode.getInstance();
        }
    }

    private UnavailableException unavailable(String what) {
        return new UnavailableException("the schema registry at " + base + " " + what);
    }
}
