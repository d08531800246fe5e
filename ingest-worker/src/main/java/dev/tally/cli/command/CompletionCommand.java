package dev.tally.cli.command;

import dev.tally.cli.Main;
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
