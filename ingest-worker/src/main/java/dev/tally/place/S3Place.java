package dev.tally.place;

import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import dev.tally.fault.UnavailableException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.io.input.ProxyInputStream;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Objects under a prefix of a bucket. */
final class S3Place implements Place {
    static final String SCHEME = "s3://";

    private static final Set<String> TRANSIENT_ERROR_CODES =
            Set.of("RequestTimeout", "BadDigest", "IncompleteBody", "ExpiredToken", "OperationAborted", "NoSuchUpload");

    private final String bucket;
    private final String prefix;
    private final S3Client client;

    S3Place(String bucketAndPrefix, Map<String, String> environment) {
        String[] parts = bucketAndPrefix.split("/+", 2);
        bucket = parts[0];
        if (!bucket.matches("[\\w.-]+")) {
            throw new SettingException("an S3 place is s3://BUCKET or s3://BUCKET/PREFIX; its endpoint and "
                    + "credentials go in AWS_* variables");
        }
        prefix = asFolder(parts.length == 1 ? "" : parts[1]);
        client = S3Clients.create(environment);
    }

    private static String asFolder(String name) {
        return name.isEmpty() ? "" : (name + "/").replaceAll("/+", "/");
    }

    @Override
    public void write(String name, Content content) {
        S3Upload upload = new S3Upload(client, bucket, prefix + name);
        try {
            content.writeTo(upload);
            upload.complete();
        } catch (IOException | UncheckedIOException | SdkException e) {
            throw failure("write", name, e);
        } finally {
            upload.abortUnlessComplete();
        }
    }

    @Override
    public InputStream read(String name) {
        try {
            return new LengthCheckedInputStream(
                    client.getObject(get -> get.bucket(bucket).key(prefix + name)));
        } catch (NoSuchKeyException e) {
            throw new TallyException(url(name) + " does not exist", e);
        } catch (UncheckedIOException | SdkException e) {
            throw failure("read", name, e);
        }
    }

    @Override
    public List<Entry> list(String folder) {
        try {
            return client
                    .listObjectsV2Paginator(list -> list.bucket(bucket).prefix(prefix + asFolder(folder)))
                    .contents()
                    .stream()
                    .filter(object -> !object.key().endsWith("/"))
                    .map(object ->
                            new Entry(object.key().substring(prefix.length()), object.size(), object.lastModified()))
                    .sorted(Comparator.comparing(Entry::name))
                    .toList();
        } catch (UncheckedIOException | SdkException e) {
            throw failure("list", folder, e);
        }
    }

    @Override
    public void delete(String name) {
        try {
            client.deleteObject(delete -> delete.bucket(bucket).key(prefix + name));
        } catch (UncheckedIOException | SdkException e) {
            throw failure("delete", name, e);
        }
    }

    private TallyException failure(String action, String name, Exception cause) {
        String start = "cannot " + action + " " + url(name) + ": ";
        if (!(cause instanceof S3Exception response)) {
            return new UnavailableException(start + cause.getMessage(), cause);
        }
        int status = response.statusCode();
        String code = String.valueOf(response.awsErrorDetails().errorCode());
        String message = start + "S3 answered " + status + " " + code + ": "
                + response.awsErrorDetails().errorMessage();
        return status >= 500
                        || status == 408
                        || response.isThrottlingException()
                        || TRANSIENT_ERROR_CODES.contains(code)
                ? new UnavailableException(message, cause)
                : new SettingException(message, cause);
    }

    private String url(String name) {
        return SCHEME + bucket + "/" + prefix + name;
    }

    @Override
    public void close() {
        client.close();
    }

    @Override
    public String toString() {
        return url("");
    }

    /** The JDK's HTTP client takes a dropped connection for the end of the body. */
    private static final class LengthCheckedInputStream extends ProxyInputStream {
        private long remaining;

        LengthCheckedInputStream(ResponseInputStream<GetObjectResponse> body) {
            super(body);
            Long length = body.response().contentLength();
            remaining = length == null ? 0 : length;
        }

        @Override
        protected void afterRead(int count) throws IOException {
            if (count >= 0) {
                remaining -= count;
            } else if (remaining > 0) {
                throw new IOException("the connection to S3 was cut");
            }
        }

        @Override
        public long skip(long count) throws IOException {
            long skipped = super.skip(count);
            remaining -= skipped;
            return skipped;
        }
    }
}
