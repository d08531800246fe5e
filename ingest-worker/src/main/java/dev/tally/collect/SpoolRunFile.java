package dev.tally.collect;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tally.fault.SettingException;
import dev.tally.publish.producer.CollectedEventSender.Route;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Says where a run's events go. Its lock marks the run as taken, and ends with the process however that ends. */
record SpoolRunFile(Path path, RandomAccessFile file, Route route) implements Closeable {
    static final String SUFFIX = ".run";

    private static final String FORMAT = "tally-spool 1";
    private static final Duration ABANDONED_AFTER = Duration.ofHours(1);
    /** Closing any descriptor of a file drops the whole process's lock on it, so a held one is never opened again. */
    private static final Set<Path> LOCKED = ConcurrentHashMap.newKeySet();

    static SpoolRunFile create(Path directory, Route route) throws IOException {
        return createAt(directory.resolve(route.id() + SUFFIX), route);
    }

    static SpoolRunFile createAt(Path path, Route route) throws IOException {
        LOCKED.add(path);
        RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw");
        var unused = file.getChannel().lock();
        file.write((FORMAT + " " + route.store() + " " + route.topic() + "\n").getBytes(UTF_8));
        file.getFD().sync();
        return new SpoolRunFile(path, file, route);
    }

    /** Empty if a running collector has locked it. */
    static Optional<SpoolRunFile> tryLock(Path path) throws IOException {
        if (!LOCKED.add(path)) {
            return Optional.empty();
        }
        RandomAccessFile file = null;
        Route route = null;
        try {
            file = new RandomAccessFile(path.toFile(), "rw");
            route = file.getChannel().tryLock() == null ? null : parse(path, file.readLine());
            return route == null ? Optional.empty() : Optional.of(new SpoolRunFile(path, file, route));
        } finally {
            if (route == null) {
                LOCKED.remove(path);
                if (file != null) {
                    file.close();
                    deleteIfAbandoned(path);
                }
            }
        }
    }

    /** A crash can leave an empty file, and so can opening one that its collector has just deleted. */
    private static void deleteIfAbandoned(Path path) {
        File file = path.toFile();
        if (file.length() == 0 && System.currentTimeMillis() - file.lastModified() > ABANDONED_AFTER.toMillis()) {
            file.delete();
        }
    }

    /** An empty file is one whose creator has yet to lock it. */
    private static @Nullable Route parse(Path path, @Nullable String line) {
        if (line == null) {
            return null;
        }
        String[] words = line.split(" ", -1);
        if (!line.startsWith(FORMAT + " ") || words.length != 4) {
            throw new SettingException(path + " is not of the format " + FORMAT + ": use the Tally that wrote it");
        }
        return new Route(String.valueOf(path.getFileName()).replace(SUFFIX, ""), words[2], words[3]);
    }

    void delete() throws IOException {
        close();
        Files.deleteIfExists(path);
    }

    @Override
    public void close() throws IOException {
        file.close();
        LOCKED.remove(path);
    }
}
