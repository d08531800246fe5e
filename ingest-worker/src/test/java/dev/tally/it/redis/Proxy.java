package dev.tally.it.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tally.it.Waiting;
import dev.tally.local.LocalRedis;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** A TCP proxy on loopback that breaks a connection just as a flush passes through it. */
final class Proxy implements AutoCloseable {
    private enum Fault {
        CUT,
        LOSE_REPLY,
        HOLD_REQUEST
    }

    /** Found only in a step that carries increments. */
    private static final String COUNTING = "\"lives\":[{";

    /** So that the worker has recovered from the last fault when it meets the next. */
    private static final int FLUSHES_SPARED = 3;

    private final ServerSocket listener;
    private final Set<Socket> clients = ConcurrentHashMap.newKeySet();
    private final Set<Socket> cut = ConcurrentHashMap.newKeySet();
    private final AtomicInteger untilFault = new AtomicInteger(-1);
    private final Random random = new Random(1);
    private volatile int targetPort;
    private volatile Fault fault;
    private volatile CompletableFuture<byte[]> struck;

    Proxy(LocalRedis target) throws IOException {
        moveTo(target);
        listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        inBackground(() -> {
            while (!listener.isClosed()) {
                Socket client = listener.accept();
                clients.add(client);
                inBackground(() -> serve(client));
            }
        });
    }

    String url() {
        return "redis://127.0.0.1:" + listener.getLocalPort();
    }

    /** As when a name is pointed elsewhere: connections that are open stay where they are. */
    void moveTo(LocalRedis target) {
        targetPort = target.port();
    }

    /** The connections that the client has not closed, whatever the proxy did to them. */
    int openConnections() {
        return clients.size();
    }

    /** Those of them that the proxy has ended. */
    long openAfterTheirCut() {
        return cut.stream().filter(clients::contains).count();
    }

    /** Redis gets a flush up to a random byte, and the client an end of stream. */
    void cutAFlush() {
        strike(Fault.CUT);
    }

    /** Redis gets a flush, and the client silence. */
    void loseAReply() {
        strike(Fault.LOSE_REPLY);
    }

    /** Returns the bytes of a flush that Redis did not get. */
    byte[] holdARequest() {
        return strike(Fault.HOLD_REQUEST);
    }

    /** Returns what Redis answers. */
    String deliver(byte[] request) throws IOException {
        try (Socket server = connect()) {
            server.getOutputStream().write(request);
            server.shutdownOutput();
            return new String(server.getInputStream().readAllBytes(), ISO_8859_1);
        }
    }

    private byte[] strike(Fault next) {
        fault = next;
        struck = new CompletableFuture<>();
        untilFault.set(FLUSHES_SPARED);
        return struck.orTimeout(Waiting.LIMIT.toSeconds(), TimeUnit.SECONDS).join();
    }

    private void serve(Socket client) throws IOException {
        try (client;
                Socket server = connect()) {
            client.setTcpNoDelay(true);
            CompletableFuture<Void> muted = new CompletableFuture<>();
            inBackground(() -> passReplies(server, client, muted));
            byte[] buffer = new byte[64 * 1024];
            for (int size; (size = client.getInputStream().read(buffer)) > 0; ) {
                // A request that is held must begin with a whole command, as it is delivered by itself.
                boolean fits = fault != Fault.HOLD_REQUEST || buffer[0] == '*';
                if (fits
                        && new String(buffer, 0, size, ISO_8859_1).contains(COUNTING)
                        && untilFault.getAndDecrement() == 0) {
                    muted.complete(null);
                    sabotage(client, server, buffer, size);
                } else {
                    server.getOutputStream().write(buffer, 0, size);
                }
            }
        } finally {
            clients.remove(client);
        }
    }

    private void sabotage(Socket client, Socket server, byte[] buffer, int size) throws IOException {
        Fault kind = fault;
        ByteArrayOutputStream held = new ByteArrayOutputStream();
        if (kind == Fault.HOLD_REQUEST) {
            held.write(buffer, 0, size);
            readUntilQuiet(client, held);
        } else {
            server.getOutputStream().write(buffer, 0, kind == Fault.CUT ? random.nextInt(size) : size);
        }
        struck.complete(held.toByteArray());
        if (kind != Fault.LOSE_REPLY) {
            cut.add(client);
            client.shutdownOutput();
            client.getInputStream().transferTo(OutputStream.nullOutputStream());
        }
    }

    private static void readUntilQuiet(Socket client, OutputStream held) throws IOException {
        client.setSoTimeout(200);
        try {
            client.getInputStream().transferTo(held);
        } catch (SocketTimeoutException awaitsItsReply) {
            client.setSoTimeout(0);
        }
    }

    private static void passReplies(Socket server, Socket client, CompletableFuture<Void> muted) throws IOException {
        byte[] buffer = new byte[64 * 1024];
        for (int size; (size = server.getInputStream().read(buffer)) > 0; ) {
            if (!muted.isDone()) {
                client.getOutputStream().write(buffer, 0, size);
            }
        }
        client.shutdownOutput();
    }

    private Socket connect() throws IOException {
        Socket server = new Socket(InetAddress.getLoopbackAddress(), targetPort);
        server.setTcpNoDelay(true);
        return server;
    }

    private interface SocketWork {
        void run() throws IOException;
    }

    private static void inBackground(SocketWork work) {
        Thread thread = new Thread(
                () -> {
                    try {
                        work.run();
                    } catch (IOException closed) {
                        // That is how a connection, and the listener, end.
                    }
                },
                "proxy");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() {
        try {
            listener.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
