package dev.tally.store.maintenance;

import dev.tally.redis.Script;
import dev.tally.redis.ScriptCall;
import dev.tally.redis.ScriptRunner;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.ObjIntConsumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Removes every key that a store has on some servers, listed or left over, in any generation. */
public record StoreKeyRemoval(List<ScriptRunner> servers, String store) {
    private static final Script UNLINK = Script.command("UNLINK");

    public boolean findsKeys() {
        AtomicBoolean found = new AtomicBoolean();
        servers.forEach(redis -> forEachPage(redis, (keys, deployment) -> found.compareAndSet(false, !keys.isEmpty())));
        return found.get();
    }

    /** The first servers come last, as their keys lead to the others if this is cut and run again. */
    public void remove() {
        for (int i = servers.size() - 1; i >= 0; i--) {
            ScriptRunner redis = servers.get(i);
            // One call for each key, as a Cluster takes only one slot's keys together.
            forEachPage(
                    redis,
                    (keys, deployment) -> redis.run(keys.stream()
                            .map(key -> new ScriptCall(deployment, UNLINK, List.of(key), List::of))
                            .toList()));
        }
    }

    private void forEachPage(ScriptRunner redis, ObjIntConsumer<List<String>> visitor) {
        Predicate<String> isOwn = Pattern.compile(Pattern.quote(store) + ":(g\\d+:)?\\{\\d+}:.*", Pattern.DOTALL)
                .asMatchPredicate();
        redis.scanKeys(
                store + ":*",
                (keys, deployment) -> visitor.accept(keys.stream().filter(isOwn).toList(), deployment));
    }
}
