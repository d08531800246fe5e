package dev.tally.benchmarks.harness;

import dev.tally.local.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where the broker keeps its topics. */
public final class BrokerOptions {
    @Option(names = "--data", paramLabel = "DIR", description = "Keep generated topics here, and reuse them that day.")
    @Nullable
    Path data;

    public Broker start() throws IOException {
        return new Broker(data == null ? Scratch.directory("topics") : data);
    }
}
