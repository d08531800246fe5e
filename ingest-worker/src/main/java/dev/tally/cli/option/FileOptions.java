package dev.tally.cli.option;

import dev.tally.cli.output.SafeText;
import dev.tally.fault.SettingException;
import dev.tally.publish.files.EventFile;
import dev.tally.publish.files.Quotes;
import dev.tally.publish.upload.FileCheck;
import java.io.InputStream;
import java.io.PrintWriter;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How {@code publish} and {@code preview} take a file that can be read in two ways, as a mixin. */
public final class FileOptions {
    @Option(
            names = "--quotes",
            paramLabel = "MEANING",
            description = "Whether a CSV's quotes enclose cells or are text: enclose or text. Default: whichever fits")
    private @Nullable Quotes quotes;

    @Option(
            names = "--allow-missing-columns",
            description = "Takes a CSV that lacks a column of the mapping, though it has others that nothing reads.")
    private boolean allowMissingColumns;

    public EventFile open(String name, InputStream standardInput) {
        return new EventFile(name, standardInput, quotes);
    }

    /** A missing filter, visitor, split or second entity rejects no record, so the counts would just be wrong. */
    public void checkColumns(EventFile file, FileCheck check, PrintWriter err) {
        file.columnMismatch().ifPresent(mismatch -> {
            if (!allowMissingColumns && check.bad() < check.records()) {
                throw new SettingException(
                        mismatch + ". Rename the column that is meant, or go without by --allow-missing-columns");
            }
            err.println("tally: " + SafeText.forTerminal(mismatch));
        });
    }
}
