package dev.tally.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.tally.fault.SettingException;
import dev.tally.fault.Suggestion;
import dev.tally.mapping.LookupTables;
import dev.tally.mapping.RulesReader;
import dev.tally.support.Tls;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Looks each setting up, in order of precedence: a flag, a variable, the file, its default. */
final class SettingSources {
    /** Keys of the file that hold more than a flag could. */
    static final List<String> SECTIONS = List.of(KafkaProperties.KEY, RangeTable.KEY, "topics", LookupTables.KEY);

    private static final Pattern COMMA = Pattern.compile(",");
    // A Sentinel URL has commas of its own.
    private static final Pattern URL_SEPARATOR = Pattern.compile("[,\\s]+(?=rediss?(-sentinel)?://)");

    private record RawValue(String location, List<String> texts) {}

    private final Flags flags;
    private final Map<String, String> environment;
    private final ConfigErrors errors;
    private @Nullable Path file;
    private JsonNode root = MissingNode.getInstance();

    SettingSources(Flags flags, Map<String, String> environment, ConfigErrors errors) {
        this.flags = flags;
        this.environment = environment;
        this.errors = errors;
        files(Setting.CONFIG).forEach(this::readFile);
    }

    private void readFile(Path path) {
        file = path;
        root = Objects.requireNonNullElse(errors.attempt(() -> YamlFile.read(path)), root);
        if (!root.isObject() && !root.isNull() && !root.isMissingNode()) {
            errors.add(path + " must hold lines of the form key: value, with a space after the colon");
        }
        List<String> known = Stream.concat(
                        Arrays.stream(Setting.values())
                                .filter(setting -> setting != Setting.CONFIG)
                                .map(Setting::key),
                        SECTIONS.stream())
                .toList();
        checkKeys(
                root,
                known,
                path.toString(),
                name -> RulesReader.TOPIC_KEYS.contains(name)
                        ? " (it belongs under a topic's name in topics)"
                        : Suggestion.clause(name, known));
    }

    void checkKeys(JsonNode node, List<String> known, String location) {
        checkKeys(node, known, location, name -> Suggestion.clause(name, known));
    }

    private void checkKeys(JsonNode node, List<String> known, String location, Function<String, String> hint) {
        node.fieldNames().forEachRemaining(key -> {
            if (!known.contains(key)) {
                // With no space after its colon, a key runs on into the value.
                String name = key.replaceFirst("(?s)[:=].*", "");
                errors.add(location + ": unknown key " + name + hint.apply(name));
            }
        });
    }

    JsonNode section(String key) {
        return root.hasNonNull(key) ? root.path(key) : MissingNode.getInstance();
    }

    String locationInFile(String key) {
        return key + " in " + file;
    }

    boolean isSet(Setting setting) {
        return rawValue(setting) != null;
    }

    /** Null if the setting has neither a value nor a default. */
    <T> @Nullable T optional(Setting setting, Function<String, T> parser) {
        List<T> values = all(setting, parser);
        return values.isEmpty() ? null : values.get(0);
    }

    /** For a setting with a default, which also replaces an invalid value until all errors are thrown together. */
    <T> T one(Setting setting, Function<String, T> parser) {
        T value = optional(setting, parser);
        return value != null ? value : parser.apply(Objects.requireNonNull(setting.defaultValue()));
    }

    /** The parser's SettingException says what the value must be, and is prefixed with where the value was given. */
    <T> List<T> all(Setting setting, Function<String, T> parser) {
        RawValue raw = rawValue(setting);
        if (raw == null) {
            return Stream.ofNullable(setting.defaultValue()).map(parser).toList();
        }
        if (raw.texts().isEmpty() || (raw.texts().size() > 1 && !setting.repeats())) {
            errors.add(raw.location() + " takes " + (setting.repeats() ? "a value or a list of values" : "one value"));
            return List.of();
        }
        List<T> values = new ArrayList<>();
        for (String text : raw.texts()) {
            try {
                values.add(parser.apply(text.strip()));
            } catch (SettingException e) {
                errors.add(raw.location() + " " + e.getMessage());
            }
        }
        return List.copyOf(values);
    }

    List<Path> files(Setting setting) {
        return all(setting, text -> {
            Path path = resolve(setting, text);
            if (Files.isDirectory(path) || !Files.isReadable(path)) {
                throw new SettingException("names " + path + ", which is not a readable file");
            }
            return path;
        });
    }

    Tls tls(String server, Setting caFile, Setting keyStore, Setting password) {
        return new Tls(
                server,
                files(caFile).stream().findAny().orElse(null),
                files(keyStore).stream().findAny().orElse(null),
                optional(password, text -> text));
    }

    /** A path that one of the file's sections gives. */
    Path pathInFile(String text) {
        return resolve(file, text);
    }

    /** For a setting with a default. The path need not exist. */
    Path path(Setting setting) {
        return one(setting, text -> resolve(setting, text));
    }

    /** Paths in the file are relative to the file, so that it means the same from any directory. */
    private Path resolve(Setting setting, String text) {
        return resolve(flagOrVariable(setting) == null && isSet(setting) ? file : null, text);
    }

    private static Path resolve(@Nullable Path base, String text) {
        try {
            return base == null ? Path.of(text) : base.resolveSibling(text);
        } catch (InvalidPathException e) {
            throw new SettingException("is not a path: " + e.getReason());
        }
    }

    private @Nullable RawValue rawValue(Setting setting) {
        RawValue raw = flagOrVariable(setting);
        JsonNode node = section(setting.key());
        if (raw != null || node.isMissingNode()) {
            return raw;
        }
        List<JsonNode> values = node.isArray() ? node.valueStream().toList() : List.of(node);
        return new RawValue(
                locationInFile(setting.key()),
                values.stream().allMatch(JsonNode::isValueNode)
                        ? split(
                                setting,
                                values.stream().filter(value -> !value.isNull()).map(JsonNode::asText))
                        : List.of());
    }

    private @Nullable RawValue flagOrVariable(Setting setting) {
        List<String> typed = flags.values().get(setting);
        if (typed != null) {
            return new RawValue(setting.flag(), split(setting, typed.stream()));
        }
        // Compose and Helm leave a variable empty to mean unset.
        String variable = environment.getOrDefault(setting.variable(), "");
        return variable.isBlank() ? null : new RawValue(setting.variable(), split(setting, Stream.of(variable)));
    }

    private static List<String> split(Setting setting, Stream<String> texts) {
        Pattern separator = setting == Setting.REDIS ? URL_SEPARATOR : COMMA;
        return (setting.repeats() ? texts.flatMap(separator::splitAsStream) : texts.distinct()).toList();
    }
}
