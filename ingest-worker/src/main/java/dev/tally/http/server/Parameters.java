package dev.tally.http.server;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.tally.fault.Suggestion;
import dev.tally.query.question.BadParameterException;
import dev.tally.support.MemoryBudget;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.UrlEncoded;
import org.jspecify.annotations.Nullable;

/**
 * A request's parameters, from its query string and its JSON body alike. An unknown name is refused, and so is whatever
 * reaches past the caller's scope.
 */
public final class Parameters {
    public static final int MAX_BODY_BYTES = 8 * 1024 * 1024;

    private static final String ACCESS_TOKEN = "access_token";
    private static final int STRING_OVERHEAD_BYTES = 56;
    private static final Map<String, String> PLURALS = Map.of("entities", "entity", "events", "event");

    private final Map<String, Integer> limits;
    private final Map<String, List<String>> values = new HashMap<>();

    /** The limits say how many values each known name may have. */
    public Parameters(Request request, Map<String, Integer> limits) {
        this.limits = limits;
        readQuery(request, (name, value) -> {
            if (!name.equals(ACCESS_TOKEN)) {
                add(name, value);
            }
        });
        if (request.getMethod().equals("POST")) {
            readBody(request);
        }

        ScopedCaller caller = ScopedCaller.of(request);
        if (caller != null) {
            caller.restrict(values);
        }
    }

    /** The scoped token of a link, which can send no header. */
    static @Nullable String accessToken(Request request) {
        List<String> tokens = new ArrayList<>();
        readQuery(request, (name, value) -> {
            if (name.equals(ACCESS_TOKEN)) {
                tokens.add(value);
            }
        });
        return tokens.size() == 1 ? tokens.get(0) : null;
    }

    private static void readQuery(Request request, BiConsumer<String, String> next) {
        String query = request.getHttpURI().getQuery();
        if (query != null) {
            try {
                UrlEncoded.decodeUtf8To(query, 0, query.length(), next, false, false, false);
            } catch (IllegalArgumentException e) {
                throw new HttpStatusException(
                        HttpStatus.BAD_REQUEST_400, "the query string must be percent-encoded UTF-8");
            }
        }
    }

    private void readBody(Request request) {
        try (JsonParser json = Reply.JSON.createParser(RequestBody.of(request))) {
            if (json.nextToken() != JsonToken.START_OBJECT) {
                throw notAnObject("");
            }
            for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                if (json.nextToken() == JsonToken.START_OBJECT && name.equals("where")) {
                    for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
                        json.nextToken();
                        addValues(name, field + "=", json);
                    }
                } else {
                    addValues(name, "", json);
                }
            }
            if (json.nextToken() != null) {
                throw notAnObject("");
            }
        } catch (JsonProcessingException e) {
            throw notAnObject(": " + e.getOriginalMessage());
        } catch (IOException e) {
            throw new HttpStatusException(HttpStatus.BAD_REQUEST_400, "the body could not be read");
        }
    }

    private void addValues(String name, String prefix, JsonParser json) throws IOException {
        if (json.currentToken() == JsonToken.START_ARRAY) {
            int found = 0;
            for (; json.nextToken() != JsonToken.END_ARRAY; found++) {
                add(name, prefix + text(name, json));
            }
            if (found == 0 && !prefix.isEmpty()) {
                throw new BadParameterException(name, "must give each field a value");
            }
        } else if (json.currentToken() != JsonToken.VALUE_NULL) {
            add(name, prefix + text(name, json));
        }
    }

    private static HttpStatusException notAnObject(String detail) {
        return new HttpStatusException(HttpStatus.BAD_REQUEST_400, "the body must be one JSON object" + detail);
    }

    private static String text(String name, JsonParser json) throws IOException {
        return switch (json.currentToken()) {
            case VALUE_STRING, VALUE_NUMBER_INT, VALUE_TRUE, VALUE_FALSE -> json.getText();
            default -> throw new BadParameterException(name, "must hold text or whole numbers");
        };
    }

    private void add(String typed, String value) {
        String name = PLURALS.getOrDefault(typed, typed);
        Integer limit = limits.get(name);
        if (limit == null) {
            throw new BadParameterException(typed, "is not a parameter" + Suggestion.clause(typed, limits.keySet()));
        }
        List<String> list = values.computeIfAbsent(name, unused -> new ArrayList<>());
        if (list.size() == limit) {
            throw new BadParameterException(
                    typed, limit == 1 ? "takes one value" : "takes at most " + limit + " values");
        }
        MemoryBudget.charge(STRING_OVERHEAD_BYTES);
        list.add(value);
    }

    public List<String> all(String name) {
        return values.getOrDefault(name, List.of());
    }

    /** Null also for an empty value, as a form sends for a field left blank. */
    public @Nullable String one(String name) {
        List<String> all = all(name);
        return all.isEmpty() || all.get(0).isEmpty() ? null : all.get(0);
    }

    public boolean isOn(String name, boolean usually) {
        List<String> all = all(name);
        return all.isEmpty()
                ? usually
                : switch (all.get(0)) {
                    case "true", "1", "" -> true;
                    case "false", "0" -> false;
                    default -> throw new BadParameterException(name, "must be true or false");
                };
    }
}
