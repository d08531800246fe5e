package dev.tally.benchmarks.year;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tally.query.top.Ranking.Row;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Runs {@code tally top} of release 0.2.0 in this process, so that its time includes no start of a JVM. */
final class ReleasedTop implements AutoCloseable {
    static final int SHARDS = 256;
    static final int FORMAT = 1;

    private static final ObjectMapper JSON = new ObjectMapper();

    private final URLClassLoader jar;
    private final List<String> store;

    ReleasedTop(Path file, String redisUrl, String name) throws IOException {
        jar = new URLClassLoader(new URL[] {file.toUri().toURL()}, ClassLoader.getPlatformClassLoader());
        store = List.of("--redis", redisUrl, "--name", name);
    }

    List<Row> ask(TopQuestion question) throws IOException, ReflectiveOperationException {
        List<String> arguments = new ArrayList<>(List.of("top", "--format", "jsonl"));
        arguments.addAll(store);
        arguments.addAll(question.flags());
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        Class<?> stop = jar.loadClass("dev.tally.cli.StopSignal");
        ClassLoader own = Thread.currentThread().getContextClassLoader();
        Thread.currentThread().setContextClassLoader(jar);
        try {
            Object exitCode = jar.loadClass("dev.tally.cli.Main")
                    .getMethod(
                            "run",
                            String[].class,
                            Map.class,
                            InputStream.class,
                            OutputStream.class,
                            OutputStream.class,
                            stop)
                    .invoke(
                            null,
                            arguments.toArray(String[]::new),
                            Map.of(),
                            InputStream.nullInputStream(),
                            out,
                            err,
                            stop.getConstructor().newInstance());
            if (!exitCode.equals(0)) {
                throw new IllegalStateException("The released jar failed: " + err.toString(StandardCharsets.UTF_8));
            }
        } finally {
            Thread.currentThread().setContextClassLoader(own);
        }
        return JSON.readerFor(JsonNode.class).<JsonNode>readValues(out.toByteArray()).readAll().stream()
                .map(TopQuestion::row)
                .toList();
    }

    @Override
    public void close() throws IOException {
        jar.close();
    }
}
