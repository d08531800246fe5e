package dev.tally.benchmarks.harness;

import dev.tally.benchmarks.workload.BacklogTopics;
import dev.tally.local.LocalKafka;
import dev.tally.local.Ports;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import javax.management.JMException;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** The one broker that every contender reads, with its own count of the bytes that it has sent. */
public final class Broker implements AutoCloseable {
    private final LocalKafka kafka;
    private final JMXConnector jmx;
    private final BacklogTopics topics;

    /** Takes up the topics that an earlier broker left in the directory. */
    @SuppressWarnings("BanJNDI") // The address is that of the broker started here, on loopback.
    public Broker(Path directory) throws IOException {
        Files.createDirectories(directory);
        int jmxPort = Ports.free();
        kafka = LocalKafka.start(
                Map.of(
                        "log.dirs", logs(directory).toAbsolutePath().toString(),
                        "socket.send.buffer.bytes", "-1",
                        "log.cleaner.backoff.ms", "86400000"),
                List.of(
                        "-Xmx1g",
                        "-Dcom.sun.management.jmxremote.port=" + jmxPort,
                        "-Dcom.sun.management.jmxremote.host=" + Ports.HOST,
                        "-Djava.rmi.server.hostname=" + Ports.HOST,
                        "-Dcom.sun.management.jmxremote.authenticate=false",
                        "-Dcom.sun.management.jmxremote.ssl=false"));
        jmx = JMXConnectorFactory.connect(
                new JMXServiceURL("service:jmx:rmi:///jndi/rmi://" + Ports.HOST + ":" + jmxPort + "/jmxrmi"));
        topics = new BacklogTopics(kafka, directory, LocalDate.now(ZoneOffset.UTC));
    }

    public String address() {
        return kafka.address();
    }

    public BacklogTopics topics() {
        return topics;
    }

    private static Path logs(Path directory) {
        return directory.resolve("kafka");
    }

    /** Reads the topic's files, so that no contender waits for the disk where the next would not. */
    public void warm(String topic) throws IOException {
        // A walk would look at every file, and fail on one that the broker has just renamed.
        try (DirectoryStream<Path> partitions = Files.newDirectoryStream(logs(topics.directory()), topic + "-[0-9]*")) {
            for (Path partition : partitions) {
                try (DirectoryStream<Path> segments = Files.newDirectoryStream(partition, "*.log")) {
                    for (Path segment : segments) {
                        Files.copy(segment, OutputStream.nullOutputStream());
                    }
                }
            }
        }
    }

    public long bytesSent(String topic) throws IOException, JMException {
        ObjectName meter = new ObjectName("kafka.server:type=BrokerTopicMetrics,name=BytesOutPerSec,topic=" + topic);
        MBeanServerConnection beans = jmx.getMBeanServerConnection();
        return beans.isRegistered(meter) ? (Long) beans.getAttribute(meter, "Count") : 0;
    }

    /** Cleanly, so that the next broker need not recover the logs. */
    @Override
    public void close() throws IOException {
        jmx.close();
        kafka.stop();
        kafka.close();
    }
}
