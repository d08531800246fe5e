package dev.tally.decode.protobuf;

import com.squareup.wire.Syntax;
import com.squareup.wire.schema.Field.Label;
import com.squareup.wire.schema.Location;
import com.squareup.wire.schema.internal.parser.EnumElement;
import com.squareup.wire.schema.internal.parser.FieldElement;
import com.squareup.wire.schema.internal.parser.MessageElement;
import com.squareup.wire.schema.internal.parser.OneOfElement;
import com.squareup.wire.schema.internal.parser.ProtoFileElement;
import com.squareup.wire.schema.internal.parser.ProtoParser;
import com.squareup.wire.schema.internal.parser.TypeElement;
import dev.tally.decode.protobuf.ProtoSchema.Member;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Parsed {@code .proto} files, which give a message's {@link ProtoSchema}. Wire's own linker would also want the files
 * that define options, which registries leave out. Any number of threads may use it once all files are added.
 */
public final class ProtoFiles {
    /** Registries know these, and list no reference to them. The first are in Wire's jar. */
    private static final List<String> BUILT_IN = List.of(
            "/google/protobuf/any.proto",
            "/google/protobuf/duration.proto",
            "/google/protobuf/empty.proto",
            "/google/protobuf/field_mask.proto",
            "/google/protobuf/struct.proto",
            "/google/protobuf/timestamp.proto",
            "/google/protobuf/wrappers.proto",
            "google-types.proto");

    private static final Pattern MAP = Pattern.compile("map<\\s*(\\w+)\\s*,\\s*([\\w.]+)\\s*>");
    private static final Pattern SNAKE = Pattern.compile("_+([^_]?)");

    private record Declared(TypeElement type, boolean proto3) {}

    private final Map<String, Declared> types = new HashMap<>();

