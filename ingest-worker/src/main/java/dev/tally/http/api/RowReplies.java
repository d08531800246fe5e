package dev.tally.http.api;

import dev.tally.http.server.HttpStatusException;
import dev.tally.http.server.Parameters;
import dev.tally.http.server.Reply;
import dev.tally.query.counts.Answer;
import dev.tally.query.counts.IncompleteRange;
import dev.tally.query.counts.Question;
import dev.tally.query.question.BadParameterException;
import dev.tally.query.rows.CounterRows;
import dev.tally.query.rows.RankingRows;
import dev.tally.query.visitors.VisitorQuestion;
import dev.tally.store.format.Coverage;
import dev.tally.support.MemoryBudget;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jetty.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/**
 * Answers with rows. They have no place to say that counts are incomplete, so the headers and the file's name do.
 *
 * @param onlyComplete whether to refuse instead, for a caller who sees neither
 */
record RowReplies(RowFormat format, boolean onlyComplete) {
    static final String COMPLETE = "Tally-Complete";

    /** Null if the caller wants JSON. */
    static @Nullable RowReplies askedFor(Parameters parameters, String usualFormat) {
        boolean onlyComplete = parameters.isOn("complete", false);
        String format = Objects.requireNonNullElse(parameters.one("format"), usualFormat);
        return switch (format.toLowerCase(Locale.ROOT)) {
            case "csv" -> new RowReplies(RowFormat.CSV, onlyComplete);
            case "jsonl" -> new RowReplies(RowFormat.JSONL, onlyComplete);
            case "json" -> {
                if (onlyComplete) {
                    throw new BadParameterException("complete", "is for csv and jsonl: JSON has a member of that name");
                }
                yield null;
            }
            default -> throw new BadParameterException("format", "must be json, csv or jsonl");
        };
    }

    Reply ofCounters(Question question, Answer answer, List<IncompleteRange> incomplete) {
        boolean visitors = question instanceof VisitorQuestion;
        CounterRows rows = visitors ? CounterRows.ofVisitors(question.query()) : CounterRows.ofCounts(question.query());
        RowChunks chunks = newChunks(rows.columns());
        Iterator<Runnable> steps = Stream.concat(answer.entities().stream(), Stream.ofNullable(answer.sum()))
                .flatMap(entity -> entity.counters().stream()
                        .<Runnable>map(counter -> () -> rows.forEach(entity.entity(), counter, chunks::add)))
                .toList()
                .iterator();
        return reply(visitors ? "visitors" : "counts", chunks.madeBy(steps), answer.coverage(), incomplete);
    }

    Reply ofRanking(RankingRows list, Coverage coverage, List<IncompleteRange> incomplete) {
        RowChunks chunks = newChunks(list.columns());
        Iterator<Runnable> steps =
                list.rows().<Runnable>map(row -> () -> chunks.add(row)).iterator();
        return reply("top", chunks.madeBy(steps), coverage, incomplete);
    }

    RowChunks newChunks(List<String> columns) {
        // The buffer as it has grown, and the chunk that is being sent.
        MemoryBudget.charge(3L * RowChunks.CHUNK_BYTES);
        return new RowChunks(format, columns);
    }

    Reply reply(String name, Iterator<ByteBuffer> chunks, Coverage coverage, List<IncompleteRange> incomplete) {
        String reasons = reasons(incomplete);
        if (onlyComplete && !incomplete.isEmpty()) {
            throw new HttpStatusException(HttpStatus.CONFLICT_409, "the counts are incomplete: " + reasons);
        }
        String file = name + (incomplete.isEmpty() ? "." : "-incomplete.") + format.extension();
        Reply reply = Reply.streamed(format.contentType, chunks)
                .with("Content-Disposition", "attachment; filename=\"" + file + "\"")
                .with(COMPLETE, String.valueOf(incomplete.isEmpty()));
        if (coverage.asOf() != null) {
            reply = reply.with("Tally-As-Of", coverage.asOf().toString());
        }
        return incomplete.isEmpty() ? reply : reply.with("Tally-Incomplete", reasons);
    }

    static String reasons(List<IncompleteRange> incomplete) {
        return incomplete.stream()
                .map(range -> range.reason().label())
                .distinct()
                .collect(Collectors.joining(", "));
    }
}
