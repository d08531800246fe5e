package dev.tally.cli.command;

import dev.tally.cli.output.SafeText;
import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import java.io.Console;
import java.util.Locale;
import java.util.Set;
import picocli.CommandLine.Option;

/** For a command that removes data for good: shows what will go, and asks. */
public final class Confirmation {
    @Option(names = "--yes", description = "Goes ahead without asking.")
    private boolean yes;

    /** Returns only if the answer is yes. Without {@code --yes} or a terminal, the command exits 2. */
    public void ask(TallyCommand command, String whatWillGo) {
        command.out().println(SafeText.forTerminal(whatWillGo));
        command.out().flush();
        if (yes) {
            return;
        }
        // A call inside another program has streams of its own, whatever terminal the process has.
        Console terminal = command.in().equals(System.in) ? System.console() : null;
        if (terminal == null) {
            throw new SettingException("nothing was changed, as there is no terminal to ask on: add --yes to go ahead");
        }
        String answer = terminal.readLine("Go ahead? [y/N] ");
        if (answer == null || !Set.of("y", "yes").contains(answer.strip().toLowerCase(Locale.ROOT))) {
            throw new TallyException("nothing was changed");
        }
    }
}
