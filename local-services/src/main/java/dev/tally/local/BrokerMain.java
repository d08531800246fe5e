package dev.tally.local;

import java.nio.file.Files;
import java.nio.file.Path;
import kafka.Kafka;
import kafka.tools.StorageTool;
import org.apache.kafka.common.Uuid;

/** The broker's process. It formats new storage itself, which saves starting a second JVM. */
final class BrokerMain {
    private BrokerMain() {}

    public static void main(String[] args) {
        String config = args[0];
        if (!Files.exists(Path.of(args[1]))) {
            String[] format = {"format", "--config", config, "--cluster-id=" + Uuid.randomUuid()};
            if (StorageTool.execute(format, System.out) != 0) {
                throw new IllegalStateException("cannot format " + args[1]);
            }
        }
        Kafka.main(new String[] {config});
    }
}
