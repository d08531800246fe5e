package dev.tally.redis;

import java.util.List;

/** A plain command that only reads, with its keys among the arguments. */
public record ReadCommand(Kind kind, List<byte[]> arguments) {
    public enum Kind {
        HMGET,
        HVALS,
        HGETALL,
        LLEN,
        EXISTS
    }
}
