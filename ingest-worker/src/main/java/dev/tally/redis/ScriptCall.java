package dev.tally.redis;

import java.util.List;
import java.util.function.Supplier;

/**
 * One atomic call. It may be sent more than once, so it must be safe to repeat.
 *
 * @param deployment which of the configured URLs holds the keys
 * @param keys at least one, all in one Cluster slot
 * @param arguments asked for as the call is sent, so that encoding overlaps with the server's work
 */
public record ScriptCall(int deployment, Script script, List<String> keys, Supplier<List<byte[]>> arguments) {}
