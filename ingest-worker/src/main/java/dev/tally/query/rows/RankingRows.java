package dev.tally.query.rows;

import dev.tally.query.counts.Query;
import dev.tally.query.top.Ranking;
import dev.tally.query.top.ValueRanking;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A top list as rows, each made when it is read. A list by the rise has the last column {@code previous}. */
public record RankingRows(List<String> columns, Stream<@Nullable Object[]> rows) {
    public static RankingRows ofEntities(Query query, List<Ranking.Row> ranked) {
        List<String> columns = new ArrayList<>(List.of("rank", "kind", "entity", "count"));
        if (query.previous() != null) {
            columns.add("previous");
        }
        return new RankingRows(columns, IntStream.range(0, ranked.size()).mapToObj(i -> {
            Ranking.Row row = ranked.get(i);
            @Nullable Object[] cells = {i + 1, row.kind(), row.entity(), row.count(), row.previous()};
            return Arrays.copyOf(cells, columns.size());
        }));
    }

    public static RankingRows ofValues(ValueRanking ranking) {
        List<String> columns = new ArrayList<>(List.of("rank", ranking.field(), "count"));
        if (ranking.query().previous() != null) {
            columns.add("previous");
        }
        return new RankingRows(
                columns, IntStream.range(0, ranking.rows().size()).mapToObj(i -> {
                    Ranking.Row row = ranking.rows().get(i);
                    @Nullable Object[] cells = {ranking.offset() + i + 1, row.entity(), row.count(), row.previous()};
                    return Arrays.copyOf(cells, columns.size());
                }));
    }
}
