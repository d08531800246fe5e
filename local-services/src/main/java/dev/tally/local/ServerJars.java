package dev.tally.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Objects;

/** The jars of the servers that run in JVMs of their own. */
final class ServerJars {
    private ServerJars() {}

    /** This module, and the jars that the build listed. */
    static String classPath() {
        try (InputStream jars = ServerJars.class.getResourceAsStream("broker.classpath")) {
            Objects.requireNonNull(jars, "broker.classpath is made by the Maven build");
            Path own = Path.of(ServerJars.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
            return own + File.pathSeparator + new String(jars.readAllBytes(), UTF_8).strip();
        } catch (IOException | URISyntaxException e) {
            throw new IllegalStateException("cannot find the servers' jars", e);
        }
    }
}
