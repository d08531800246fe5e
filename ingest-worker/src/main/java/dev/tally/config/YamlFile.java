package dev.tally.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tally.fault.SettingException;
import java.io.IOException;
import java.io.InputStream;
import java.io.LineNumberReader;
import java.math.BigInteger;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.representer.Representer;
import org.yaml.snakeyaml.resolver.Resolver;

/** Reads a YAML file into a tree, with anchors and merges resolved. */
final class YamlFile {
    private static final int MAX_NODES = 200_000;
    private static final int MAX_DEPTH = 50;
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    private final Path file;
    private int nodes;

    private YamlFile(Path file) {
        this.file = file;
    }

    static JsonNode read(Path file) {
        LoaderOptions loading = new LoaderOptions();
        loading.setAllowDuplicateKeys(false);
        DumperOptions unused = new DumperOptions();
        Yaml yaml = new Yaml(
                new SafeConstructor(loading), new Representer(unused), unused, loading, new PlainScalarResolver());
        try (InputStream in = Files.newInputStream(file)) {
            return new YamlFile(file).toJson(yaml.load(in), 0);
        } catch (MarkedYAMLException e) {
            throw new SettingException(
                    file + ", line " + (e.getProblemMark().getLine() + 1) + ": " + problem(e) + noBreakSpaceHint(file));
        } catch (YAMLException e) {
            throw new SettingException(file
                    + (e.getCause() instanceof CharacterCodingException
                            ? " is not UTF-8: save it in that encoding"
                            : " is not YAML: " + e.getMessage()));
        } catch (IOException | IllegalArgumentException e) {
            throw new SettingException(file + " cannot be read as YAML", e);
        }
    }

    // The parser's full message quotes the line, and some problems quote the value. Either may hold a password.
    private static String problem(MarkedYAMLException e) {
        String problem = e.getProblem();
        if (problem.contains("(TAB)")) {
            return "indent with spaces, as YAML allows no tabs";
        }
        if (problem.contains("alias") || problem.contains("tag")) {
            return "a value that begins with * or ! needs quotes, unless it names an earlier anchor";
        }
        return problem.contains("another document") ? "a second YAML document begins, and only one is read" : problem;
    }

    /** Text copied from a web page has them, and they look like the spaces that YAML needs. */
    private static String noBreakSpaceHint(Path file) {
        if (!Files.isRegularFile(file)) {
            return "";
        }
        try (LineNumberReader lines = new LineNumberReader(Files.newBufferedReader(file))) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                if (line.indexOf('\u00a0') >= 0) {
                    return "; line " + lines.getLineNumber() + " has a no-break space: type an ordinary one";
                }
            }
            return "";
        } catch (IOException e) {
            return "";
        }
    }

    private JsonNode toJson(@Nullable Object value, int depth) {
        if (depth > MAX_DEPTH || ++nodes > MAX_NODES) {
            throw new SettingException(file + " is too large or too deep once its aliases are filled in");
        }
        if (value instanceof Map<?, ?> map) {
            ObjectNode object = NODES.objectNode();
            map.forEach((key, member) -> object.set(toJson(key, depth + 1).asText(), toJson(member, depth + 1)));
            return object;
        }
        if (value instanceof List<?> list) {
            ArrayNode array = NODES.arrayNode();
            list.forEach(element -> array.add(toJson(element, depth + 1)));
            return array;
        }
        if (value instanceof Boolean bool) {
            return NODES.booleanNode(bool);
        }
        if (value instanceof Integer number) {
            return NODES.numberNode(number.intValue());
        }
        if (value instanceof Long number) {
            return NODES.numberNode(number.longValue());
        }
        if (value instanceof BigInteger number) {
            return NODES.numberNode(number);
        }
        return value == null ? NODES.nullNode() : NODES.textNode(value.toString());
    }

    /** Keeps as text what YAML 1.1 would change: off, NO, 007, 1.10, +05:30 and dates. */
    private static final class PlainScalarResolver extends Resolver {
        @Override
        protected void addImplicitResolvers() {
            addImplicitResolver(Tag.BOOL, Pattern.compile("true|True|TRUE|false|False|FALSE"), "tTfF");
            addImplicitResolver(Tag.INT, Pattern.compile("0|-?[1-9][0-9]*"), "-0123456789");
            addImplicitResolver(Tag.MERGE, MERGE, "<");
            addImplicitResolver(Tag.NULL, NULL, "~nN\0");
            addImplicitResolver(Tag.NULL, EMPTY, null);
        }
    }
}
