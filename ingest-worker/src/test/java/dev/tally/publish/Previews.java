package dev.tally.publish;

import dev.tally.it.Result;
import dev.tally.it.TallyThread;
import java.util.ArrayList;
import java.util.List;

/** Calls of {@code tally preview} on a file. A zone must be set, so that no store is asked for one. */
public final class Previews {
    private Previews() {}

    public static Result call(Object... args) {
        List<String> all = new ArrayList<>(List.of("preview", "--format", "jsonl"));
        List.of(args).forEach(arg -> all.add(arg.toString()));
        return TallyThread.call(all.toArray(String[]::new));
    }

    public static List<String> lines(Object... args) {
        return call(args).assertSuccess().rows().stream()
                .map(row -> row.get("result").asText().equals("counted")
                        ? String.join(
                                " ",
                                List.of("kind", "entity", "event", "period", "count").stream()
                                        .map(column -> row.get(column).asText())
                                        .toList())
                        : row.get("record").asText() + " " + row.get("result").asText())
                .toList();
    }
}
