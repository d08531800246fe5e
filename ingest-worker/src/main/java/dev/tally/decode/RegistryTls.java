package dev.tally.decode;

import dev.tally.fault.SettingException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Objects;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;

/** Whom a registry's client trusts, and how it proves who it is. */
final class RegistryTls {
    private RegistryTls() {}

    static SSLContext context(RegistrySettings settings) {
        String password = Objects.requireNonNullElse(settings.keyStorePassword(), "");
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(
                    settings.keyStore() == null ? null : keys(settings.keyStore(), password.toCharArray()),
                    settings.caFile() == null ? null : trust(settings.caFile()),
                    null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new SettingException("TLS cannot be set up for the registry: " + e.getMessage(), e);
        }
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

    private static TrustManager[] trust(Path file) {
        try (InputStream pem = Files.newInputStream(file)) {
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
                store.setCertificateEntry("ca" + store.size(), certificate);
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(store);
            return trust.getTrustManagers();
        } catch (IOException | GeneralSecurityException e) {
            throw new SettingException("--registry-ca " + file + " does not hold PEM certificates", e);
        }
    }
}
