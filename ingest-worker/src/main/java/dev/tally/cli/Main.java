package dev.tally.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tally.cli.command.ArchiveCommand;
import dev.tally.cli.command.BackupCommand;
import dev.tally.cli.command.CollectCommand;
import dev.tally.cli.command.DeadLettersCommand;
import dev.tally.cli.command.ExpireCommand;
import dev.tally.cli.command.ExportCommand;
import dev.tally.cli.command.OffsetsCommand;
import dev.tally.cli.command.PreviewCommand;
import dev.tally.cli.command.PublishCommand;
import dev.tally.cli.command.QueryCommand;
import dev.tally.cli.command.RebuildCommand;
import dev.tally.cli.command.RecountCommand;
import dev.tally.cli.command.RestoreCommand;
import dev.tally.cli.command.RunCommand;
import dev.tally.cli.command.ServeCommand;
import dev.tally.cli.command.StatusCommand;
import dev.tally.cli.command.StopSignal;
import dev.tally.cli.command.TallyCommand;
import dev.tally.cli.command.TokenCommand;
import dev.tally.cli.command.TopCommand;
import dev.tally.cli.command.VerifyCommand;
import dev.tally.cli.option.SettingOptions;
import dev.tally.cli.output.Logging;
import dev.tally.cli.output.ResultStream;
import dev.tally.cli.output.SafeText;
import dev.tally.cli.removal.DropCommand;
import dev.tally.cli.removal.EraseCommand;
import dev.tally.config.Settings;
import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.UsageMessageSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;

/** Parses a call, runs its command and turns the outcome into an exit code. */
@Command(
        name = "tally",
        description = "Counts a website's events from Kafka into Redis, exactly once.%n",
        optionListHeading = "%nSettings:%n",
        footer = "%nDefaults are in brackets. A flag beats a TALLY_* variable, which beats the --config file.",
        subcommands = {
            // One a line, in the order of the help.
            RunCommand.class,
            PublishCommand.class,
            QueryCommand.class,
            ExportCommand.class,
            TopCommand.class,
            ServeCommand.class,
            TokenCommand.class,
            CollectCommand.class,
            StatusCommand.class,
            PreviewCommand.class,
            DeadLettersCommand.class,
            OffsetsCommand.class,
            ExpireCommand.class,
            EraseCommand.class,
            DropCommand.class,
            BackupCommand.class,
            RestoreCommand.class,
            ArchiveCommand.class,
            RebuildCommand.class,
            RecountCommand.class,
            VerifyCommand.class,
            CompletionCommand.class,
        })
public final class Main {
    // Within the 30 seconds that Kubernetes allows.
    private static final int STOP_SECONDS = 25;

    private static final List<String> HELP_SECTIONS = List.of(
            UsageMessageSpec.SECTION_KEY_SYNOPSIS_HEADING,
            UsageMessageSpec.SECTION_KEY_SYNOPSIS,
            UsageMessageSpec.SECTION_KEY_DESCRIPTION,
            UsageMessageSpec.SECTION_KEY_COMMAND_LIST_HEADING,
            UsageMessageSpec.SECTION_KEY_COMMAND_LIST,
            UsageMessageSpec.SECTION_KEY_OPTION_LIST_HEADING,
            UsageMessageSpec.SECTION_KEY_OPTION_LIST,
            UsageMessageSpec.SECTION_KEY_FOOTER);

    private Main() {}