    public ProtoFiles() {
        for (String name : BUILT_IN) {
            try (InputStream in = Objects.requireNonNull(ProtoFiles.class.getResourceAsStream(name), name)) {
                add(name, new String(in.readAllBytes(), StandardCharsets.UTF_8));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** A file's imports, and the full names of its top-level messages in their order. */
    public record File(List<String> imports, List<String> messages) {}

    /** Throws a RuntimeException that gives the line of a syntax error. */
    public File add(String name, String text) {
        ProtoFileElement file = ProtoParser.Companion.parse(Location.get(name), text);
        String scope = Objects.requireNonNullElse(file.getPackageName(), "");
        declare(scope, file.getTypes(), file.getSyntax() == Syntax.PROTO_3);
        List<String> imports = new ArrayList<>(file.getImports());
        imports.addAll(file.getPublicImports());
        imports.addAll(file.getWeakImports());
        return new File(imports, messagesAmong(scope, file.getTypes()));
    }

    private void declare(String scope, List<TypeElement> declared, boolean proto3) {
        for (TypeElement type : declared) {
            types.put(qualify(scope, type.getName()), new Declared(type, proto3));
            declare(qualify(scope, type.getName()), type.getNestedTypes(), proto3);
        }
    }

    private static String qualify(String scope, String name) {
        return scope.isEmpty() ? name : scope + "." + name;
    }

    private static List<String> messagesAmong(String scope, List<TypeElement> declared) {
        return declared.stream()
                .filter(MessageElement.class::isInstance)
                .map(type -> qualify(scope, type.getName()))
                .toList();
    }

    /** The messages that are declared inside one, in their order. */
    public List<String> nestedIn(String message) {
        return messagesAmong(message, declared(message).type().getNestedTypes());
    }

    /** The messages whose full name is this one or, failing that, ends in it. */
    public List<String> messagesNamed(String name) {
        List<String> found = types.keySet().stream()
                .filter(full -> declared(full).type() instanceof MessageElement && ("." + full).endsWith("." + name))
                .sorted()
                .toList();
        List<String> own =
                found.stream().filter(full -> !full.startsWith("google.")).toList();
        return found.contains(name) ? List.of(name) : own;
    }

    private Declared declared(String fullName) {
        return Objects.requireNonNull(types.get(fullName));
    }

    public ProtoSchema schema(String message) {
        ProtoSchema schema = new ProtoSchema(message, new TreeMap<>(), new TreeMap<>());
        Queue<String> wanted = new ArrayDeque<>(List.of(message));
        for (String name = wanted.poll(); name != null; name = wanted.poll()) {
            if (declared(name).type() instanceof EnumElement symbols) {
                SortedMap<Integer, String> byNumber = new TreeMap<>();
                symbols.getConstants().forEach(symbol -> byNumber.putIfAbsent(symbol.getTag(), symbol.getName()));
                schema.enums().put(name, byNumber);
            } else if (!schema.messages().containsKey(name)) {
                schema.messages().put(name, members(name, schema, wanted));
            }
        }
        return schema;
    }

    private List<Member> members(String name, ProtoSchema schema, Queue<String> wanted) {
        MessageElement message = (MessageElement) declared(name).type();
        // An entry always has a key and a value, even in proto2.
        boolean zeroIfUnset = declared(name).proto3() || isMapEntry(message);
        List<Member> members = new ArrayList<>();
        for (FieldElement field : message.getFields()) {
            Matcher map = MAP.matcher(field.getType());
            if (map.matches()) {
                String entry = name + "." + field.getName() + "#entry";
                schema.messages()
                        .put(
                                entry,
                                List.of(
                                        member(entryField(field, 1, "key", map.group(1)), name, null, true, wanted),
                                        member(entryField(field, 2, "value", map.group(2)), name, null, true, wanted)));
                members.add(new Member(
                        field.getTag(), field.getName(), jsonName(field), ProtoType.MAP, entry, false, null, null));
            } else {
                boolean implicit = zeroIfUnset && (field.getLabel() == null || isMapEntry(message));
                members.add(member(field, name, null, implicit, wanted));
            }
        }
        for (OneOfElement oneof : message.getOneOfs()) {
            oneof.getFields().forEach(field -> members.add(member(field, name, oneof.getName(), false, wanted)));
        }
        return members;
    }

    private static FieldElement entryField(FieldElement map, int number, String name, String type) {
        return new FieldElement(map.getLocation(), null, type, name, null, null, number, "", List.of());
    }

    /** A registry spells out a map's entry if the client sent a compiled schema. */
    private static boolean isMapEntry(TypeElement type) {
        return type.getOptions().stream()
                .anyMatch(option -> option.getName().equals("map_entry")
                        && String.valueOf(option.getValue()).equals("true"));
    }

    private Member member(
            FieldElement field, String scope, @Nullable String oneof, boolean zeroIfUnset, Queue<String> wanted) {
        ProtoType type = ProtoType.scalar(field.getType()).orElse(ProtoType.UNDEFINED);
        String typeName = null;
        String zero = type.wireType == ProtoInput.DELIMITED ? "" : type == ProtoType.BOOL ? "false" : "0";
        if (type == ProtoType.UNDEFINED) {
            typeName = resolve(field.getType(), scope);
            Declared found = types.get(typeName);
            zero = null;
            if (found != null) {
                wanted.add(typeName);
                type = isMapEntry(found.type()) ? ProtoType.MAP : ProtoType.MESSAGE;
                if (found.type() instanceof EnumElement symbols) {
                    type = ProtoType.ENUM;
                    zero = symbols.getConstants().isEmpty()
                            ? "0"
                            : symbols.getConstants().get(0).getName();
                }
            }
        }
        boolean repeated = field.getLabel() == Label.REPEATED && type != ProtoType.MAP;
        String unset = zeroIfUnset ? zero : oneof == null ? field.getDefaultValue() : null;
        return new Member(field.getTag(), field.getName(), jsonName(field), type, typeName, repeated, oneof, unset);
    }

    private static String jsonName(FieldElement field) {
        return Objects.requireNonNullElseGet(
                field.getJsonName(),
                () -> SNAKE.matcher(field.getName())
                        .replaceAll(next -> next.group(1).toUpperCase(Locale.ROOT)));
    }

    /** Looks from the innermost scope outwards. An undefined name is returned as it stands. */
    private String resolve(String name, String innermost) {
        if (name.startsWith(".")) {
            return name.substring(1);
        }
        String scope = innermost;
        while (!scope.isEmpty() && !types.containsKey(qualify(scope, name))) {
            scope = scope.substring(0, Math.max(0, scope.lastIndexOf('.')));
        }
        return qualify(scope, name);
    }
}
