package dev.tally.store;

import dev.tally.redis.Script;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Objects;

/** The store's Lua scripts, each with {@code shard.lua} put after its first line. */
final class Scripts {
    private static final String SHARED = source("shard");

    static final Script PROBE = load("probe");
    static final Script INSPECT = load("inspect");
    static final Script STEP = load("step");
    static final Script READ = load("read");
    static final Script MAPPINGS = load("mappings");
    static final Script OUTLINE = load("outline");
    static final Script PAGE = load("page");
    static final Script FETCH = load("fetch");
    static final Script SEAL = load("seal");
    static final Script EXPIRE = load("expire");
    static final Script WIPE = load("wipe");
    static final Script FORGO = load("forgo");
    static final Script COPY = load("copy");
    static final Script SCAN = load("scan");
    static final Script NOTE = load("note");
    static final Script STAGE = load("stage");
    static final Script INSTALL = load("install");

    private Scripts() {}

    private static Script load(String name) {
        String source = source(name);
        int secondLine = source.indexOf('\n') + 1;
        return Script.of(source.substring(0, secondLine) + SHARED + source.substring(secondLine));
    }

    private static String source(String name) {
        try (InputStream in = Objects.requireNonNull(Scripts.class.getResourceAsStream(name + ".lua"))) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
