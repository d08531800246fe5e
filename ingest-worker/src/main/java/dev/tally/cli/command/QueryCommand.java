package dev.tally.cli.command;

import dev.tally.cli.option.FilterOptions;
import dev.tally.cli.option.RangeOptions;
import dev.tally.cli.output.CountRows;
import dev.tally.cli.output.FormatOption;
import dev.tally.cli.output.VisitorRows;
import dev.tally.fault.SettingException;
import dev.tally.query.counts.EntityCounts;
import dev.tally.query.counts.Query;
import dev.tally.query.visitors.VisitorQuestion;
import dev.tally.store.format.Coverage;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Stack;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

@Command(name = "query", description = "Shows the counts of some entities, or of all together.")
public final class QueryCommand extends ReadingCommand {
    @Parameters(paramLabel = "ID", description = "Entities. Put -- before an id that begins with a dash.")
    private List<String> ids = new ArrayList<>();

    @Option(names = "--all", description = "The sum over all entities, in place of ids.")
    private boolean all;

    @Option(names = "--compare", preprocessor = NoValue.class, description = "Short for --compare-to previous.")
    private boolean compare;

    @Option(
            names = "--compare-to",
            paramLabel = "previous|year",
            description = "Adds the range just before, or the same dates a year earlier. The step defaults to total.")
    private @Nullable String compareTo;

    @Option(names = "--visitors", description = "Estimates of distinct visitors, in place of counts.")
    private boolean visitors;

    @Option(names = "--merge-events", description = "With --visitors: those of all the events together, each once.")
    private boolean mergeEvents;

    @Mixin
    private FilterOptions filters = new FilterOptions();

    @Mixin
    private FormatOption format = new FormatOption();

    /** Keeps a word that was meant for {@code --compare-to} from being taken for an id. */
    static final class NoValue implements IParameterPreprocessor {
        @Override
        @SuppressWarnings("JdkObsolete") // The library's type.
        public boolean preprocess(Stack<String> rest, CommandSpec command, ArgSpec option, Map<String, Object> info) {
            if (!rest.isEmpty() && rest.peek().matches("(?i)year|previous")) {
                throw new ParameterException(
                        command.commandLine(),
                        "--compare takes no value: write --compare-to " + rest.peek()
                                + ". An entity of that name goes after --");
            }
            return false;
        }
    }

    @Override
    public Integer call() {
        if (all != ids.isEmpty()) {
            throw new SettingException("query takes either ids or --all");
        }
        if (mergeEvents && !visitors) {
            throw new SettingException("--merge-events applies only to --visitors");
        }
        List<String> entities = Query.checkIds(ids);
        Query.Filter filter = filters.filter(compare && compareTo == null ? "previous" : compareTo);
        withCounts(source -> {
            if (visitors) {
                VisitorQuestion question = VisitorQuestion.of(
                                source, filter, filters.hasStep(), entities, Instant.now())
                        .mergingEvents(mergeEvents);
                VisitorRows.print(question, entities, format, out(), err());
                return;
            }
            Query query = filter.on(source, Instant.now());
            Map<String, EntityCounts> found = new HashMap<>();
            Consumer<EntityCounts> keep = counts -> found.merge(counts.entity(), counts, EntityCounts::and);
            Coverage coverage = all ? query.readTotals(source, keep) : query.read(source, entities, keep);
            CountRows rows = new CountRows(query, format, out());
            try (rows) {
                (all ? List.of("") : entities).forEach(id -> rows.add(Objects.requireNonNull(found.get(id))));
            }
            rows.explain(source, coverage, err());
            RangeOptions.explainDefault(filter, err());
            // An id may hold a comma, so a list is not split for the user.
            if (found.values().stream()
                    .anyMatch(counts ->
                            counts.entity().contains(",") && counts.counters().isEmpty())) {
                err().println("tally: a comma is part of an id; put spaces between several");
            }
        });
        return ExitCode.OK;
    }
}
