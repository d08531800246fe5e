package dev.tally.redis;

import java.util.List;
import java.util.Optional;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;

/** The servers of a store, as the store sees them. Thread-safe. */
public interface ScriptRunner {
    /** The configured URLs, without credentials. */
    List<String> deployments();

    /** Whether each deployment holds one id range's block of shards. */
    boolean ranged();

    /** The same URLs in full, though still without credentials. */
    default List<String> urls() {
        return deployments();
    }

    default boolean hasServersOf(ScriptRunner other) {
        return urls().equals(other.urls()) && ranged() == other.ranged();
    }

    /** Other servers, which are logged in to as these are. They are closed with these. */
    default ScriptRunner at(List<String> urls, boolean ranged) {
        throw new UnsupportedOperationException("these servers lead to no others");
    }

    /**
     * Runs the calls, pipelined on each server and in parallel across them, and returns their replies in order.
     *
     * @throws dev.tally.fault.UnavailableException if any failed, in which case each may or may not have been applied
     */
    List<Object> run(List<ScriptCall> calls);

    /** Begins work on the servers, if there is a thread for it. The supplier gives its result, or throws as it did. */
    default <T> Supplier<T> runAsync(Supplier<T> work) {
        return work;
    }

    /**
     * Runs lookups in the key's Cluster slot as one transaction. It gives nothing if the server refuses any part, as it
     * does for a user without MULTI and EXEC, so the caller needs a script to fall back on.
     *
     * @throws dev.tally.fault.UnavailableException if the server cannot be reached
     */
    default Optional<List<?>> readAtOnce(int deployment, String key, List<ReadCommand> lookups) {
        return Optional.empty();
    }

    /** Gives the names of the keys that match a pattern of SCAN, a page at a time, with the deployment that holds them. */
    default void scanKeys(String pattern, ObjIntConsumer<List<String>> visitor) {
        throw new UnsupportedOperationException();
    }

    /** What each primary says of itself. */
    List<ServerInfo> primaries();
}
