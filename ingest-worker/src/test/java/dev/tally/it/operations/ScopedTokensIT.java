package dev.tally.it.operations;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tally.http.Jwts;
import dev.tally.http.OpenApi;
import dev.tally.it.Site;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Scoped tokens and rows against a real worker and collector. */
class ScopedTokensIT {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final String HIDDEN = "hidden";
    private static final String MAPPING = """
            topics:
              %s:
                counters:
                  - {kind: agency, entity: agency, event: action, uniques: true, split: {device: {path: device, values: [mobile, hiddendevice]}}}
                  - {kind: agency, entity: agency, event: {const: seen}, breakdown: {user: user}}
                  - {kind: hiddenkind, entity: agency, event: {const: hiddenevent}, breakdown: {user: device, hiddenfield: device}}
                visitor: user
            """;

    @AutoClose
    final Site site = new Site()
            .createTopic(1)
            .set("--shards", "2")
            .set("--token", "master")
            .set("--signing-key", Jwts.SECRET, "another key that does not ever sign tokens");

    private static HttpResponse<String> call(Served server, String method, String path, String token) throws Exception {
        return HTTP.send(
                HttpRequest.newBuilder(URI.create(server.url() + path.substring(1)))
                        .header("Authorization", "Bearer " + token)
                        .method(
                                method,
                                method.equals("POST")
                                        ? HttpRequest.BodyPublishers.ofString("{}")
                                        : HttpRequest.BodyPublishers.noBody())
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    @Test
    void noRouteGivesAScopedTokenMoreThanItsScopeOrABadOneAnything(@TempDir Path directory) throws Exception {
        site.set(
                "--config",
                Files.writeString(directory.resolve("tally.yaml"), MAPPING.formatted(site.topic()))
                        .toString());
        Path records = Files.writeString(directory.resolve("records.jsonl"), """
                {"agency": "17", "action": "view", "device": "mobile", "user": "a"}
                {"agency": "17", "action": "=view()", "device": "mobile", "user": "b"}
                {"agency": "18", "action": "hiddenaction", "device": "hiddendevice", "user": "c"}
                """);
        site.call("publish", records.toString()).assertSuccess();
        site.catchUp();
        Served worker = Served.start(site, "run");
        Served collector = Served.start(
                site, "collect", "--spool", directory.resolve("spool").toString());
        String scoped = site.call("token", "--kind", "agency", "--entity", "17", "--expires", "1h")
                .assertSuccess()
                .out()
                .strip();

        int guarded = 0;
        for (var path : OpenApi.DOCUMENT.get("paths").properties()) {
            for (var operation : path.getValue().properties()) {
                boolean collects = operation.getValue().path("tags").toString().contains("collector");
                JsonNode security = operation.getValue().path("security");
                String method = operation.getKey().toUpperCase(Locale.ROOT);
                if (security.isArray() && security.isEmpty()) {
                    assertThat(call(worker, method, path.getKey(), scoped).body())
                            .as(path.getKey())
                            .doesNotContain(HIDDEN);
                    continue;
                }
                guarded++;
                refusesBadTokens(collects ? collector : worker, method, path.getKey());
                if (security.findValue("scoped") != null) {
                    keepsToTheScope(worker, method, path.getKey(), scoped);
                } else {
                    assertThat(call(collects ? collector : worker, method, path.getKey() + "?entity=17", scoped)
                                    .statusCode())
                            .as(path.getKey())
                            .isEqualTo(collects ? 401 : 403);
                }
            }
        }
        assertThat(guarded).isGreaterThanOrEqualTo(9);
        assertThat(call(worker, "GET", "/v1/counts?entity=17&by=devic", "master")
                        .body())
                .contains("did you mean");
        tellsNothingOfOthersValues(worker, scoped);
        givesTheRowsOfTheCommands(worker);
    }

    private static void refusesBadTokens(Served server, String method, String path) throws Exception {
        for (String bad : List.of(
                Jwts.hs256(Jwts.claims("17", -1), Jwts.SECRET),
                Jwts.unsigned(Jwts.claims("17", 600)),
                Jwts.hs256(Jwts.claims("17", 600), "a key that the server has never heard of"))) {
            assertThat(call(server, method, path + "?entity=17", bad).statusCode())
                    .as("%s %s", method, path)
                    .isEqualTo(401);
        }
    }

    private static void keepsToTheScope(Served server, String method, String path, String token) throws Exception {
        String start = path + (path.equals("/v1/top") ? "?by=device&" : "?");
        Map<String, Integer> statuses = new TreeMap<>(Map.of(
                "entity=17", 200,
                "entity=17&format=csv", 200,
                "entity=17&event=hiddeaction", 200,
                "entity=17&where=device=hiddedevice", 400,
                "entity=17&where=devic=mobile", 400,
                "entity=18", 403,
                "entity=17&kind=hiddenkind", 403,
                "kind=agency", 403));
        for (var each : statuses.entrySet()) {
            HttpResponse<String> response = call(server, method, start + each.getKey(), token);
            assertThat(response.statusCode())
                    .as("%s %s: %s", path, each.getKey(), response.body())
                    .isEqualTo(each.getValue());
            assertThat(response.body()).doesNotContain(HIDDEN, "unknownEvents", "did you mean");
        }
        assertThat(call(server, method, path, token).statusCode()).isEqualTo(403);
    }

    private static void tellsNothingOfOthersValues(Served server, String token) throws Exception {
        String top = "/v1/top?entity=17&format=csv&by=";
        assertThat(call(server, "GET", top + "user&event=seen", token).body())
                .isEqualTo("rank,user,count\n1,a,1\n2,b,1\n");
        // Of another entity, of another kind under the same id, and of none.
        for (String value : List.of("c", "mobile", "nobody")) {
            assertThat(call(server, "GET", top + "user&where=user=" + value, token)
                            .body())
                    .as(value)
                    .isEqualTo("rank,user,count\n");
        }
        assertThat(call(server, "GET", top + "hiddenfield", token).body())
                .isEqualTo(call(server, "GET", top + "nofield", token).body());
    }

    private void givesTheRowsOfTheCommands(Served worker) throws Exception {
        Map<String, String> commands = Map.of(
                "/v1/counts?entity=17&entity=18&by=device", "query 17 18 --by device",
                "/v1/counts?all=true", "query --all",
                "/v1/visitors?entity=17&kind=agency&step=month", "query 17 --visitors --kind agency --step month",
                "/v1/top?kind=agency", "top --kind agency",
                "/v1/export?step=month", "export --step month");
        for (String format : List.of("csv", "jsonl")) {
            for (var each : commands.entrySet()) {
                String printed = site.call((each.getValue() + " --last 3d --format " + format).split(" "))
                        .assertSuccess()
                        .out();
                assertThat(printed.lines()).as(each.getValue()).hasSizeGreaterThan(1);
                assertThat(call(worker, "GET", each.getKey() + "&last=3d&format=" + format, "master")
                                .body())
                        .isEqualTo(printed);
            }
        }
    }
}
