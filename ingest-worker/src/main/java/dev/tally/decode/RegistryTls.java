package dev.tally.decode;

import dev.tally.fault.SettingException;
import dev.tally.support.Certificates;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Objects;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** Whom a registry's client trusts, and how it proves who it is. */
final class RegistryTls {
    private RegistryTls() {}

    static SSLContext context(RegistrySettings settings) {
        String password = Objects.requireNonNullElse(settings.keyStorePassword(), "");
        return Certificates.trusting(
                settings.caFile(),
                "--registry-ca",
                settings.keyStore() == null ? null : keys(settings.keyStore(), password.toCharArray()));
    }

    private static KeyManager[] keys(Path file, char[] password) {
        try {
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(KeyStore.getInstance(file.toFile(), password), password);
            return keys.getKeyManagers();
        } catch (IOException | GeneralSecurityException e) {
            throw new SettingException(
                    "--registry-keystore " + file + " is not a PKCS #12 file that --registry-keystore-password opens",
                    e);
        }
    }
}
