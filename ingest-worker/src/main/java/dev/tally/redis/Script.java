package dev.tally.redis;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** A Lua script and the digest by which Redis knows it, or without a digest the name of a plain command. */
public record Script(String source, String digest) {
    /** Some services refuse it inside scripts. Its call's key only chooses the server. */
    public static final Script TIME = command("TIME");

    /** A command that takes a call's keys and then its arguments. */
    public static Script command(String name) {
        return new Script(name, "");
    }

    public static Script of(String source) {
        try {
            byte[] sha1 = MessageDigest.getInstance("SHA-1").digest(source.getBytes(StandardCharsets.UTF_8));
            return new Script(source, HexFormat.of().formatHex(sha1));
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every JVM has SHA-1", e);
        }
    }
}
