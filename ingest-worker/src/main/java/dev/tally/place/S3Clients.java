package dev.tally.place;

import dev.tally.fault.SettingException;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;

/** Sets up the SDK from a call's environment. What that does not say, the SDK looks up in its usual places. */
final class S3Clients {
    private S3Clients() {}

    static S3Client create(Map<String, String> environment) {
        // Many S3-compatible servers refuse the SDK's trailing checksums, so uploads carry Content-MD5 instead.
        S3ClientBuilder builder = S3Client.builder()
                .httpClientBuilder(UrlConnectionHttpClient.builder()
                        .connectionTimeout(Duration.ofSeconds(5))
                        .socketTimeout(Duration.ofSeconds(30)))
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .serviceConfiguration(s3 -> s3.chunkedEncodingEnabled(false));
        firstSet(environment, "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL")
                .ifPresent(url -> builder.endpointOverride(endpoint(url))
                        .forcePathStyle(true)
                        .region(Region.US_EAST_1));
        firstSet(environment, "AWS_REGION", "AWS_DEFAULT_REGION")
                .map(Region::of)
                .ifPresent(builder::region);
        credentials(environment).map(StaticCredentialsProvider::create).ifPresent(builder::credentialsProvider);
        try {
            return builder.build();
        } catch (SdkClientException e) {
            throw new SettingException("cannot set up S3 (is AWS_REGION set?): " + e.getMessage(), e);
        }
    }

    private static URI endpoint(String url) {
        try {
            URI uri = URI.create(url);
            if (url.matches("(?i)https?://.+")) {
                return uri;
            }
        } catch (IllegalArgumentException malformed) {
            // Its message would repeat a password in the URL.
        }
        throw new SettingException("AWS_ENDPOINT_URL must be a URL that begins with http:// or https://");
    }

    private static Optional<AwsCredentials> credentials(Map<String, String> environment) {
        return firstSet(environment, "AWS_ACCESS_KEY_ID")
                .flatMap(id -> firstSet(environment, "AWS_SECRET_ACCESS_KEY")
                        .map(secret -> firstSet(environment, "AWS_SESSION_TOKEN")
                                .<AwsCredentials>map(token -> AwsSessionCredentials.create(id, secret, token))
                                .orElseGet(() -> AwsBasicCredentials.create(id, secret))));
    }

    private static Optional<String> firstSet(Map<String, String> environment, String... names) {
        return Stream.of(names)
                .map(environment::get)
                .filter(Objects::nonNull)
                .map(String::strip)
                .filter(value -> !value.isEmpty())
                .findFirst();
    }
}
