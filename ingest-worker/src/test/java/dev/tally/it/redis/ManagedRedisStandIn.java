package dev.tally.it.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tally.local.LocalRedis;
import dev.tally.redis.Script;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** A real Redis behind a proxy that imposes a service's limits: on what scripts may call, and on what INFO shows. */
final class ManagedRedisStandIn implements AutoCloseable {
    /** Goes on a script's first line of code, to refuse each call for which a Lua condition holds. */
    private static final String GUARD = """
            local real = redis
            local function guarded(call, refuse)
              return function(command, key, ...)
                if %s then return refuse({err = '%s'}) end
                if key == nil then return call(command) end
                return call(command, key, ...)
              end
            end
            local redis = setmetatable({call = guarded(real.call, error), pcall = guarded(real.pcall, function(e) return e end)},
              {__index = real, __tostring = function() return tostring(real) end})
            """;

    volatile int maxArguments = Integer.MAX_VALUE;

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final Map<String, String> guardedSources = new ConcurrentHashMap<>();
    private final LocalRedis server;
    private final String guard;
    private final UnaryOperator<String> info;

    ManagedRedisStandIn(LocalRedis server, String refusedIf, String refusal, UnaryOperator<String> info)
            throws IOException {
        this.server = server;
        this.guard = GUARD.formatted(refusedIf, refusal).replace('\n', ' ');
        this.info = info;
        inBackground(() -> {
            while (true) {
                Socket client = listener.accept();
                inBackground(() -> relay(client));
            }
        });
    }

    String url() {
        return "redis://127.0.0.1:" + listener.getLocalPort();
    }

    private void relay(Socket client) throws IOException {
        try (client;
                Socket upstream = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
            client.setTcpNoDelay(true);
            InputStream requests = new BufferedInputStream(client.getInputStream());
            InputStream replies = new BufferedInputStream(upstream.getInputStream());
            while (true) {
                List<String> words = new ArrayList<>();
                read(requests, words);
                if (words.size() > maxArguments) {
                    client.getOutputStream().write("-ERR too many arguments\r\n".getBytes(ISO_8859_1));
                    continue;
                }
                upstream.getOutputStream().write(encode(withGuard(words)).getBytes(ISO_8859_1));
                List<String> texts = new ArrayList<>();
                String reply = read(replies, texts);
                client.getOutputStream()
                        .write((words.get(0).equals("INFO") ? bulk(info.apply(texts.get(0))) : reply)
                                .getBytes(ISO_8859_1));
            }
        }
    }

    private List<String> withGuard(List<String> words) {
        if (words.get(0).equals("EVAL")) {
            String source = words.get(1);
            String guarded = source.replaceFirst("\n", "\n" + guard);
            guardedSources.put(Script.of(source).digest(), guarded);
            words.set(1, guarded);
        } else if (words.get(0).equals("EVALSHA")) {
            words.set(1, Script.of(guardedSources.get(words.get(1))).digest());
        }
        return words;
    }

    /** Returns one value as it was sent, and adds the bulk strings in it to the list. */
    private static String read(InputStream in, List<String> texts) throws IOException {
        StringBuilder raw = new StringBuilder();
        for (int next = 0; next != '\n'; raw.append((char) next)) {
            next = in.read();
            if (next < 0) {
                throw new EOFException();
            }
        }
        char type = raw.charAt(0);
        int length =
                type == '$' || type == '*' ? Integer.parseInt(raw.substring(1).strip()) : -1;
        if (type == '$' && length >= 0) {
            String text = new String(in.readNBytes(length), ISO_8859_1);
            in.skipNBytes(2);
            texts.add(text);
            return bulk(text);
        }
        for (int i = 0; i < length; i++) {
            raw.append(read(in, texts));
        }
        return raw.toString();
    }

    private static String encode(List<String> words) {
        return "*" + words.size() + "\r\n"
                + words.stream().map(ManagedRedisStandIn::bulk).collect(Collectors.joining());
    }

    private static String bulk(String text) {
        return "$" + text.length() + "\r\n" + text + "\r\n";
    }

    private interface Work {
        void run() throws IOException;
    }

    private static void inBackground(Work work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (IOException closed) {
                // Either side has hung up.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
