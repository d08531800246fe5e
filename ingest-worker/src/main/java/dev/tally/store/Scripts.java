package dev.tally.store;

import dev.tally.redis.Script;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;

/** The store's Lua scripts, each with {@code shard.lua} and any other libraries put after its first line. */
final class Scripts {
    private static final String SHARED = source("shard");

    static final Script PROBE = load("probe");
    static final Script INSPECT = load("inspect");
    static final Script STEP = load("step", "live", "sealed", "backfill", "sketches", "visit");
    static final Script READ = load("read", "rare", "freshness");
    static final Script PAGE = load("page", "rare", "freshness");
    static final Script MAPPINGS = load("mappings");
    static final Script MARK = load("mark", "freshness");
    static final Script OUTLINE = load("outline");
    static final Script FETCH = load("fetch");
    static final Script SEAL = load("seal", "sealed");
    static final Script SETTLE = load("settle", "live");
    static final Script RETAIN = load("retain");
    static final Script EXPIRE = load("expire");
    static final Script WIPE = load("wipe", "sketches");
    static final Script FORGO = load("forgo");
    static final Script COPY = load("copy", "sketches", "journal");
    static final Script SCAN = load("scan");
    static final Script NOTE = load("note");
    static final Script STAGE = load("stage");
    static final Script INSTALL = load("install", "sketches");
    static final Script SWEEP = load("sweep", "sketches");
    static final Script STRAYS = load("strays", "sketches");
    static final Script RETIRE = load("retire", "sketches");
    static final Script PATROL = load("patrol", "sketches");
    static final Script VISITORS = load("visitors", "sketches", "freshness");
    static final Script WATCH = load("watch", "sketches", "journal");
    static final Script RESERVE = load("reserve", "sketches");
    static final Script PLANT = load("plant", "sketches");

    private Scripts() {}

    private static Script load(String name, String... libraries) {
        String source = source(name);
        int secondLine = source.indexOf('\n') + 1;
        String shared = Arrays.stream(libraries).map(Scripts::source).reduce(SHARED, String::concat);
        return Script.of(source.substring(0, secondLine) + shared + source.substring(secondLine));
    }

    private static String source(String name) {
        try (InputStream in = Objects.requireNonNull(Scripts.class.getResourceAsStream(name + ".lua"))) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
