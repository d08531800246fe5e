package dev.tally.local;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/** S3Proxy on loopback, with one bucket whose objects survive a restart. */
public final class LocalS3 extends LocalServer {
    private static final String BUCKET = "bucket";
    private static final String KEY_ID = "local";
    private static final String SECRET = "local-secret";

    private LocalS3(int port, Path directory, List<String> command) {
        super(port, directory, command);
    }

    public static LocalS3 start() {
        Path directory = Scratch.directory("s3");
        int port = Ports.free();
        Properties properties = new Properties();
        properties.setProperty("s3proxy.endpoint", "http://" + Ports.HOST + ":" + port);
        properties.setProperty("s3proxy.authorization", "aws-v4");
        properties.setProperty("s3proxy.identity", KEY_ID);
        properties.setProperty("s3proxy.credential", SECRET);
        properties.setProperty("jclouds.provider", "filesystem");
        properties.setProperty("jclouds.identity", KEY_ID);
        properties.setProperty("jclouds.credential", SECRET);
        properties.setProperty(
                "jclouds.filesystem.basedir", directory.resolve("data").toString());
        Path file = directory.resolve("s3proxy.properties");
        try (OutputStream out = Files.newOutputStream(file)) {
            properties.store(out, null);
            Files.createDirectories(directory.resolve("data").resolve(BUCKET));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        LocalS3 s3 = new LocalS3(
                port,
                directory,
                List.of(
                        ChildProcess.JAVA,
                        "-Xmx256m",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-XX:-UsePerfData",
                        // S3Proxy sends standard error to its log, which must therefore go elsewhere.
                        "-Dorg.slf4j.simpleLogger.logFile=System.out",
                        "-cp",
                        ServerJars.classPath(),
                        "org.gaul.s3proxy.Main",
                        "--properties",
                        file.toString()));
        s3.launch();
        s3.awaitReady();
        return s3;
    }

    public String url(String prefix) {
        return "s3://" + BUCKET + "/" + prefix;
    }

    /** All that the AWS SDK needs, so that it looks nothing up elsewhere. */
    public Map<String, String> environment() {
        return Map.of(
                "AWS_ENDPOINT_URL_S3",
                "http://" + address(),
                "AWS_REGION",
                "us-east-1",
                "AWS_ACCESS_KEY_ID",
                KEY_ID,
                "AWS_SECRET_ACCESS_KEY",
                SECRET,
                "AWS_EC2_METADATA_DISABLED",
                "true");
    }

    @Override
    boolean isReady() {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port())) {
            return socket.isConnected();
        } catch (IOException notYet) {
            return false;
        }
    }
}
