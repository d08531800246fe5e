package dev.tally.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.Provider;
import java.security.Security;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import javax.security.auth.callback.CallbackHandler;
import javax.security.sasl.SaslServer;
import javax.security.sasl.SaslServerFactory;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.jspecify.annotations.Nullable;

/** A broker's login module that checks Amazon MSK's IAM login: a Signature Version 4 under one made-up secret key. */
public final class IamLoginStandIn extends PlainLoginModule {
    public static final String MECHANISM = "AWS_MSK_IAM";
    public static final String SECRET_KEY = "made-up-secret-key";

    static {
        Provider provider = new Provider(MECHANISM, "1", "A stand-in for MSK") {};
        provider.put("SaslServerFactory." + MECHANISM, Factory.class.getName());
        Security.addProvider(provider);
    }

    /** Found by its name. */
    public static final class Factory implements SaslServerFactory {
        @Override
        public SaslServer createSaslServer(
                String mechanism, String protocol, String server, Map<String, ?> properties, CallbackHandler handler) {
            return new Server();
        }

        @Override
        public String[] getMechanismNames(Map<String, ?> properties) {
            return new String[] {MECHANISM};
        }
    }

    private static final class Server implements SaslServer {
        private boolean complete;

        @Override
        public byte[] evaluateResponse(byte[] response) {
            String payload = new String(response, UTF_8);
            try {
                complete = signatureOf(payload).equals(field(payload, "X-Amz-Signature"));
            } catch (GeneralSecurityException e) {
                throw new IllegalStateException(e);
            }
            if (!complete) {
                throw new SaslAuthenticationException("Access denied");
            }
            return "{\"version\": \"2020_10_22\", \"request-id\": \"1\"}".getBytes(UTF_8);
        }

        @Override
        public String getMechanismName() {
            return MECHANISM;
        }

        @Override
        public boolean isComplete() {
            return complete;
        }

        @Override
        public String getAuthorizationID() {
            return "tally";
        }

        @Override
        public byte[] unwrap(byte[] incoming, int offset, int length) {
            return Arrays.copyOfRange(incoming, offset, offset + length);
        }

        @Override
        public byte[] wrap(byte[] outgoing, int offset, int length) {
            return unwrap(outgoing, offset, length);
        }

        @Override
        public @Nullable Object getNegotiatedProperty(String name) {
            return null;
        }

        @Override
        public void dispose() {}
    }

    private static String signatureOf(String payload) throws GeneralSecurityException {
        String query = Stream.of(
                        "Action",
                        "X-Amz-Algorithm",
                        "X-Amz-Credential",
                        "X-Amz-Date",
                        "X-Amz-Expires",
                        "X-Amz-SignedHeaders")
                .map(name -> name + "=" + URLEncoder.encode(field(payload, name), UTF_8))
                .collect(Collectors.joining("&"));
        String request = String.join("\n", "GET", "/", query, "host:" + field(payload, "host"), "", "host", sha256(""));
        String scope = field(payload, "X-Amz-Credential").split("/", 2)[1];
        byte[] key = ("AWS4" + SECRET_KEY).getBytes(UTF_8);
        for (String part : scope.split("/", -1)) {
            key = hmac(key, part);
        }
        String signed = String.join("\n", "AWS4-HMAC-SHA256", field(payload, "X-Amz-Date"), scope, sha256(request));
        return HexFormat.of().formatHex(hmac(key, signed));
    }

    private static String field(String payload, String name) {
        Matcher value = Pattern.compile('"' + name.toLowerCase(Locale.ROOT) + "\"\\s*:\\s*\"([^\"]*)")
                .matcher(payload);
        if (!value.find()) {
            throw new SaslAuthenticationException("The payload lacks " + name);
        }
        return value.group(1);
    }

    private static String sha256(String text) throws GeneralSecurityException {
        return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
    }

    private static byte[] hmac(byte[] key, String text) throws GeneralSecurityException {
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(key, "HmacSHA256"));
        return mac.doFinal(text.getBytes(UTF_8));
    }
}
