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
import java.util.Optional;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Whom a TLS client trusts, and the words for a server that it does not. */
public final class Certificates {
    private Certificates() {}

    /** Trusts the certificates of a PEM file, which the user gave as {@code setting}. */
    public static SSLContext trusting(@Nullable Path caFile, String setting, KeyManager @Nullable [] ownKeys) {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(ownKeys, caFile == null ? null : trustManagers(caFile), null);
            return context;
        } catch (IOException | GeneralSecurityException e) {
            throw new SettingException(setting + " " + caFile + " does not hold PEM certificates: " + e, e);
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
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(store);
        return trust.getTrustManagers();
    }

    /** Empty if the failure has another cause. {@code trustSetting} is where the user names an authority. */
    public static Optional<SettingException> refusal(String server, String trustSetting, Throwable failure) {
        boolean overCertificate = false;
        Throwable root = failure;
        while (root.getCause() != null) {
            root = root.getCause();
            overCertificate |= root instanceof CertificateException;
        }
        if (!overCertificate) {
            return Optional.empty();
        }
        // The JDK has no type for a wrong host.
        String reason = String.valueOf(root.getMessage());
        String fault = reason.startsWith("No name matching") || reason.startsWith("No subject alternative")
                ? "is for another host"
                : "is not trusted (see " + trustSetting + ")";
        return Optional.of(new SettingException("The certificate of " + server + " " + fault + ": " + reason, failure));
    }
}
