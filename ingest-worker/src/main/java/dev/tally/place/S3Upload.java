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
    private int filled;
    private @Nullable String openUpload;

    S3Upload(S3Client client, String bucket, String key) {
        this.client = client;
        this.bucket = bucket;
        this.key = key;
    }

    @Override
    public void write(int value) {
        makeRoom();
        buffer[filled++] = (byte) value;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        for (int done = 0; done < length; ) {
            makeRoom();
            int count = Math.min(length - done, buffer.length - filled);
            System.arraycopy(bytes, offset + done, buffer, filled, count);
            filled += count;
            done += count;
        }
    }

    private void makeRoom() {
        if (filled == PART_BYTES) {
            sendPart();
        } else if (filled == buffer.length) {
            buffer = Arrays.copyOf(buffer, 2 * filled);
        }
    }

    private void sendPart() {
        if (openUpload == null) {
            openUpload = client.createMultipartUpload(
                            create -> create.bucket(bucket).key(key))
                    .uploadId();
        }
        int number = parts.size() + 1;
        String tag = client.uploadPart(
                        part -> part.bucket(bucket)
                                .key(key)
                                .uploadId(openUpload)
                                .partNumber(number)
                                .contentMD5(md5()),
                        body())
                .eTag();
        parts.add(CompletedPart.builder().partNumber(number).eTag(tag).build());
        filled = 0;
    }

    void complete() {
        if (openUpload == null) {
            client.putObject(put -> put.bucket(bucket).key(key).contentMD5(md5()), body());
            return;
        }
        sendPart();
        client.completeMultipartUpload(complete ->
                complete.bucket(bucket).key(key).uploadId(openUpload).multipartUpload(all -> all.parts(parts)));
        openUpload = null;
    }

    void abortUnlessComplete() {
        try {
            if (openUpload != null) {
                client.abortMultipartUpload(
                        abort -> abort.bucket(bucket).key(key).uploadId(openUpload));
            }
        } catch (UncheckedIOException | SdkException second) {
            // The first failure is the one to report, and the parts are visible to no reader.
        }
    }

    private String md5() {
        return Md5Utils.md5AsBase64(filled == buffer.length ? buffer : Arrays.copyOf(buffer, filled));
    }

    private RequestBody body() {
        return RequestBody.fromContentProvider(
                () -> new ByteArrayInputStream(buffer, 0, filled), filled, "application/octet-stream");
    }
}
