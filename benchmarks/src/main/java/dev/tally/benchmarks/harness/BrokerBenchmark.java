package dev.tally.benchmarks.harness;

import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;

/** A benchmark that starts a broker, and contenders in JVMs of their own. */
public abstract class BrokerBenchmark implements Callable<Integer> {
    @Mixin
    protected BrokerOptions brokerOptions = new BrokerOptions();

    @Mixin
    protected JvmOptions jvms = new JvmOptions();
}
