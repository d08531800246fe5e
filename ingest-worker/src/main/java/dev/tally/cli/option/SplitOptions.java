package dev.tally.cli.option;

import dev.tally.query.question.SplitSelection;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** How to filter and group by split fields, as a mixin. */
public final class SplitOptions {
    public static final String WHERE = "Only counts with this value of a split field. May be repeated.";

    @Option(names = "--where", paramLabel = "FIELD=VALUE", description = WHERE)
    private List<String> where = new ArrayList<>();

    @Option(
            names = "--by",
            paramLabel = "FIELD",
            description = "A row for each value of a split field. May be repeated.")
    private List<String> by = new ArrayList<>();

    SplitSelection splits() {
        return SplitSelection.parse(where, by);
    }
}
