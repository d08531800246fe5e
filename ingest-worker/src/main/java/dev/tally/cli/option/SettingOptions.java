package dev.tally.cli.option;

import dev.tally.config.Flags;
import dev.tally.config.Setting;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/** Makes the settings flags of every command, so that they may stand before or after its name. */
public final class SettingOptions {
    private static final String KAFKA_PROPERTY = "-X";

    private SettingOptions() {}

    public static void addTo(CommandLine command, boolean listedEverywhere) {
        CommandSpec spec = command.getCommandSpec();
        boolean listed = listedEverywhere || command.getParent() == null;
        for (Setting setting : Setting.values()) {
            String description = setting.description()
                    + (setting.repeats() ? " May be repeated." : "")
                    + (setting.defaultValue() == null ? "" : " [" + setting.defaultValue() + "]");
            spec.addOption(option(setting.flag(), setting.label(), description, listed));
        }
        spec.addOption(option(KAFKA_PROPERTY, "KEY=VALUE", "Any Kafka client setting. May be repeated.", listed));
        spec.addOption(OptionSpec.builder("-h", "--help")
                .usageHelp(true)
                .description("Shows this help.")
                .build());
        spec.usageMessage()
                .abbreviateSynopsis(true)
                .sortOptions(false)
                .width(100)
                .longOptionsMaxWidth(28);
        if (!listed) {
            spec.usageMessage().footer("%nSettings such as --redis and --config apply here too: see tally --help.");
        }
        command.getSubcommands().values().stream().distinct().forEach(each -> addTo(each, listedEverywhere));
    }

    private static OptionSpec option(String name, String label, String description, boolean listed) {
        return OptionSpec.builder(name)
                .type(String[].class)
                .arity("1")
                .paramLabel(label)
                .description(description)
                .hidden(!listed)
                .build();
    }

    public static Flags read(ParseResult parsed) {
        Map<Setting, List<String>> values = new EnumMap<>(Setting.class);
        for (Setting setting : Setting.values()) {
            List<String> typed = typed(parsed, setting.flag());
            if (!typed.isEmpty()) {
                values.put(setting, typed);
            }
        }
        return new Flags(values, typed(parsed, KAFKA_PROPERTY));
    }

    private static List<String> typed(ParseResult parsed, String flag) {
        List<String> typed = new ArrayList<>();
        for (ParseResult level = parsed; level != null; level = level.subcommand()) {
            typed.addAll(List.of(level.matchedOptionValue(flag, new String[0])));
        }
        return typed;
    }
}
