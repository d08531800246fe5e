package dev.tally.place;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import dev.tally.fault.UnavailableException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.apache.commons.io.output.CloseShieldOutputStream;

/** Writes a file under another name, syncs it and renames it. */
final class DirectoryPlace implements Place {
    private static final String PARTIAL_DIRECTORY = ".partial";
    private static final Duration ABANDONED_AFTER = Duration.ofDays(1);
    private static final int BUFFER_BYTES = 1 << 16;

    private final Path root;

    DirectoryPlace(Path root) {
        this.root = root.toAbsolutePath().normalize();
    }

    @Override
    public void write(String name, Content content) {
        Path target = resolve(name);
        Path folder = Objects.requireNonNull(target.getParent());
        Path partial = root.resolve(PARTIAL_DIRECTORY).resolve(UUID.randomUUID().toString());
        try {
            createDirectoriesDurably(root.resolve(PARTIAL_DIRECTORY));
            deleteAbandonedPartials();
            try (FileChannel file = FileChannel.open(partial, CREATE_NEW, WRITE)) {
                OutputStream out = new BufferedOutputStream(Channels.newOutputStream(file), BUFFER_BYTES);
                content.writeTo(CloseShieldOutputStream.wrap(out));
                out.flush();
                file.force(true);
            }
            createDirectoriesDurably(folder);
            Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
            syncDirectory(folder);
        } catch (IOException e) {
            throw failure("write " + target, e);
        } finally {
            partial.toFile().delete();
        }
    }

    private static void createDirectoriesDurably(Path folder) throws IOException {
        Path parent = folder.getParent();
        if (parent != null && !Files.isDirectory(folder)) {
            createDirectoriesDurably(parent);
            Files.createDirectories(folder);
            syncDirectory(parent);
        }
    }

    private static void syncDirectory(Path folder) throws IOException {
        // Windows cannot open a directory.
        if (File.separatorChar == '/') {
            try (FileChannel entries = FileChannel.open(folder)) {
                entries.force(true);
            }
        }
    }

    private void deleteAbandonedPartials() throws IOException {
        long before = Instant.now().minus(ABANDONED_AFTER).toEpochMilli();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(root.resolve(PARTIAL_DIRECTORY))) {
            for (Path file : files) {
                if (file.toFile().lastModified() < before) {
                    Files.deleteIfExists(file);
                }
            }
        }
    }

    @Override
    public InputStream read(String name) {
        try {
            return new BufferedInputStream(Files.newInputStream(resolve(name)), BUFFER_BYTES);
        } catch (NoSuchFileException e) {
            throw new TallyException(resolve(name) + " does not exist", e);
        } catch (IOException e) {
            throw failure("read " + resolve(name), e);
        }
    }

    @Override
    public List<Entry> list(String folder) {
        List<Entry> entries = new ArrayList<>();
        try {
            listInto(resolve(folder), entries);
        } catch (IOException e) {
            throw failure("list " + resolve(folder), e);
        }
        entries.sort(Comparator.comparing(Entry::name));
        return entries;
    }

    private void listInto(Path folder, List<Entry> entries) throws IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, DirectoryPlace::isListed)) {
            for (Path file : files) {
                try {
                    BasicFileAttributes found = Files.readAttributes(file, BasicFileAttributes.class);
                    if (found.isDirectory()) {
                        listInto(file, entries);
                    } else {
                        String name = root.relativize(file).toString().replace(File.separatorChar, '/');
                        entries.add(new Entry(
                                name, found.size(), found.lastModifiedTime().toInstant()));
                    }
                } catch (NoSuchFileException deletedMeanwhile) {
                    // The other files are still wanted.
                }
            }
        } catch (NoSuchFileException absent) {
            // As in S3, an absent folder is an empty one.
        }
    }

    /** The root of a mounted volume has a lost+found that only root may read. */
    private static boolean isListed(Path file) {
        return !file.endsWith(PARTIAL_DIRECTORY) && !file.endsWith("lost+found");
    }

    @Override
    public void delete(String name) {
        Path file = resolve(name);
        try {
            Files.deleteIfExists(file);
        } catch (IOException e) {
            throw failure("delete " + file, e);
        }
        Path folder = file.getParent();
        while (folder != null && !folder.equals(root) && folder.toFile().delete()) {
            folder = folder.getParent();
        }
    }

    private Path resolve(String name) {
        Path path = root.resolve(name).normalize();
        if (!path.startsWith(root)) {
            throw new TallyException(name + " is outside " + root);
        }
        return path;
    }

    private static TallyException failure(String action, IOException cause) {
        if (cause instanceof AccessDeniedException denied) {
            return new SettingException("cannot " + action + ": no permission for " + denied.getFile(), cause);
        }
        if (cause instanceof FileAlreadyExistsException || cause instanceof NotDirectoryException) {
            return new SettingException("cannot " + action + ": " + cause.getMessage() + " is no directory", cause);
        }
        return new UnavailableException("cannot " + action + ": " + cause.getMessage(), cause);
    }

    @Override
    public String toString() {
        return root.toString();
    }
}
