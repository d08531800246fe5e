package dev.tally.store.shard;

import dev.tally.fault.TallyException;
import dev.tally.store.format.Generation;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** These shards are no longer the store: a recount has replaced them, or Redis has gone back to before they were. */
public final class StoreMovedException extends TallyException {
    private final transient Shards shards;
    private final transient @Nullable Generation successor;

    public StoreMovedException(Shards shards, @Nullable Generation successor) {
        super("A recount has switched the store " + shards.settings().name() + " meanwhile: run the command again");
        this.shards = shards;
        this.successor = successor;
    }

    public Shards shards() {
        return shards;
    }

    /** Empty if Redis has gone back. */
    public Optional<Generation> successor() {
        return Optional.ofNullable(successor);
    }
}
