package dev.tally.cli;

import dev.tally.fault.Suggestion;
import java.util.Collection;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Words a wrong call. Picocli's own messages quote whole arguments, passwords and all. */
final class UsageError {
    private UsageError() {}

    static String describe(ParameterException error) {
        CommandLine command = error.getCommandLine();
        String problem = error instanceof UnmatchedArgumentException unmatched
                        && !unmatched.getUnmatched().isEmpty()
                ? unknown(unmatched.getUnmatched().get(0), command)
                : String.valueOf(error.getMessage())
                        .replaceFirst("(?s) but found '.*", "")
                        .replaceAll("://.*@", "://");
        return problem + "; see " + command.getCommandSpec().qualifiedName() + " --help";
    }

    private static String unknown(String argument, CommandLine command) {
        if (argument.startsWith("-")) {
            String flag = argument.replaceFirst("(?s)^(--[\\w-]*|-.?).*", "$1");
            return named("option", flag, command.getCommandSpec().optionsMap().keySet());
        }
        if (!command.getSubcommands().isEmpty() && argument.matches("[a-zA-Z-]+")) {
            return named("command", argument, command.getSubcommands().keySet());
        }
        return "an argument belongs to no option (a value with spaces needs quotes)";
    }

    private static String named(String what, String name, Collection<String> known) {
        return "unknown " + what + " " + name + Suggestion.clause(name, known);
    }
}
