package dev.tally.cli.command;

import dev.tally.cli.option.PartialOption;
import dev.tally.cli.option.RangeOptions;
import dev.tally.cli.option.SplitOptions;
import dev.tally.cli.output.CountRows;
import dev.tally.cli.output.FormatOption;
import dev.tally.cli.output.ProgressReporter;
import dev.tally.cli.output.Rows;
import dev.tally.query.counts.EventNames;
import dev.tally.query.counts.IncompleteRange;
import dev.tally.query.counts.Query;
import dev.tally.query.question.Granularity;
import dev.tally.query.question.SplitSelection;
import dev.tally.query.rows.RankingRows;
import dev.tally.query.top.Ranking;
import dev.tally.query.top.ValueRanking;
import dev.tally.store.read.CounterSource;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "top",
        description = "Shows the entities with the highest counts, or one entity's leading values of a field.")
public final class TopCommand extends ReadingCommand {
    private static final int MAX_LIMIT = 1_000_000;

    @Option(
            names = "--event",
            paramLabel = "NAME",
            description = "Rank by this event. Several are summed. Default: all")
    private List<String> events = new ArrayList<>();

    @Option(names = "--kind", paramLabel = "NAME", description = "Only this kind of entity.")
    private @Nullable String kind;

    @Option(names = "--where", paramLabel = "FIELD=VALUE", description = SplitOptions.WHERE)
    private List<String> where = new ArrayList<>();

    @Mixin
    private RangeOptions span = new RangeOptions();

    @Option(names = "--limit", paramLabel = "N", description = "How many rows. Default: " + Ranking.DEFAULT_LIMIT)
    private @Nullable String limit;

    @Option(
            names = "--entity",
            paramLabel = "ID",
            description = "Rank the values of this entity's field that --by names.")
    private @Nullable String entity;

    @Option(names = "--by", paramLabel = "FIELD", description = "A breakdown or a split field.")
    private @Nullable String by;

    @Option(names = "--offset", paramLabel = "N", description = "With --by, how many rows to skip.")
    private @Nullable String offset;

    @Option(names = "--trending", description = "Rank by the rise over the period before, which is shown too.")
    private boolean trending;

    @Mixin
    private PartialOption partial = new PartialOption();

    @Mixin
    private FormatOption format = new FormatOption();

    @Override
    public Integer call() {
        Query.Filter filter = new Query.Filter(
                kind,
                events,
                SplitSelection.parse(where, List.of()),
                span.dates(null),
                Granularity.TOTAL,
                trending,
                partial.isGiven());
        int rows = Ranking.parseLimit(limit, MAX_LIMIT);
        Optional<ValueRanking.Subject> subject = ValueRanking.Subject.parse(entity, by, offset);
        if (subject.isPresent()) {
            withCounts(source -> printValues(source, filter, subject.get(), rows));
            return ExitCode.OK;
        }
        withCounts(source -> {
            Instant started = Instant.now();
            Query query = Ranking.resolve(filter, source, started);
            Ranking ranking;
            try (ProgressReporter progress = ProgressReporter.inPercent("Scanning", err())) {
                ranking = Ranking.of(source, query, rows, progress::reach);
            }
            print(RankingRows.ofEntities(query, ranking.rows()));
            RangeOptions.explainDefault(filter, err());
            CountRows.explain(
                    ranking.rows().isEmpty(),
                    query,
                    new EventNames(source).unknown(query, ranking.coverage(), ranking.countedEvents(query)),
                    IncompleteRange.find(ranking.coverage(), query.whole(), started),
                    err());
        });
        return ExitCode.OK;
    }

    private void printValues(CounterSource source, Query.Filter filter, ValueRanking.Subject subject, int rowLimit) {
        Instant now = Instant.now();
        ValueRanking ranking = ValueRanking.of(source, filter, now, subject, rowLimit);
        print(RankingRows.ofValues(ranking));
        if (ranking.nextOffset() != null) {
            err().println("tally: there are " + ranking.total() + " values; --offset " + ranking.nextOffset()
                    + " gives the next");
        }
        RangeOptions.explainDefault(filter, err());
        CountRows.explain(
                ranking.rows().isEmpty(),
                ranking.query(),
                new EventNames(source).unknown(ranking.query(), ranking.coverage(), ranking.countedEvents()),
                IncompleteRange.find(ranking.coverage(), ranking.query().whole(), now),
                err());
    }

    private void print(RankingRows list) {
        try (Rows rows = format.open(out(), list.columns().toArray(String[]::new))) {
            list.rows().forEach(rows::add);
        }
    }
}
