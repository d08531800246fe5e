package dev.tally.it.operations;

import dev.tally.local.ChildProcess;
import dev.tally.local.Scratch;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;

/** Headless Firefox on one page. That page's server is its proxy for all other hosts, so it reaches only loopback. */
final class Firefox implements AutoCloseable {
    private static final String PREFERENCES = """
            user_pref("network.proxy.type", 1);
            user_pref("network.proxy.http", "127.0.0.1");
            user_pref("network.proxy.http_port", %1$d);
            user_pref("network.proxy.ssl", "127.0.0.1");
            user_pref("network.proxy.ssl_port", %1$d);
            user_pref("network.proxy.allow_bypass", false);
            user_pref("network.proxy.failover_direct", false);
            user_pref("network.dns.disabled", true);
            user_pref("network.trr.mode", 5);
            user_pref("network.captive-portal-service.enabled", false);
            user_pref("network.connectivity-service.enabled", false);
            user_pref("datareporting.policy.dataSubmissionEnabled", false);
            user_pref("browser.startup.homepage_override.mstone", "ignore");
            user_pref("fission.autostart", false);
            user_pref("dom.ipc.processPrelaunch.enabled", false);
            """;

    private final ChildProcess process;

    Firefox(String url) throws IOException {
        String program = Programs.find("firefox-esr").orElseGet(() -> Programs.need("firefox"));
        Path profile = Scratch.directory("firefox");
        Files.writeString(
                profile.resolve("user.js"),
                PREFERENCES.formatted(URI.create(url).getPort()));
        ProcessBuilder builder = new ProcessBuilder(
                        program, "--headless", "--no-remote", "--profile", profile.toString(), url)
                .redirectErrorStream(true)
                .redirectOutput(profile.resolve("log").toFile());
        builder.environment().put("HOME", profile.toString());
        builder.environment().put("MOZ_CRASHREPORTER_DISABLE", "1");
        // Should a connection escape the proxy, Firefox ends rather than make it.
        builder.environment().put("MOZ_DISABLE_NONLOCAL_CONNECTIONS", "1");
        process = ChildProcess.start(builder);
    }

    @Override
    public void close() {
        process.kill();
    }
}
