package dev.tally.benchmarks.micro;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "micro", description = "Decoding and batching alone, under JMH.")
public final class MicroCommand implements Callable<Integer> {
    @Parameters(paramLabel = "JMH-ARG", description = "After --, such as: -p workload=JSON -prof gc")
    List<String> arguments = new ArrayList<>();

    @Override
    public Integer call() throws Exception {
        CommandLineOptions given = new CommandLineOptions(arguments.toArray(String[]::new));
        new Runner(new OptionsBuilder().parent(given).shouldFailOnError(true).build()).run();
        return 0;
    }
}
