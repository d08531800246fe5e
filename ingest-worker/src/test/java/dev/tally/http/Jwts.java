package dev.tally.http;

import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.Base64;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Makes tokens without the library that checks them. Apostrophes stand for quotes. */
public final class Jwts {
    public static final String SECRET = "0123456789abcdef0123456789abcdef";

    private Jwts() {}

    public static String claims(String agency, long secondsLeft) {
        return "{'exp':" + (Instant.now().getEpochSecond() + secondsLeft) + ",'kind':'agency','entities':['" + agency
                + "']}";
    }

    public static String of(String agency) {
        return hs256(claims(agency, 3_600), SECRET);
    }

    public static String hs256(String claims, String secret) {
        String signed = content("{'alg':'HS256','typ':'JWT'}", claims);
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(secret.getBytes(StandardCharsets.UTF_8), "HmacSHA256"));
            return signed + "." + encode(mac.doFinal(signed.getBytes(StandardCharsets.UTF_8)));
        } catch (GeneralSecurityException e) {
            throw new AssertionError(e);
        }
    }

    public static String unsigned(String claims) {
        return content("{'alg':'none'}", claims) + ".";
    }

    public static String content(String header, String claims) {
        return Stream.of(header, claims)
                .map(json -> encode(json.replace('\'', '"').getBytes(StandardCharsets.UTF_8)))
                .collect(Collectors.joining("."));
    }

    public static String encode(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }
}
