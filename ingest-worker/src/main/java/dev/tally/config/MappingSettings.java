package dev.tally.config;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tally.decode.expression.Expressions;
import dev.tally.decode.schema.RegistrySettings;
import dev.tally.decode.schema.SchemaFiles;
import dev.tally.fault.SettingException;
import dev.tally.mapping.GivenMapping;
import dev.tally.mapping.GivenMapping.Part;
import dev.tally.mapping.LookupTable;
import dev.tally.mapping.LookupTables;
import dev.tally.mapping.Mapping;
import dev.tally.mapping.RulesReader;
import dev.tally.mapping.TopicRules;
import dev.tally.mapping.WireFormat;
import dev.tally.publish.files.TableFile;
import dev.tally.support.Tls;
import java.net.URI;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads the settings that decide how records are read. */
final class MappingSettings {
    private static final int MAX_DUPLICATE_WINDOW = 10_000_000;

    private MappingSettings() {}

    static GivenMapping given(SettingSources sources, ConfigErrors errors) {
        Set<Part> given = EnumSet.noneOf(Part.class);
        if (!sources.section("topics").isMissingNode()) {
            given.add(Part.RULES);
        }
        Map.of(
                        Setting.WIRE,
                        Part.WIRE,
                        Setting.DUPLICATE_WINDOW,
                        Part.DUPLICATE_WINDOW,
                        Setting.TOPIC,
                        Part.TOPIC_NAMES)
                .forEach((setting, part) -> {
                    if (sources.isSet(setting)) {
                        given.add(part);
                    }
                });
        return new GivenMapping(mapping(sources, errors), given);
    }

    private static Mapping mapping(SettingSources sources, ConfigErrors errors) {
        WireFormat wire = sources.one(Setting.WIRE, MappingSettings::wire);
        List<Path> files = sources.files(Setting.SCHEMA);
        boolean protobuf = files.stream().anyMatch(SchemaFiles::isProtobuf);
        String message = sources.optional(Setting.MESSAGE, name -> name);
        if (wire == WireFormat.AVRO_BARE && files.size() != 1) {
            errors.add("--wire avro-bare needs exactly one --schema");
        } else if (wire == WireFormat.PROTOBUF_BARE && !protobuf) {
            errors.add("--wire protobuf-bare needs a .proto file as --schema");
        } else if (wire != WireFormat.PROTOBUF_BARE && (protobuf || message != null)) {
            errors.add(
                    "a .proto file and --message need --wire protobuf-bare; Protobuf in Confluent's framing needs only --registry");
        }
        Map<String, TopicRules> topics = RulesReader.read(sources.section("topics"), "topics", errors::add);
        Map<String, LookupTable> tables = tables(sources, errors);
        Expressions.check(
                topics,
                sources.section(LookupTables.KEY)
                        .propertyStream()
                        .map(Map.Entry::getKey)
                        .collect(Collectors.toSet()),
                errors::add);
        return new Mapping(
                        topics,
                        wire,
                        SchemaFiles.read(files, message, errors::add),
                        sources.isSet(Setting.REGISTRY),
                        sources.one(Setting.DUPLICATE_WINDOW, text -> Amounts.number(text, 0, MAX_DUPLICATE_WINDOW)))
                .withTables(LookupTables.of(tables));
    }

    private static Map<String, LookupTable> tables(SettingSources sources, ConfigErrors errors) {
        JsonNode section = sources.section(LookupTables.KEY);
        if (!section.isObject() && !section.isMissingNode()) {
            errors.add(
                    sources.locationInFile(LookupTables.KEY) + " must give a CSV file for each table, as NAME: FILE");
        }
        Map<String, LookupTable> tables = new HashMap<>();
        section.forEachEntry((name, file) -> {
            try {
                if (!file.isTextual()) {
                    throw new SettingException("must name a CSV file");
                }
                tables.put(name, TableFile.read(sources.pathInFile(file.asText())));
            } catch (SettingException e) {
                errors.add("tables." + name + ": " + e.getMessage());
            }
        });
        return tables;
    }

    static @Nullable RegistrySettings registry(SettingSources sources) {
        URI url = sources.optional(Setting.REGISTRY, SettingParsers::registry);
        String token = sources.optional(Setting.REGISTRY_TOKEN, MappingSettings::token);
        Tls tls = sources.tls(
                "--registry", Setting.REGISTRY_CA, Setting.REGISTRY_KEYSTORE, Setting.REGISTRY_KEYSTORE_PASSWORD);
        return url == null ? null : new RegistrySettings(url, token, tls);
    }

    private static WireFormat wire(String text) {
        return Arrays.stream(WireFormat.values())
                .filter(wire -> wire.label().equalsIgnoreCase(text))
                .findAny()
                .orElseThrow(() -> new SettingException(
                        "must be auto, which covers JSON and framed Avro or Protobuf, avro-bare or protobuf-bare"));
    }

    // A JWT can be longer than the HTTP API's own token.
    private static String token(String text) {
        if (!text.matches("[!-~]+")) {
            throw new SettingException("must be printable ASCII without spaces");
        }
        return text;
    }
}
