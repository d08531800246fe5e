package dev.tally.place;

import java.io.ByteArrayInputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.utils.Md5Utils;

/** One object of unknown length, holding a part in memory at a time. A small one takes a single request. */
final class S3Upload extends OutputStream {
    /** S3 takes 10,000 parts, so an object can reach 160 GB. */
    static final int PART_BYTES = 16 << 20;

    private final S3Client client;
    private final String bucket;
    private final String key;
    private final List<CompletedPart> parts = new ArrayList<>();
    private byte[] buffer = new byte[1 << 13];
    private int bufferedBytes;
    private @Nullable String multipartUploadId;

    S3Upload(S3Client client, String bucket, String key) {
        this.client = client;
        this.bucket = bucket;
        this.key = key;
    }

    @Override
    public void write(int value) {
        ensureCapacity();
        buffer[bufferedBytes++] = (byte) value;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        for (int done = 0; done < length; ) {
            ensureCapacity();
            int count = Math.min(length - done, buffer.length - bufferedBytes);
            System.arraycopy(bytes, offset + done, buffer, bufferedBytes, count);
            bufferedBytes += count;
            done += count;
        }
    }

    private void ensureCapacity() {
        if (bufferedBytes == PART_BYTES) {
            uploadPart();
        } else if (bufferedBytes == buffer.length) {
            buffer = Arrays.copyOf(buffer, 2 * bufferedBytes);
        }
    }

    private void uploadPart() {
        if (multipartUploadId == null) {
            multipartUploadId = client.createMultipartUpload(
                            create -> create.bucket(bucket).key(key))
                    .uploadId();
        }
        int number = parts.size() + 1;
        String eTag = client.uploadPart(
                        part -> part.bucket(bucket)
                                .key(key)
                                .uploadId(multipartUploadId)
                                .partNumber(number)
                                .contentMD5(md5()),
                        body())
                .eTag();
        parts.add(CompletedPart.builder().partNumber(number).eTag(eTag).build());
        bufferedBytes = 0;
    }

    void complete() {
        if (multipartUploadId == null) {
            client.putObject(put -> put.bucket(bucket).key(key).contentMD5(md5()), body());
            return;
        }
        uploadPart();
        client.completeMultipartUpload(complete ->
                complete.bucket(bucket).key(key).uploadId(multipartUploadId).multipartUpload(all -> all.parts(parts)));
        multipartUploadId = null;
    }

    void abortUnlessComplete() {
        try {
            if (multipartUploadId != null) {
                client.abortMultipartUpload(
                        abort -> abort.bucket(bucket).key(key).uploadId(multipartUploadId));
            }
        } catch (UncheckedIOException | SdkException second) {
            // The first failure is the one to report, and the parts are visible to no reader.
        }
    }

    private String md5() {
        return Md5Utils.md5AsBase64(bufferedBytes == buffer.length ? buffer : Arrays.copyOf(buffer, bufferedBytes));
    }

    private RequestBody body() {
        return RequestBody.fromContentProvider(
                () -> new ByteArrayInputStream(buffer, 0, bufferedBytes), bufferedBytes, "application/octet-stream");
    }
}