    public static void main(String[] args) {
        StopSignal stop = new StopSignal();
        CompletableFuture<Integer> exitCode = new CompletableFuture<>();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> finish(stop, exitCode), "tally-stop"));
        try {
            OutputStream out = new FileOutputStream(FileDescriptor.out);
            exitCode.complete(run(args, System.getenv(), System.in, out, System.err, stop));
        } catch (Error e) {
            e.printStackTrace();
            exitCode.complete(ExitCode.SOFTWARE);
        }
        System.exit(exitCode.join());
    }

    // Only a halt can replace the exit code that the JVM gives a signal.
    private static void finish(StopSignal stop, CompletableFuture<Integer> exitCode) {
        if (stop.isHandled() && !exitCode.isDone()) {
            stop.request();
            Runtime.getRuntime().halt(awaitExit(exitCode));
        }
    }

    private static int awaitExit(CompletableFuture<Integer> exitCode) {
        try {
            return exitCode.get(STOP_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException | ExecutionException | TimeoutException e) {
            System.err.println("tally: gave up on a clean stop after " + STOP_SECONDS + " seconds");
            return ExitCode.SOFTWARE;
        }
    }

    /** Runs one call in this process and returns its exit code. Logs go to {@code System.err}, not to {@code err}. */
    public static int run(
            String[] args,
            Map<String, String> environment,
            InputStream in,
            OutputStream out,
            OutputStream err,
            StopSignal stop) {
        PrintWriter stdout = new PrintWriter(new BufferedWriter(new OutputStreamWriter(new ResultStream(out), UTF_8)));
        PrintWriter stderr = new PrintWriter(new OutputStreamWriter(err, UTF_8), true);
        try {
            try {
                ParseResult parsed = parse(args, stdout, stderr);
                if (CommandLine.printHelpIfRequested(parsed)) {
                    return ExitCode.OK;
                }
                List<CommandLine> path = parsed.asCommandLineList();
                CommandLine last = path.get(path.size() - 1);
                if (!(last.getCommand() instanceof TallyCommand command)) {
                    last.usage(stderr);
                    return ExitCode.USAGE;
                }
                Settings.strayVariables(environment).forEach(warning -> stderr.println("tally: " + warning));
                Settings settings = new Settings(SettingOptions.read(parsed), environment);
                Logging.setLevel(settings.logLevel());
                command.bind(new TallyCommand.Context(settings, environment, in, stdout, stderr, stop));
                Logging.setFormat(settings.logFormat());
                return command.call();
            } finally {
                stdout.flush();
            }
        } catch (Exception e) {
            return report(e, stderr);
        } finally {
            stderr.flush();
        }
    }

    private static ParseResult parse(String[] args, PrintWriter stdout, PrintWriter stderr) {
        // Such an id would silently be looked up as another.
        if (Arrays.stream(args).anyMatch(arg -> arg.indexOf('\ufffd') >= 0)
                && !UTF_8.name().equals(System.getProperty("sun.jnu.encoding"))) {
            throw new SettingException("this locale cannot pass non-ASCII arguments to Java: set LC_ALL=C.UTF-8");
        }
        // An id may begin with @.
        return commandLine(false)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setOut(stdout)
                .setErr(stderr)
                .parseArgs(args);
    }

    /** Every command takes the settings, but only with {@code settingsEverywhere} does each list them. */
    public static CommandLine commandLine(boolean settingsEverywhere) {
        CommandLine tally = new CommandLine(new Main());
        SettingOptions.addTo(tally, settingsEverywhere);
        String version = Objects.requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "unreleased");
        tally.getCommandSpec()
                .version("tally " + version)
                .addOption(OptionSpec.builder("--version")
                        .versionHelp(true)
                        .description("Shows the version.")
                        .build());
        // A newcomer wants the commands, which a screenful of settings would push out of sight.
        tally.getCommandSpec().usageMessage().sectionKeys(HELP_SECTIONS);
        return tally;
    }

    private static int report(Exception failure, PrintWriter stderr) {
        String line;
        if (failure instanceof ParameterException wrongCall) {
            line = UsageError.describe(wrongCall);
        } else if (failure instanceof ResultStream.Failure output) {
            if (output.isClosedPipe()) {
                return ExitCode.OK;
            }
            line = "cannot write the results: " + output.reason();
        } else if (failure instanceof TallyException) {
            line = String.valueOf(failure.getMessage());
        } else {
            failure.printStackTrace(stderr);
            return ExitCode.SOFTWARE;
        }
        stderr.println("tally: " + SafeText.forTerminal(line.replaceAll("\\R\\s*", " ")));
        return failure instanceof ParameterException || failure instanceof SettingException
                ? ExitCode.USAGE
                : ExitCode.SOFTWARE;
    }
}
