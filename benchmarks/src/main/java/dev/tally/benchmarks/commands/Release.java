package dev.tally.benchmarks.commands;

import dev.tally.benchmarks.harness.Jvm;
import dev.tally.local.Scratch;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The release archive of the last build, unpacked, with a cache of its own. */
record Release(Path home) {
    static Release unpack() throws IOException {
        Path home = Scratch.directory("release");
        new Shell(
                        home,
                        Map.of(
                                "TARGET",
                                Path.of("ingest-worker/target").toAbsolutePath().toString()))
                .time("tar -xzf \"$(ls -t \"$TARGET\"/tally-*.tar.gz | head -1)\" --strip-components=1");
        return new Release(home);
    }

    Map<String, String> variables() {
        String java = System.getProperty("java.home");
        return Map.of(
                "HOME", home.toString(),
                "XDG_CACHE_HOME", home.resolve("cache").toString(),
                "JAVA_HOME", java,
                "PATH", String.join(File.pathSeparator, home + "/bin", java + "/bin", System.getenv("PATH")));
    }

    /** A second call has the launcher archive the classes of every command that it has seen. */
    void archiveClasses() throws IOException {
        new Shell(home, variables())
                .time("tally --version; tally --version; while ls cache/tally/*/*.todo; do sleep 0.1; done");
    }

    /** The launcher adds nothing for a server. */
    Jvm startServer(List<String> arguments) {
        return new Jvm(Stream.concat(Stream.of("-jar", home + "/lib/tally.jar"), arguments.stream())
                .toList());
    }
}
