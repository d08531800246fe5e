package dev.tally.it.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Result;
import dev.tally.it.Site;
import dev.tally.it.TallyProcess;
import dev.tally.it.Waiting;
import dev.tally.local.ChildProcess;
import dev.tally.local.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The release archive, unpacked outside the checkout in a path with spaces, and called through a link. */
class ReleaseIT {
    private static final String VERSION = System.getProperty("tally.version");
    private static final Path OUTSIDE = Scratch.directory("my programs");
    private static final Path HOME = OUTSIDE.resolve("tally-" + VERSION);
    private static final Path LINK = OUTSIDE.resolve("tally");

    private final Path directory = Scratch.directory("my work");

    @AutoClose
    private final Site site = new Site().createTopic(1).set("--shards", "2");

    @BeforeAll
    static void unpack() throws IOException {
        Path archive = TallyProcess.JAR.resolveSibling("tally-" + VERSION + ".tar.gz");
        Programs.run(new ProcessBuilder("tar", "-xzf", archive.toString(), "-C", OUTSIDE.toString()), "");
        Files.createSymbolicLink(LINK, OUTSIDE.relativize(HOME.resolve("bin/tally")));
    }

    private ChildProcess start(Map<String, String> variables, List<String> command) {
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectOutput(directory.resolve("out").toFile())
                .redirectError(directory.resolve("err").toFile());
        Map<String, String> environment = builder.environment();
        environment.keySet().removeIf(name -> name.startsWith("TALLY_"));
        environment.put("JAVA_HOME", System.getProperty("java.home"));
        environment.put("XDG_CACHE_HOME", directory.toString());
        environment.putAll(variables);
        return ChildProcess.start(builder);
    }

    private Result call(Map<String, String> variables, List<String> command) {
        int exit = start(variables, command).awaitExit(Waiting.LIMIT);
        return new Result(exit, output("out"), output("err"));
    }

    private String output(String stream) {
        return ChildProcess.read(directory.resolve(stream));
    }

    private static void writeScript(Path file, String line) throws IOException {
        Files.writeString(file, "#!/bin/sh\n" + line + "\n");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
    }

    private List<String> tally(String... command) {
        return Stream.concat(Stream.of(LINK.toString()), site.args(command).stream())
                .toList();
    }

    @Test
    void publishesCountsAndAnswersAlsoFromItsArchiveOfClasses() throws IOException {
        Files.writeString(directory.resolve("my events.csv"), "entity,event,time,count\nflat *,view,2026-01-02,7\n");
        call(Map.of("XDG_CACHE_HOME", "/dev/null"), tally("publish", "my events.csv"))
                .assertSuccess();
        try (ChildProcess worker = start(Map.of("JAVA_OPTS", "-XX:TieredStopAtLevel=1"), tally("run"))) {
            site.await(() -> assertThat(site.call("export").out()).contains("flat *"));
            assertThat(worker.terminate()).isZero();
            assertThat(output("err")).contains("Stopped. Records: 1 counted");
        }

        // The archive is made at a low priority, at which the other tests would starve it.
        Path bin = Files.createDirectory(directory.resolve("bin"));
        writeScript(bin.resolve("nice"), "exec \"$@\"");
        Map<String, String> options = Map.of(
                "JAVA_OPTS",
                "-XX:+UseParallelGC -Xlog:class+load:file=loaded",
                "PATH",
                bin + ":" + System.getenv("PATH"));
        Runnable query = () -> assertThat(call(options, tally("query", "flat *", "--format", "csv")))
                .satisfies(result -> assertThat(result.assertSuccess().err()).isEmpty())
                .satisfies(result -> assertThat(result.out().lines())
                        .containsExactly("kind,entity,event,period,count", "entity,\"flat *\",view,2026-01-02,7"));
        query.run();
        query.run();
        site.await(
                () -> assertThat(directory.resolve("tally")).isDirectoryRecursivelyContaining("glob:**/classes.jsa"));
        query.run();
        // The JDK's own archive lacks this class. Tally's classes are left out, as their path has a space.
        assertThat(output("loaded")).contains("java.net.Socket source: shared objects file");
    }

    @Test
    void saysWhenJavaIsMissingOrTooOld() throws IOException {
        Map<String, String> javaHome = Map.of("JAVA_HOME", directory.toString());
        call(javaHome, tally("query")).assertFailure(1, "JAVA_HOME", "no bin/java");

        Path bin = Files.createDirectory(directory.resolve("bin"));
        for (String program : List.of("bash", "readlink")) {
            Files.createSymbolicLink(bin.resolve(program), Path.of(Programs.need(program)));
        }
        call(Map.of("JAVA_HOME", "", "PATH", bin.toString()), tally("query")).assertFailure(1, "no java on PATH");

        writeScript(bin.resolve("java"), "echo 'java full version \"1.8.0_402\"' >&2");
        call(javaHome, tally("query")).assertFailure(1, "is Java 1.8.0_402", "17 or later");
    }

    @Test
    void holdsItsPapersAndCompletionAndNeedsNoCache() {
        assertThat(List.of(
                        "LICENSE",
                        "NOTICE",
                        "README.md",
                        "CHANGELOG.md",
                        "docs/reference/settings.md",
                        "schemas/schemas.jar",
                        "examples/tally.yaml"))
                .allSatisfy(name -> assertThat(HOME.resolve(name)).isNotEmptyFile());
        assertThat(call(Map.of("XDG_CACHE_HOME", "/dev/null"), List.of(LINK.toString(), "--version")))
                .isEqualTo(new Result(0, "tally " + VERSION + "\n", ""));

        String complete = "source \"$0\"; COMP_WORDS=(tally query --zo) COMP_CWORD=2 COMP_LINE='tally query --zo';"
                + " _complete_tally; echo \"${COMPREPLY[@]}\"";
        assertThat(call(Map.of(), List.of("bash", "-c", complete, HOME + "/completion/tally.bash"))
                        .out())
                .isEqualTo("--zone\n");
    }

    @Test
    void theExampleProgramsCount() {
        String python = Programs.need("python3");
        Served worker = Served.start(site, "run");
        Served collector = Served.start(
                site, "collect", "--spool", directory.resolve("spool").toString());
        Map<String, String> addresses = Map.of(
                "TALLY_KAFKA",
                site.kafka().address(),
                "TALLY_TOPIC",
                site.topic(),
                "WORKER_URL",
                "http://127.0.0.1:" + worker.http().port(),
                "COLLECTOR_URL",
                "http://127.0.0.1:" + collector.http().port());

        assertThat(HOME.resolve("examples/java/pom.xml")).content().contains("<tally.version>" + VERSION + "<");
        assertThat(HOME.resolve("schemas/pom.xml"))
                .content()
                .contains("<version>" + VERSION + "<")
                .doesNotContain("${");
        String shop = HOME + "/examples/java/src/main/java/example/Shop.java";
        call(addresses, List.of(ChildProcess.JAVA, "-XX:TieredStopAtLevel=1", "-cp", HOME + "/lib/tally.jar", shop))
                .assertSuccess();
        site.await(() -> assertThat(site.call("query", "123").out()).contains("phone"));

        assertThat(call(addresses, List.of(python, HOME + "/examples/python/shop.py"))
                        .assertSuccess()
                        .out())
                .isEqualTo("""
                        Listing 123, last 7 days: 2 impression
                        Listing 123, last 7 days: 1 phone
                        Listing 123, last 7 days: 2 view
                        """);
    }
}
