package dev.tally.decode.schema;

import dev.tally.decode.protobuf.ProtoFiles;
import dev.tally.decode.protobuf.ProtoSchema;
import dev.tally.decode.protobuf.ProtoType;
import dev.tally.fault.SettingException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Reads a site's {@code .proto} files, and those that they import, into the text that a mapping holds. */
final class ProtoSchemaFiles {
    private final ProtoFiles parsed = new ProtoFiles();
    private final Set<Path> seen = new HashSet<>();
    private final Set<String> missingImports = new TreeSet<>();

    private ProtoSchemaFiles() {}

    /** Without a name, the message is the first file's first. */
    static String read(List<Path> files, @Nullable String message) {
        ProtoSchemaFiles reader = new ProtoSchemaFiles();
        List<String> messages = new ArrayList<>();
        files.forEach(file -> messages.addAll(reader.add(file)));
        if (message == null && messages.isEmpty()) {
            throw new SettingException("--schema " + files.get(0) + " declares no message");
        }
        ProtoSchema schema = reader.parsed.schema(message == null ? messages.get(0) : reader.find(message, messages));
        schema.messages().forEach(reader::requireDefined);
        return schema.toJson();
    }

    private List<String> add(Path file) {
        seen.add(file.toAbsolutePath().normalize());
        ProtoFiles.File content;
        try {
            // Only comments may hold bytes that are not ASCII, so their encoding does not matter.
            String text = new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
            content = parsed.add(file.toString(), text.startsWith("\ufeff") ? text.substring(1) : text);
        } catch (IOException | RuntimeException e) {
            throw new SettingException("--schema " + file + " is not a Protobuf schema: " + SchemaFiles.cause(e), e);
        }
        content.imports().forEach(name -> addImport(name, file));
        return content.messages();
    }

    /** An import's path starts at the root of its project, which is the file's directory or one above. */
    private void addImport(String name, Path importer) {
        for (Path root = importer.toAbsolutePath().getParent(); root != null; root = root.getParent()) {
            Path file = root.resolve(name).normalize();
            if (Files.isRegularFile(file)) {
                if (!seen.contains(file)) {
                    add(file);
                }
                return;
            }
        }
        if (!name.startsWith("google/protobuf/")) {
            missingImports.add(name);
        }
    }

    private String find(String message, List<String> topLevel) {
        List<String> found = parsed.messagesNamed(message.replaceFirst("^\\.", ""));
        if (found.size() != 1) {
            throw new SettingException("--message " + message
                    + (found.isEmpty()
                            ? " is not in --schema, which has " + String.join(", ", topLevel)
                            : " may be " + String.join(" or ", found)));
        }
        return found.get(0);
    }

    private void requireDefined(String message, List<ProtoSchema.Member> members) {
        for (ProtoSchema.Member member : members) {
            if (member.type() == ProtoType.UNDEFINED) {
                throw new SettingException("--schema does not define " + member.typeName() + ", which " + message
                        + " uses"
                        + (missingImports.isEmpty()
                                ? ""
                                : ": give " + String.join(" or ", missingImports) + " as a further --schema"));
            }
        }
    }
}
