package dev.tally.http.token;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import dev.tally.fault.TallyException;
import java.time.Instant;
import java.util.Date;
import java.util.List;

/** Makes scoped tokens with HS256. */
public final class TokenSigner {
    private TokenSigner() {}

    public static String sign(TokenScope scope, Instant expires, String secret) {
        SignedJWT token = new SignedJWT(
                new JWSHeader.Builder(JWSAlgorithm.HS256)
                        .type(JOSEObjectType.JWT)
                        .build(),
                new JWTClaimsSet.Builder()
                        .expirationTime(Date.from(expires))
                        .claim(TokenScope.KIND_CLAIM, scope.kind())
                        .claim(TokenScope.ENTITIES_CLAIM, List.copyOf(scope.entities()))
                        .build());
        try {
            token.sign(new MACSigner(secret.getBytes(UTF_8)));
        } catch (JOSEException e) {
            throw new TallyException("cannot sign the token: " + e.getMessage(), e);
        }
        return token.serialize();
    }
}
