package dev.tally.http.server;

import dev.tally.http.token.TokenScope;
import dev.tally.query.question.BadParameterException;
import java.util.List;
import java.util.Map;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/** The sender of a scoped token, on a route that is open to it. */
public record ScopedCaller(TokenScope scope, ScopeRule rule) {
    private static final String ATTRIBUTE = ScopedCaller.class.getName();

    /** Null for a caller who may read everything. */
    public static @Nullable ScopedCaller of(Request request) {
        return (ScopedCaller) request.getAttribute(ATTRIBUTE);
    }

    void attachTo(Request request) {
        request.setAttribute(ATTRIBUTE, this);
    }

    /** Refuses parameters that reach past the scope, and sets the kind. */
    void restrict(Map<String, List<String>> parameters) {
        for (String name : parameters.keySet()) {
            require(rule.allowed().contains(name), "cannot use the parameter " + name);
        }
        List<String> entities = parameters.getOrDefault("entity", List.of());
        require(
                !entities.isEmpty() && scope.entities().containsAll(entities),
                "reads only its own entities, which entity must name");
        require(
                parameters.getOrDefault("kind", List.of()).stream()
                        .allMatch(kind -> kind.isEmpty() || kind.equals(scope.kind())),
                "reads only its own kind");
        for (String name : rule.required()) {
            require(
                    parameters.getOrDefault(name, List.of()).stream().anyMatch(value -> !value.isBlank()),
                    "needs the parameter " + name + " here");
        }
        parameters.put("kind", List.of(scope.kind()));
    }

    /** The usual text may list the store's kinds, fields or values. */
    String problemOf(BadParameterException error) {
        return rule.explained().contains(error.parameter())
                ? error.problem()
                : "is malformed, past a limit or unknown to the store; a scoped token is told no more";
    }

    private static void require(boolean condition, String rule) {
        if (!condition) {
            throw new HttpStatusException(HttpStatus.FORBIDDEN_403, "a scoped token " + rule);
        }
    }
}
