package dev.tally.http.api;

import dev.tally.http.server.HttpStatusException;
import dev.tally.http.server.Parameters;
import dev.tally.http.server.Reply;
import dev.tally.http.server.Routes;
import dev.tally.query.question.BadParameterException;
import dev.tally.query.rows.CounterRows;
import dev.tally.store.read.CounterSource;
import dev.tally.support.DaemonThreadFactory;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;

/** GET /v1/export: the rows of {@code tally export}, sent while the store is scanned. */
final class ExportEndpoint implements Routes.Endpoint {
    private static final Set<String> ONLY_FOR_ENTITIES =
            Set.of("entity", "all", "sum", "detail", "compare", "compare-to");
    static final Map<String, Integer> PARAMETERS = CountsEndpoint.PARAMETERS.entrySet().stream()
            .filter(parameter -> !ONLY_FOR_ENTITIES.contains(parameter.getKey()))
            .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));

    private static final int MAX_WAITING = 8;
    private static final Duration MAX_WAIT = Duration.ofSeconds(10);

    private final CounterSource source;
    private final Clock clock;
    // A scan holds slices of the store in the heap, and works Redis hard.
    private final Semaphore scans = new Semaphore(1, true);

    ExportEndpoint(CounterSource source, Clock clock) {
        this.source = source;
        this.clock = clock;
    }

    @Override
    public Reply answer(Request request) {
        Parameters parameters = new Parameters(request, PARAMETERS);
        RowReplies replies = RowReplies.askedFor(parameters, "csv");
        if (replies == null) {
            throw new BadParameterException("format", "must be csv or jsonl");
        }
        Instant now = clock.instant();
        CounterRows rows = CounterRows.ofCounts(
                CountsEndpoint.asked(parameters, parameters.one("step")).on(source, now));
        ExportStream stream = new ExportStream(source, rows, replies.newChunks(rows.columns()), now);
        Request.addCompletionListener(request, failure -> stream.cancel());

        awaitTurn();
        new DaemonThreadFactory("tally-export")
                .newThread(() -> {
                    try {
                        stream.scan();
                    } finally {
                        scans.release();
                    }
                })
                .start();
        // A failure up to here is still an ordinary error.
        ExportStream.Chunk first = stream.peek();
        return replies.reply("export", stream, first.coverage(), first.incomplete());
    }

    private void awaitTurn() {
        try {
            if (scans.getQueueLength() < MAX_WAITING && scans.tryAcquire(MAX_WAIT.toSeconds(), TimeUnit.SECONDS)) {
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw new HttpStatusException(HttpStatus.SERVICE_UNAVAILABLE_503, "another export is under way");
    }
}
