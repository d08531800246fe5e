package dev.tally.http.token;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.KeySourceException;
import com.nimbusds.jose.jwk.JWKMatcher;
import com.nimbusds.jose.jwk.JWKSelector;
import com.nimbusds.jose.jwk.source.JWKSource;
import com.nimbusds.jose.jwk.source.JWKSourceBuilder;
import com.nimbusds.jose.jwk.source.RateLimitReachedException;
import com.nimbusds.jose.proc.BadJOSEException;
import com.nimbusds.jose.proc.DefaultJOSEObjectTypeVerifier;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jose.util.DefaultResourceRetriever;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.nimbusds.jwt.proc.DefaultJWTProcessor;
import com.nimbusds.jwt.proc.ExpiredJWTException;
import dev.tally.fault.SettingException;
import dev.tally.fault.UnavailableException;
import java.net.MalformedURLException;
import java.net.URI;
import java.security.Key;
import java.text.ParseException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks a JWT against the server's keys, and reads its scope. Thread-safe. */
public final class TokenVerifier {
    private static final Logger LOG = LoggerFactory.getLogger(TokenVerifier.class);
    private static final Set<JWSAlgorithm> PUBLIC_KEY_ALGORITHMS = Set.of(JWSAlgorithm.RS256, JWSAlgorithm.ES256);

    private static final int FETCH_TIMEOUT_MILLIS = 3_000;
    private static final int MAX_JWKS_BYTES = 512 * 1024;
    private static final Duration JWKS_KEPT = Duration.ofMinutes(5);
    private static final Duration JWKS_KEPT_IN_OUTAGE = Duration.ofHours(1);
    /** A token that names an unknown key causes a fetch. The library allows two in this time. */
    private static final Duration FETCH_INTERVAL = Duration.ofSeconds(5);

    /** Any time since 1978, if written in milliseconds, reads as later than this. */
    private static final Instant LATEST_EXPIRY = Instant.parse("9999-12-31T23:59:59Z");

    private final DefaultJWTProcessor<SecurityContext> processor = new DefaultJWTProcessor<>();
    private final List<SecretKeySpec> secrets;
    private final @Nullable JWKSource<SecurityContext> published;

    public TokenVerifier(TokenKeys keys) {
        secrets = keys.secrets().stream()
                .map(secret -> new SecretKeySpec(secret.getBytes(UTF_8), "HmacSHA256"))
                .toList();
        published = keys.jwks() == null ? null : sourceAt(keys.jwks());

        processor.setJWSKeySelector((header, context) -> keysFor(header));
        processor.setJWSTypeVerifier(
                new DefaultJOSEObjectTypeVerifier<>(JOSEObjectType.JWT, new JOSEObjectType("at+jwt"), null));
    }

    private static JWKSource<SecurityContext> sourceAt(URI address) {
        var retriever = new DefaultResourceRetriever(FETCH_TIMEOUT_MILLIS, FETCH_TIMEOUT_MILLIS, MAX_JWKS_BYTES);
        try {
            return JWKSourceBuilder.<SecurityContext>create(address.toURL(), retriever)
                    .cache(JWKS_KEPT.toMillis(), 2L * FETCH_TIMEOUT_MILLIS)
                    .refreshAheadCache(false)
                    .rateLimited(FETCH_INTERVAL.toMillis())
                    .outageTolerant(JWKS_KEPT_IN_OUTAGE.toMillis())
                    .healthReporting(report -> {
                        if (report.getException() != null) {
                            LOG.warn(
                                    "Cannot fetch the keys of --jwks: {}",
                                    report.getException().getMessage());
                        }
                    })
                    .build();
        } catch (MalformedURLException e) {
            throw new SettingException("--jwks must be a URL", e);
        }
    }

    /** May wait for the JWKS address, and throws UnavailableException if its keys are needed and cannot be had. */
    public TokenScope verify(String token) throws InvalidTokenException {
        JWTClaimsSet claims;
        try {
            claims = processor.process(SignedJWT.parse(token), null);
        } catch (ExpiredJWTException e) {
            throw expired();
        } catch (KeySourceException e) {
            throw new UnavailableException("the keys that tokens are checked with cannot be fetched", e);
        } catch (ParseException | BadJOSEException | JOSEException | RuntimeException e) {
            // The parser meets text from anyone, and not all that it throws is declared.
            throw new InvalidTokenException("the token is not valid, or not signed with one of the server's keys");
        }
        if (claims.getExpirationTime() == null) {
            throw new InvalidTokenException("the token must have the claim exp");
        }
        if (claims.getExpirationTime().toInstant().isAfter(LATEST_EXPIRY)) {
            throw new InvalidTokenException("the token's exp must be in seconds since 1970, not milliseconds");
        }
        // The library allows a minute for clocks that differ, which is wanted only for nbf.
        if (!claims.getExpirationTime().toInstant().isAfter(Instant.now())) {
            throw expired();
        }
        return scopeOf(claims);
    }

    /** Each algorithm has its own keys, so a public key can never serve as a shared secret. */
    private List<? extends Key> keysFor(JWSHeader header) throws KeySourceException {
        if (header.getAlgorithm().equals(JWSAlgorithm.HS256)) {
            return secrets;
        }
        if (published == null) {
            return List.of();
        }
        try {
            return new JWSVerificationKeySelector<>(PUBLIC_KEY_ALGORITHMS, published).selectJWSKeys(header, null);
        } catch (RateLimitReachedException e) {
            // Throws again unless keys are at hand. If they are, the token names none of them.
            published.get(new JWKSelector(new JWKMatcher.Builder().build()), null);
            return List.of();
        }
    }

    private static TokenScope scopeOf(JWTClaimsSet claims) throws InvalidTokenException {
        if (!(claims.getClaim(TokenScope.KIND_CLAIM) instanceof String kind) || kind.isEmpty()) {
            throw new InvalidTokenException("the token must have the claim kind, a name");
        }
        if (!(claims.getClaim(TokenScope.ENTITIES_CLAIM) instanceof List<?> ids)) {
            throw new InvalidTokenException("the token must have the claim entities, a list of ids");
        }
        Set<String> entities = new HashSet<>();
        for (Object id : ids) {
            // The store keeps the sum over all entities under the empty id.
            if (!(id instanceof String || id instanceof Long) || id.equals("")) {
                throw new InvalidTokenException(
                        "the token's entities must be whole numbers, or text that is not empty");
            }
            entities.add(id.toString());
        }
        return new TokenScope(kind, entities);
    }

    private static InvalidTokenException expired() {
        return new InvalidTokenException("the token has expired");
    }
}
