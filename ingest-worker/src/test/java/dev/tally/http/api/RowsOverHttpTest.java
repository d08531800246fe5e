package dev.tally.http.api;

import static dev.tally.query.MemorySource.NOW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tally.event.Resolution;
import dev.tally.fault.UnavailableException;
import dev.tally.http.Client;
import dev.tally.http.OpenApi;
import dev.tally.http.server.HttpService;
import dev.tally.http.server.HttpSettings;
import dev.tally.query.MemorySource;
import dev.tally.store.format.Coverage;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Clock;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RowsOverHttpTest {
    private static final String HEADER = "kind,entity,event,period,count\n";
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final MemorySource source = new MemorySource("UTC", Resolution.DAY)
            .add("123", "view", "2027-01-02", 2)
            .add("123", "view", "2027-01-04", 7)
            .add("=1+1", "é,\"x", "2027-01-03", -1);
    private final HttpService service = HttpService.start(
            new HttpSettings("127.0.0.1", 0, null), QueryApi.routes(source, Clock.fixed(NOW, ZoneOffset.UTC)));

    @AfterEach
    void stop() {
        service.close();
    }

    private HttpResponse<String> get(String path) throws Exception {
        return HTTP.send(
                HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + service.port() + path))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    private Socket send(String path, String version) throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), service.port());
        socket.getOutputStream()
                .write(("GET " + path + " " + version + "\r\nHost: localhost\r\nConnection: close\r\n\r\n")
                        .getBytes(StandardCharsets.UTF_8));
        return socket;
    }

    private String raw(String path, String version) throws IOException {
        try (Socket socket = send(path, version)) {
            return new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    private void addManyEntities() {
        IntStream.range(0, 20_000).forEach(id -> source.add("many" + id, "view", "2027-01-01", 1));
    }

    @Test
    void givesCountsAsCsvAndJsonLines() throws Exception {
        HttpResponse<String> csv = get("/v1/counts?entity=123&format=csv");

        assertThat(csv.body()).isEqualTo(HEADER + "entity,123,view,2027-01-02,2\nentity,123,view,2027-01-04,7\n");
        assertThat(csv.headers().firstValue("Content-Type")).contains("text/csv; charset=utf-8");
        assertThat(csv.headers().firstValue("Tally-Complete")).contains("true");
        assertThat(get("/v1/counts?all=true&event=view&from=2027-01-01&detail=totals&format=jsonl")
                        .body()
                        .replace('"', '\''))
                .isEqualTo(
                        "{'kind':'entity','entity':null,'event':'view','period':'2027-01-01/2027-01-04','count':9}\n");
        assertThat(get("/v1/counts?entity=none&format=csv").body()).isEqualTo(HEADER);
        assertThat(get("/v1/counts?entity=none&format=jsonl").body()).isEmpty();
        assertThat(get("/v1/counts?entity=123&format=xml").statusCode()).isEqualTo(400);
    }

    @Test
    void givesATopList() throws Exception {
        assertThat(get("/v1/top?format=csv&event=view").body()).isEqualTo("rank,kind,entity,count\n1,entity,123,9\n");
    }

    @Test
    void textStaysTextInASpreadsheet() throws Exception {
        for (String path : List.of("/v1/counts?entity=%3D1%2B1&format=csv", "/v1/export")) {
            assertThat(get(path).body()).contains("entity,\"'=1+1\",\"é,\"\"x\",2027-01-03,-1\n");
        }
    }

    @Test
    void rowsLeaveOutNoCounter() throws Exception {
        IntStream.range(0, 5_000).forEach(i -> source.add("flooded", "junk" + i, "2027-01-01", 1));

        assertThat(get("/v1/counts?entity=flooded&format=csv").body().lines()).hasSize(5_001);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/v1/counts?entity=123&format=csv", "/v1/export?format=csv"})
    void anIncompleteAnswerSaysSoOrIsRefused(String path) throws Exception {
        assertThat(get(path + "&complete=true").statusCode()).isEqualTo(200);
        source.coverage = new Coverage(NOW.minusSeconds(600), List.of(), null, 0);

        var headers = get(path).headers();
        assertThat(headers.firstValue("Tally-Complete")).contains("false");
        assertThat(headers.firstValue("Tally-Incomplete")).contains("behind");
        assertThat(headers.firstValue("Content-Disposition").orElseThrow()).contains("-incomplete.csv");
        assertThat(get(path + "&complete=true").statusCode()).isEqualTo(409);
    }

    @Test
    void exportsEveryRowAlsoAfterAClientLeftHalfway() throws Exception {
        addManyEntities();
        try (Socket leaving = send("/v1/export", "HTTP/1.1")) {
            assertThat(leaving.getInputStream().read()).isEqualTo('H');
        }

        assertThat(get("/v1/export").body().lines().distinct()).hasSize(20_004);
    }

    @Test
    void aFailureInMidStreamDoesNotPassForAWholeFile() throws Exception {
        addManyEntities();
        assertThat(raw("/v1/export", "HTTP/1.1")).endsWith("\r\n0\r\n\r\n");
        assertThat(raw("/v1/export", "HTTP/1.0")).contains("Content-Length: ", "many0,");
        source.afterScan = () -> {
            throw new UnavailableException("Redis is gone");
        };

        assertThatThrownBy(() -> get("/v1/export")).isInstanceOf(IOException.class);
        assertThat(raw("/v1/export", "HTTP/1.1"))
                .contains("Transfer-Encoding: chunked", HEADER)
                .doesNotEndWith("\r\n0\r\n\r\n");
        assertThat(raw("/v1/export", "HTTP/1.0")).contains(" 503 ").doesNotContain(HEADER);
        assertThat(get("/v1/export?event=none").statusCode())
                .as("before the first chunk")
                .isEqualTo(503);
    }

    @Test
    void anExportThatProvesIncompleteAfterItsHeadersFails() {
        addManyEntities();
        source.afterScan = () -> source.coverage = new Coverage(NOW.minusSeconds(600), List.of(), null, 0);

        assertThatThrownBy(() -> get("/v1/export")).isInstanceOf(IOException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"entity=123", "all=true&event=view"})
    void totalsListNoPeriod(String whose) {
        Client.Got got =
                OpenApi.checkCounts(new Client(service.port()).get("/v1/counts?detail=totals&compare=true&" + whose));

        assertThat(got.body()).doesNotContain("eriods", "series");
        assertThat(got.at("/sum/counters/0/total")).isEqualTo("9");
    }
}
