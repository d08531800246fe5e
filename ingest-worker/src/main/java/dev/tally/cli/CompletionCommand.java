package dev.tally.cli;

import dev.tally.cli.command.TallyCommand;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

@Command(name = "completion", description = "Prints completion for Bash and Zsh: source <(tally completion)")
public final class CompletionCommand extends TallyCommand {
    @Override
    public Integer call() {
        out().print(AutoComplete.bash("tally", Main.commandLine(true)));
        return ExitCode.OK;
    }
}
