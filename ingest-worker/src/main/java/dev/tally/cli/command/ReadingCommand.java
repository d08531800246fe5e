package dev.tally.cli.command;

import dev.tally.redis.Redis;
import dev.tally.store.StoreReader;
import dev.tally.store.read.CounterSource;
import java.util.function.Consumer;

/** A command that needs only the store's counts. */
abstract class ReadingCommand extends TallyCommand {
    final void withCounts(Consumer<CounterSource> work) {
        try (Redis redis = new Redis(settings().redis())) {
            work.accept(new StoreReader(redis, settings().store()));
        }
    }
}
