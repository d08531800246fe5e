package dev.tally.store.shard;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tally.redis.Script;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;

/** Loads Lua scripts. Redis has no {@code require}, so a line {@code --#include shard/common.lua} stands for that file. */
public final class LuaSource {
    private static final String ROOT = "/dev/tally/store/";
    private static final Pattern INCLUDE = Pattern.compile("^ *--#include (\\S+)$", Pattern.MULTILINE);

    private LuaSource() {}

    /** The path is relative to the package {@code store}, as those of includes are. */
    public static Script load(String path) {
        return Script.of(source(path));
    }

    private static String source(String path) {
        try {
            return INCLUDE.matcher(IOUtils.resourceToString(ROOT + path, UTF_8))
                    .replaceAll(include -> Matcher.quoteReplacement(source(include.group(1))));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
