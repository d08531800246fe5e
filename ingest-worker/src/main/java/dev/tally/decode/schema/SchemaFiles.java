package dev.tally.decode.schema;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.tally.decode.field.RejectionMessages;
import dev.tally.decode.protobuf.ProtoSchema;
import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.jspecify.annotations.Nullable;

/** Reads a site's {@code .avsc} and {@code .proto} files into the texts that a mapping holds. */
public final class SchemaFiles {
    private SchemaFiles() {}

    /** As an archive keeps a message's schema. */
    public static final String RESOLVED_PROTOBUF = ".proto.json";

    public static boolean isProtobuf(Path file) {
        return file.toString().toLowerCase(Locale.ROOT).endsWith(".proto") || isResolved(file);
    }

    private static boolean isResolved(Path file) {
        return file.toString().endsWith(RESOLVED_PROTOBUF);
    }

    /** The message is the Protobuf one to read, if not the first. */
    public static List<String> read(List<Path> files, @Nullable String message, Consumer<String> faults) {
        List<Path> protobuf = files.stream().filter(SchemaFiles::isProtobuf).toList();
        List<String> texts = new ArrayList<>(
                readAvro(files.stream().filter(file -> !isProtobuf(file)).toList(), faults));
        try {
            if (protobuf.size() == 1 && isResolved(protobuf.get(0))) {
                texts.add(
                        ProtoSchema.fromJson(Files.readString(protobuf.get(0))).toJson());
            } else if (!protobuf.isEmpty()) {
                texts.add(ProtoSchemaFiles.read(protobuf, message));
            }
        } catch (IOException | TallyException e) {
            faults.accept(String.valueOf(e.getMessage()));
        }
        return texts;
    }

    private static List<String> readAvro(List<Path> files, Consumer<String> faults) {
        Map<Long, String> texts = new HashMap<>();
        for (Path file : files) {
            try {
                Schema schema = read(file);
                String text = schema.toString();
                String earlier = texts.put(SchemaNormalization.parsingFingerprint64(schema), text);
                if (earlier != null && !logicalTypes(earlier).equals(logicalTypes(text))) {
                    faults.accept("--schema " + file + " differs from another only in its logical types, so"
                            + " that their records cannot be told apart");
                }
            } catch (SettingException e) {
                faults.accept("--schema " + file + " " + e.getMessage());
            }
        }
        return List.copyOf(texts.values());
    }

    private static List<String> logicalTypes(String schema) {
        return Pattern.compile("\"(?:logicalType|scale)\":[^,}]+")
                .matcher(schema)
                .results()
                .map(MatchResult::group)
                .toList();
    }

    private static Schema read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return parser().parse(in);
        } catch (IOException | RuntimeException e) {
            // Avro reports a schema's faults with exceptions of many types.
            throw new SettingException("is not an Avro schema: " + cause(e), e);
        }
    }

    static String cause(Exception e) {
        if (e.getCause() instanceof JsonProcessingException json) {
            return "line " + json.getLocation().getLineNr() + ": "
                    + RejectionMessages.ofJackson(json.getOriginalMessage());
        }
        return RejectionMessages.shorten(String.valueOf(e.getMessage()), RejectionMessages.CAUSE_CHARS);
    }

    public static Schema parse(String text) {
        return parser().parse(text);
    }

    /** Lenient, as other languages' writers allow names and defaults that Java's does not, and neither matters here. */
    static Schema.Parser parser() {
        return new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false);
    }
}
