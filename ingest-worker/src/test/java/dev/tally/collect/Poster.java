package dev.tally.collect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.http.Client;
import dev.tally.http.OpenApi;
import dev.tally.it.Tally;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sends to a collector on loopback, and holds each answer against the API's description. */
record Poster(int port) {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    static Poster of(Tally collector) {
        collector.awaitLog("Collecting for");
        Matcher address = Pattern.compile("Serving http://127.0.0.1:(\\d+)").matcher(collector.log());
        assertThat(address.find()).isTrue();
        return new Poster(Integer.parseInt(address.group(1)));
    }

    /** Apostrophes stand for quotes. */
    Client.Got post(String body, String... headers) {
        HttpResponse<String> response = send("POST", body.replace('\'', '"').getBytes(UTF_8), headers);
        return OpenApi.checkEvents(new Client.Got(response.statusCode(), response.body()));
    }

    HttpResponse<String> send(String method, byte[] body, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + Collector.EVENTS))
                .method(method, HttpRequest.BodyPublishers.ofByteArray(body));
        try {
            return HTTP.send(
                    (headers.length == 0 ? request : request.headers(headers)).build(),
                    HttpResponse.BodyHandlers.ofString());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    Client.Got get(String path) {
        return new Client(port).get(path);
    }
}
