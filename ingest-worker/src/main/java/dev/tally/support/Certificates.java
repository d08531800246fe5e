package dev.tally.support;

import dev.tally.fault.SettingException;
import java.security.cert.CertificateException;
import java.util.Optional;

/** Explains why a TLS client rejected a server's certificate. */
public final class Certificates {
    private Certificates() {}

    /** Empty if the failure has another cause. {@code trustSetting} is where the user names an authority. */
    public static Optional<SettingException> refusal(String server, String trustSetting, Throwable failure) {
        boolean causedByCertificate = false;
        Throwable root = failure;
        while (root.getCause() != null) {
            root = root.getCause();
            causedByCertificate |= root instanceof CertificateException;
        }
        if (!causedByCertificate) {
            return Optional.empty();
        }
        // The JDK has no type for a wrong host.
        String reason = String.valueOf(root.getMessage());
        String problem = reason.startsWith("No name matching") || reason.startsWith("No subject alternative")
                ? "is for another host"
                : "is not trusted (see " + trustSetting + ")";
        return Optional.of(
                new SettingException("The certificate of " + server + " " + problem + ": " + reason, failure));
    }
}
