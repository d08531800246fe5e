package dev.tally.it.redis;

import dev.tally.local.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** A self-signed certificate. {@link #LOOPBACK} is for 127.0.0.1, and so not for localhost. */
record Certificate(Path keyStore, Path pem, Path keyPem) {
    static final String STORE_PASSWORD = "changeit";
    static final Certificate LOOPBACK = make("ip:127.0.0.1");

    static Certificate make(String alternativeName) {
        Path directory = Scratch.directory("tls");
        Path file = directory.resolve("server.p12");
        List<String> keytool = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(), "-keystore", file.toString()));
        keytool.addAll(List.of(("-genkeypair -alias server -keyalg EC -dname CN=test -ext san=" + alternativeName
                        + " -J-XX:TieredStopAtLevel=1 -storepass " + STORE_PASSWORD)
                .split(" ")));
        try {
            new ProcessBuilder(keytool).start().waitFor();
            KeyStore store = KeyStore.getInstance(file.toFile(), STORE_PASSWORD.toCharArray());
            byte[] key = store.getKey("server", STORE_PASSWORD.toCharArray()).getEncoded();
            return new Certificate(
                    file,
                    write(
                            directory.resolve("server.pem"),
                            "CERTIFICATE",
                            store.getCertificate("server").getEncoded()),
                    write(directory.resolve("server.key"), "PRIVATE KEY", key));
        } catch (IOException | InterruptedException | GeneralSecurityException e) {
            throw new AssertionError("cannot make a certificate", e);
        }
    }

    private static Path write(Path file, String label, byte[] der) throws IOException {
        String text = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
        return Files.writeString(file, "-----BEGIN " + label + "-----\n" + text + "\n-----END " + label + "-----\n");
    }
}
