package dev.tally.benchmarks.year;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tally.local.Ports;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.eclipse.jetty.http.HttpException;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.http.HttpParser;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.http.HttpVersion;
import org.jspecify.annotations.Nullable;

/** An HTTP client that does as little as a load generator does, so that the time taken is the server's. */
final class KeptConnection implements AutoCloseable, HttpParser.ResponseHandler {
    private static final int MAX_ANSWER_BYTES = 1 << 20;

    private final Socket socket;
    private final HttpParser parser = new HttpParser(this);
    private final byte[] received = new byte[64 * 1024];
    private final ByteBuffer body = ByteBuffer.allocate(MAX_ANSWER_BYTES);
    private int status;

    KeptConnection(int port) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setTcpNoDelay(true);
        parser.setHeaderCacheSize(0);
    }

    static byte[] request(String path) {
        return ("GET " + path + " HTTP/1.1\r\nHost: " + Ports.HOST + "\r\n\r\n").getBytes(ISO_8859_1);
    }

    /** Returns once the whole answer has come. */
    void exchange(byte[] request) throws IOException {
        parser.reset();
        body.clear();
        status = 0;
        socket.getOutputStream().write(request);
        while (!parser.isComplete()) {
            int length = socket.getInputStream().read(received);
            if (length < 0) {
                throw new EOFException("The server closed the connection");
            }
            parser.parseNext(ByteBuffer.wrap(received, 0, length));
        }
        if (status != HttpStatus.OK_200) {
            throw new IOException("The server answered " + status + ": " + new String(body(), ISO_8859_1));
        }
    }

    /** Of the last answer. */
    byte[] body() {
        return Arrays.copyOf(body.array(), body.position());
    }

    @Override
    public void startResponse(HttpVersion version, int status, @Nullable String reason) {
        this.status = status;
    }

    @Override
    public boolean content(ByteBuffer part) {
        body.put(part);
        return false;
    }

    @Override
    public void parsedHeader(HttpField field) {}

    @Override
    public boolean headerComplete() {
        return false;
    }

    @Override
    public boolean contentComplete() {
        return false;
    }

    @Override
    public boolean messageComplete() {
        return true;
    }

    @Override
    public void earlyEOF() {
        status = 0;
    }

    @Override
    public void badMessage(HttpException failure) {
        status = 0;
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
