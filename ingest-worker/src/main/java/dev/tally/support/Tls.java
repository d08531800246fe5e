package dev.tally.support;

import dev.tally.fault.SettingException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.Objects;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * Whom a client trusts, and how it proves who it is.
 *
 * @param flag the server's flag, with which the flags of these files begin
 * @param caFile PEM certificates to trust in place of the JVM's
 * @param keyStore a PKCS #12 file with the client's own certificate and key
 */
public record Tls(
        String flag,
        @Nullable Path caFile,
        @Nullable Path keyStore,
        @Nullable String keyStorePassword) {
    public boolean hasFiles() {
        return caFile != null || keyStore != null;
    }

    public SSLContext context() {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(
                    keyStore == null ? null : keyManagers(keyStore),
                    caFile == null ? null : trustManagers(caFile),
                    null);
            return context;
        } catch (IOException | GeneralSecurityException e) {
            throw new SettingException(flag + "-ca " + caFile + " does not hold PEM certificates: " + e, e);
        }
    }

    private KeyManager[] keyManagers(Path file) {
        char[] password = Objects.requireNonNullElse(keyStorePassword, "").toCharArray();
        try {
            KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            factory.init(KeyStore.getInstance(file.toFile(), password), password);
            return factory.getKeyManagers();
        } catch (IOException | GeneralSecurityException e) {
            throw new SettingException(
                    flag + "-keystore " + file + " is not a PKCS #12 file that " + flag + "-keystore-password opens",
                    e);
        }
    }

    private static TrustManager[] trustManagers(Path caFile) throws IOException, GeneralSecurityException {
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        try (InputStream pem = Files.newInputStream(caFile)) {
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
                store.setCertificateEntry("ca" + store.size(), certificate);
            }
        }
        if (store.size() == 0) {
            throw new CertificateException("the file is empty");
        }
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(store);
        return factory.getTrustManagers();
    }

    /** Without the password. */
    @Override
    public String toString() {
        return "TLS for " + flag;
    }
}
