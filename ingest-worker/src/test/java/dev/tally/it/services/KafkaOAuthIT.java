package dev.tally.it.services;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.tally.it.Shared;
import dev.tally.it.Site;
import dev.tally.it.Tally;
import dev.tally.local.LocalKafka;
import dev.tally.local.Scratch;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.interfaces.RSAPublicKey;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** The jar logs in to a broker that checks signed tokens, which a token endpoint on loopback hands out. */
class KafkaOAuthIT {
    private static final String PACKAGE = "org.apache.kafka.common.security.oauthbearer.";
    private static final String LOGIN = PACKAGE + "OAuthBearerLoginModule required;";
    private static final String SECRET = "client-s3cret";

    private volatile boolean endpointDown;

    @Test
    void logsInWaitsForAnEndpointThatIsDownAndNamesAWrongSecret() throws IOException, GeneralSecurityException {
        KeyPair key = KeyPairGenerator.getInstance("RSA").generateKeyPair();
        String token = tokenSignedBy(key);
        HttpServer endpoint = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        endpoint.createContext("/token", exchange -> answer(exchange, token));
        endpoint.start();
        String url = "http://127.0.0.1:" + endpoint.getAddress().getPort() + "/token";
        try (LocalKafka kafka = brokerTrusting(key);
                Site site = new Site(kafka, Shared.redis().url()).createTopic(1).createReplayTopic()) {
            site.set("--shards", "2").set("--kafka", kafka.secureAddress());
            site.send(200);
            site.sendRecords(List.of(new ProducerRecord<>(site.topic(), new byte[] {1})));

            logInWithSecret(site, url, SECRET + "s");
            assertThat(site.call("run", "--until-caught-up")
                            .assertFailure(2, "Cannot log in", "401", "invalid_client")
                            .err())
                    .doesNotContain(SECRET);

            logInWithSecret(site, url, SECRET);
            endpointDown = true;
            Tally worker = site.spawn("run", "--until-caught-up");
            worker.awaitLog("Cannot log in", "503");
            endpointDown = false;
            assertThat(worker.await().assertSuccess().err()).doesNotContain(SECRET, token);
            site.assertExact();
            assertThat(site.deadLetters()).hasSize(1);

            Path assertion = Files.writeString(Scratch.directory("oauth").resolve("assertion"), token);
            logIn(
                    site,
                    url,
                    "sasl.oauthbearer.jwt.retriever.class=" + PACKAGE + "JwtBearerJwtRetriever",
                    "sasl.oauthbearer.assertion.file="
                            + Path.of("").toAbsolutePath().relativize(assertion));
            site.send(100);
            site.catchUp();
            site.assertExact();

            endpoint.stop(0);
            logInWithSecret(site, url, SECRET);
            site.start("run").awaitLog("Cannot log in", "Connection refused");
        } finally {
            endpoint.stop(0);
        }
    }

    private static void logInWithSecret(Site site, String url, String secret) {
        logIn(
                site,
                url,
                "sasl.oauthbearer.client.credentials.client.id=tally",
                "sasl.oauthbearer.client.credentials.client.secret=" + secret);
    }

    private static void logIn(Site site, String url, String... credentials) {
        Stream<String> common = Stream.of(
                "security.protocol=SASL_PLAINTEXT",
                "sasl.mechanism=OAUTHBEARER",
                "sasl.jaas.config=" + LOGIN,
                "sasl.login.callback.handler.class=" + PACKAGE + "OAuthBearerLoginCallbackHandler",
                "sasl.oauthbearer.token.endpoint.url=" + url,
                "sasl.login.retry.backoff.max.ms=200");
        site.set("-X", Stream.concat(common, Stream.of(credentials)).toArray(String[]::new));
    }

    private void answer(HttpExchange exchange, String token) throws IOException {
        try (exchange) {
            String basic = "Basic " + Base64.getEncoder().encodeToString(("tally:" + SECRET).getBytes(UTF_8));
            boolean known = basic.equals(exchange.getRequestHeaders().getFirst("Authorization"))
                    || new String(exchange.getRequestBody().readAllBytes(), UTF_8).contains("assertion=" + token);
            int status = endpointDown ? 503 : known ? 200 : 401;
            byte[] body = (status == 200
                            ? "{\"access_token\": \"" + token + "\"}"
                            : "{\"error\": \"invalid_client\", \"error_description\": \"no\"}")
                    .getBytes(UTF_8);
            exchange.sendResponseHeaders(status, body.length);
            exchange.getResponseBody().write(body);
        }
    }

    private static String tokenSignedBy(KeyPair key) throws GeneralSecurityException {
        long now = Instant.now().getEpochSecond();
        String claims = """
                {"sub": "tally", "iss": "stand-in", "aud": "kafka", "iat": %d, "exp": %d}""".formatted(now, now + 3600);
        String signed =
                encode("{\"alg\": \"RS256\", \"kid\": \"1\"}".getBytes(UTF_8)) + "." + encode(claims.getBytes(UTF_8));
        Signature signature = Signature.getInstance("SHA256withRSA");
        signature.initSign(key.getPrivate());
        signature.update(signed.getBytes(UTF_8));
        return signed + "." + encode(signature.sign());
    }

    private static String encode(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }

    private static LocalKafka brokerTrusting(KeyPair key) throws IOException {
        RSAPublicKey rsa = (RSAPublicKey) key.getPublic();
        String keySet = """
                {"keys": [{"kty": "RSA", "kid": "1", "n": "%s", "e": "%s"}]}""".formatted(
                        encode(rsa.getModulus().toByteArray()),
                        encode(rsa.getPublicExponent().toByteArray()));
        String keys = Files.writeString(Scratch.directory("oauth").resolve("jwks"), keySet)
                .toUri()
                .toString();
        String listener = "listener.name.sasl_plaintext.oauthbearer.";
        return LocalKafka.startSecure(
                "SASL_PLAINTEXT",
                Map.of(
                        "sasl.enabled.mechanisms",
                        "OAUTHBEARER",
                        "sasl.oauthbearer.jwks.endpoint.url",
                        keys,
                        "sasl.oauthbearer.expected.audience",
                        "kafka",
                        "sasl.oauthbearer.expected.issuer",
                        "stand-in",
                        listener + "sasl.jaas.config",
                        LOGIN,
                        listener + "sasl.server.callback.handler.class",
                        PACKAGE + "OAuthBearerValidatorCallbackHandler"),
                "-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls=" + keys);
    }
}
