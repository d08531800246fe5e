package dev.tally.decode.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import dev.tally.decode.Decoding;
import dev.tally.decode.FakeRegistry;
import dev.tally.fault.SettingException;
import dev.tally.fault.UnavailableException;
import dev.tally.mapping.WireFormat;
import dev.tally.support.Tls;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import javax.net.ssl.SSLParameters;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaRegistryTest {
    private static final String FIRST = "entity 101 view 1 2023-11-14T22:13:20.123Z";

    @AutoClose
    private final FakeRegistry registry = new FakeRegistry();

    private final Decoding clicks =
            decoding(new RegistrySettings(URI.create("http://me:s3%40c+t@" + registry.address() + "/")));

    SchemaRegistryTest() throws IOException {}

    private static Decoding decoding(RegistrySettings settings) {
        return new Decoding(Decoding.mapping(FakeRegistry.RULES, WireFormat.AUTO, true), "UTC", settings);
    }

    private static byte[] joined(byte[] prefix, byte[] body) {
        return ByteBuffer.allocate(prefix.length + body.length)
                .put(prefix)
                .put(body)
                .array();
    }

    @Test
    void confluentsOwnBytesAreReadInBothFramingsWithOneLookUpEach() {
        for (int round = 0; round < 2; round++) {
            for (int i = 0; i < FakeRegistry.RECORDS; i++) {
                clicks.headers.put("__value_schema_id", FakeRegistry.header(i));
                assertThat(clicks.decode(FakeRegistry.value(i)))
                        .isEqualTo("entity %d %s 1 2023-11-14T22:13:20.123Z", 101 + i, i % 2 == 0 ? "view" : "call");
            }
        }
        assertThat(registry.requests()).hasSize(5).doesNotHaveDuplicates();
    }

    @Test
    void aContextInTheUrlIsUsedInPlaceOfTheDefaultOne() {
        for (String path : registry.entries.keySet().toArray(String[]::new)) {
            registry.entries.put("/contexts/.site" + path, registry.entries.put(path, "{\"schema\": \"\\\"int\\\"\"}"));
        }
        Decoding inContext =
                decoding(new RegistrySettings(URI.create("http://" + registry.address() + "/contexts/.site")));

        assertThat(inContext.decode(FakeRegistry.value(0))).isEqualTo(FIRST);
        assertThat(registry.requests()).allMatch(path -> path.startsWith("/contexts/.site/"));
    }

    @Test
    void aGuidMayStandInFront() {
        assertThat(clicks.decode(joined(FakeRegistry.header(1), FakeRegistry.value(1))))
                .startsWith("entity 102 call");
    }

    @Test
    void theHeaderWinsOverABodyThatLooksFramed() {
        byte[] listingZero = joined(new byte[] {0, 0}, Arrays.copyOfRange(FakeRegistry.value(1), 3, 11));
        clicks.headers.put("__value_schema_id", FakeRegistry.header(1));

        assertThat(clicks.decode(listingZero)).startsWith("entity 0 view");
    }

    @Test
    void credentialsComeFromTheUrlOrAToken() {
        clicks.decode(FakeRegistry.value(0));
        decoding(new RegistrySettings(
                        URI.create("http://" + registry.address()), "t0ken", new Tls("--registry", null, null, null)))
                .decode(FakeRegistry.value(0));

        assertThat(registry.authorizations)
                .containsOnly(
                        "Basic " + Base64.getEncoder().encodeToString("me:s3@c+t".getBytes(UTF_8)), "Bearer t0ken");
    }

    @ParameterizedTest
    @ValueSource(ints = {200, 302, 401, 403, 404, 429, 503, FakeRegistry.SILENT})
    void anythingButAnAnswerIsWaitedOut(int status) {
        registry.failWith(status);
        assertThatThrownBy(() -> clicks.decode(FakeRegistry.value(0)))
                .isInstanceOf(UnavailableException.class)
                .hasMessageContaining("http://" + registry.address())
                .hasMessageNotContaining("s3");

        if (status == FakeRegistry.SILENT) {
            assertThatThrownBy(() -> clicks.decode(FakeRegistry.value(2))).isInstanceOf(UnavailableException.class);
            assertThat(registry.requests())
                    .as("a hanging registry is not waited for again at once")
                    .hasSizeLessThan(2);
        }

        registry.failWith(0);
        await().pollDelay(Duration.ZERO)
                .atMost(Duration.ofSeconds(30))
                .ignoreExceptionsInstanceOf(UnavailableException.class)
                .untilAsserted(
                        () -> assertThat(clicks.decode(FakeRegistry.value(0))).isEqualTo(FIRST));
    }

    @Test
    void aSchemaThatTheRegistryDeniesIsARejection() {
        assertThat(clicks.decode(new byte[] {0, 0, 0, 0, 99, 1}))
                .startsWith("unknown-schema: the registry has no schema 99");
        assertThat(clicks.decode(new byte[] {0, 0, 0})).startsWith("unknown-format");
    }

    @Test
    void aGuidIsRejectedByARegistryWithoutGuidsButNotByAFailingOne() {
        byte[] junk = new byte[20];
        Arrays.fill(junk, (byte) 1);
        registry.lacksGuids = true;
        registry.failWith(404);
        assertThatThrownBy(() -> clicks.decode(junk)).isInstanceOf(UnavailableException.class);

        registry.failWith(0);
        await().atMost(Duration.ofSeconds(30))
                .ignoreExceptionsInstanceOf(UnavailableException.class)
                .untilAsserted(() -> assertThat(clicks.decode(junk)).startsWith("unknown-schema"));
    }

    @Test
    void jsonSchemasAreReadAndOtherTypesAreNamed() {
        registry.entries.put("/schemas/ids/7", "{\"schemaType\": \"JSON\", \"schema\": \"{}\"}");
        registry.entries.put("/schemas/ids/8", "{\"schemaType\": \"XML\", \"schema\": \"\"}");
        byte[] json = "{\"listing\": {\"id\": 101}, \"action\": \"view\", \"at\": 1700000000123}".getBytes(UTF_8);

        assertThat(clicks.decode(joined(new byte[] {0, 0, 0, 0, 7}, json))).isEqualTo(FIRST);
        assertThat(clicks.decode(new byte[] {0, 0, 0, 0, 8, 0})).startsWith("unknown-format: schema 8 is XML");
    }

    @Test
    void anEarlierMappingIsDecodedAsItWasWhateverIsSetNow() {
        RegistrySettings settings = new RegistrySettings(URI.create("http://" + registry.address()));
        assertThat(new Decoding(Decoding.mapping(FakeRegistry.RULES, WireFormat.AUTO, false), "UTC", settings)
                        .decode(FakeRegistry.value(0)))
                .startsWith("unknown-schema");
        assertThatThrownBy(() -> decoding(null).decode(FakeRegistry.value(0))).isInstanceOf(UnavailableException.class);
    }

    @Test
    void tlsChecksTheServerAndPresentsAClientCertificate(@TempDir Path directory) throws Exception {
        Path keys = directory.resolve("keys.p12");
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        assertThat(new ProcessBuilder(
                                keytool,
                                "-genkeypair",
                                "-keyalg",
                                "EC",
                                "-dname",
                                "CN=test",
                                "-ext",
                                "san=ip:127.0.0.1",
                                "-keystore",
                                keys.toString(),
                                "-storepass",
                                "secret")
                        .start()
                        .waitFor())
                .isZero();
        byte[] certificate = KeyStore.getInstance(keys.toFile(), "secret".toCharArray())
                .getCertificate("mykey")
                .getEncoded();
        Path ca = Files.writeString(
                directory.resolve("ca.pem"),
                "-----BEGIN CERTIFICATE-----\n" + Base64.getMimeEncoder().encodeToString(certificate)
                        + "\n-----END CERTIFICATE-----\n");
        HttpsServer server = HttpsServer.create(FakeRegistry.FREE_PORT, 0);
        URI url = URI.create("https://127.0.0.1:" + server.getAddress().getPort());
        RegistrySettings both = new RegistrySettings(url, null, new Tls("--registry", ca, keys, "secret"));
        server.setHttpsConfigurator(new HttpsConfigurator(both.tls().context()) {
            @Override
            public void configure(HttpsParameters connection) {
                SSLParameters parameters = getSSLContext().getDefaultSSLParameters();
                parameters.setNeedClientAuth(true);
                connection.setSSLParameters(parameters);
            }
        });

        try (FakeRegistry secure = new FakeRegistry(server)) {
            assertThatThrownBy(() -> decoding(new RegistrySettings(url)).decode(FakeRegistry.value(0)))
                    .isInstanceOf(UnavailableException.class);
            assertThatThrownBy(() -> decoding(new RegistrySettings(url, null, new Tls("--registry", ca, null, null)))
                            .decode(FakeRegistry.value(0)))
                    .isInstanceOf(UnavailableException.class);
            assertThat(secure.requests()).isEmpty();
            assertThat(decoding(both).decode(FakeRegistry.value(0))).isEqualTo(FIRST);
        }
        assertThatThrownBy(() -> decoding(new RegistrySettings(url, null, new Tls("--registry", ca, keys, "wrong"))))
                .isInstanceOf(SettingException.class)
                .hasMessageContaining("--registry-keystore-password");
    }
}
