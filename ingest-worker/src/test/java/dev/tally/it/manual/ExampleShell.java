package dev.tally.it.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.cli.Main;
import dev.tally.it.Result;
import dev.tally.it.Tally;
import dev.tally.it.TallyThread;
import dev.tally.it.manual.ManualPage.Example;
import dev.tally.local.ChildProcess;
import dev.tally.local.Ports;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import picocli.CommandLine.ParameterException;

/** Runs one page's examples in one Bash, whose {@code tally} calls back into this JVM. */
final class ExampleShell implements AutoCloseable {
    private final Path exchange;
    private final Path workingDirectory;
    private final String kafka;
    private final String redis;
    private final String http = "127.0.0.1:" + Ports.free();
    private final String collector = "127.0.0.1:" + Ports.free();
    private final List<Tally> background = new ArrayList<>();

    ExampleShell(Path directory, String kafka, String redis) throws IOException {
        this.exchange = directory;
        this.workingDirectory = Files.createDirectory(directory.resolve("page"));
        this.kafka = kafka;
        this.redis = redis;
        Files.createSymbolicLink(workingDirectory.resolve("examples"), ManualPage.ROOT.resolve("examples"));
    }

    /** Fails if an example fails, or prints something other than the page shows. */
    void run(List<Example> examples) throws IOException {
        Path log = exchange.resolve("log");
        ProcessBuilder builder = new ProcessBuilder("bash", script(examples).toString())
                .directory(workingDirectory.toFile())
                .redirectError(log.toFile());
        builder.environment().keySet().retainAll(List.of("PATH"));
        builder.environment().put("exchange", exchange.toString());
        builder.environment()
                .putAll(Map.of(
                        "TALLY_KAFKA",
                        kafka,
                        "TALLY_REDIS",
                        "redis://" + redis,
                        "TALLY_HTTP",
                        http,
                        "TALLY_DRAIN",
                        "0s"));
        Process bash = builder.start();
        try (BufferedReader calls = new BufferedReader(new InputStreamReader(bash.getInputStream(), UTF_8))) {
            for (String mode = calls.readLine(); mode != null; mode = calls.readLine()) {
                Result result = call(mode);
                Files.writeString(exchange.resolve("out"), result.out().replace(workingDirectory + "/", ""));
                Files.writeString(exchange.resolve("err"), result.err());
                bash.getOutputStream().write((result.exit() + "\n").getBytes(UTF_8));
                bash.getOutputStream().flush();
            }
            assertThat(bash.onExit().join().exitValue())
                    .as("exit code, after:%n%s%s", ChildProcess.read(log), backgroundLogs())
                    .isZero();
        } finally {
            bash.destroyForcibly();
        }
        assertThat(background).as(backgroundLogs()).allMatch(Tally::isRunning, "still runs");
        compareOutputs(examples);
    }

    private Path script(List<Example> examples) throws IOException {
        StringBuilder script = new StringBuilder();
        try (InputStream prelude = ExampleShell.class.getResourceAsStream("prelude.bash")) {
            script.append(new String(prelude.readAllBytes(), UTF_8));
        }
        for (int index = 0; index < examples.size(); index++) {
            String code = examples.get(index)
                    .code()
                    .replace("localhost:9092", kafka)
                    .replace("localhost:6379", redis)
                    .replace("localhost:8080", http)
                    .replace("localhost:8081", collector)
                    .replaceAll("(?m)^(tally .*) &( +#.*)?$", "mode=background $1");
            if (examples.get(index).output().startsWith("{\"error\"")) {
                // The page shows a refusal, so curl must print it to be compared.
                code = "on_http_error=--no-fail " + code;
            }
            script.append("echo '$ %s' >&2\n{\n%s} >\"$exchange/output-%d\"\n"
                    .formatted(code.strip().replace("'", "'\\''"), code, index));
        }
        return Files.writeString(exchange.resolve("script"), script);
    }

    private Result call(String mode) throws IOException {
        List<String> args = fields("args").map(this::resolved).toList();
        if (mode.equals("parse")) {
            return parse(args);
        }
        Map<String, String> environment = fields("env")
                .map(variable -> variable.split("=", 2))
                .collect(toMap(variable -> variable[0], variable -> variable[1]));
        Tally tally = new TallyThread(args, environment, Files.readAllBytes(exchange.resolve("in")));
        if (mode.equals("background")) {
            background.add(tally);
            return new Result(0, "", "");
        }
        return tally.await();
    }

    private static Result parse(List<String> args) {
        try {
            Main.commandLine(false).setCaseInsensitiveEnumValuesAllowed(true).parseArgs(args.toArray(String[]::new));
            return new Result(0, "", "");
        } catch (ParameterException e) {
            return new Result(2, "", e.getMessage());
        }
    }

    // This JVM has another working directory than the shell.
    private String resolved(String arg) {
        boolean isPath = arg.startsWith("./") || (arg.contains(".") && Files.exists(workingDirectory.resolve(arg)));
        return isPath ? workingDirectory.resolve(arg).normalize().toString() : arg;
    }

    private Stream<String> fields(String file) throws IOException {
        return Pattern.compile("\0").splitAsStream(Files.readString(exchange.resolve(file)));
    }

    private void compareOutputs(List<Example> examples) throws IOException {
        SoftAssertions softly = new SoftAssertions();
        for (int index = 0; index < examples.size(); index++) {
            Example example = examples.get(index);
            String printed = Files.readString(exchange.resolve("output-" + index));
            if (!example.output().isEmpty() && !shows(example.output(), printed)) {
                softly.fail("$ %sprinted:%n%s%nbut the page shows:%n%s", example.code(), printed, example.output());
            }
        }
        softly.assertAll();
    }

    /** White space is free, so that a page may wrap JSON, and an ellipsis stands for any text. */
    static boolean shows(String shown, String printed) {
        String pattern = Stream.of(shown.replaceAll("\\s", "").split("…", -1))
                .map(Pattern::quote)
                .collect(joining(".*"));
        return printed.replaceAll("\\s", "").matches(pattern);
    }

    private String backgroundLogs() {
        return background.stream().map(Tally::log).collect(joining());
    }

    @Override
    public void close() {
        background.forEach(Tally::close);
    }
}
