package dev.tally.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.schemas.Event;
import java.io.IOException;
import java.nio.file.Path;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

class ExpireIT {
    private static final String WAITS = "waits for `tally expire`";

    private final YearMonth thisMonth = YearMonth.now(ZoneOffset.UTC);

    @AutoClose
    final Site site = new Site().set("--shards", "4").createTopic(1).createReplayTopic();

    @AutoClose
    final Jedis redis = Shared.redis().connect();

    @TempDir
    Path directory;

    @Test
    void aShorterRetentionWaitsWhileCountingGoesOn() {
        sendYear();
        site.set("--retention", "13").catchUp();

        site.send(List.of(view("late", 5), view("new", 0)));
        assertThat(site.set("--retention", "1").catchUp().err()).contains(WAITS);
        site.assertExact();

        assertThat(status()).contains(WAITS);

        Result unasked = site.call("expire").assertFailure(2, "--yes");
        assertThat(unasked.out())
                .contains("11 months (" + thisMonth.minusMonths(11) + " to " + thisMonth.minusMonths(1));
        site.assertExact();

        assertThat(site.set("--retention", "13").catchUp().err()).doesNotContain(WAITS);
        assertThat(status()).doesNotContain(WAITS);
        assertThat(site.set("--retention").call("expire").assertSuccess().err()).contains("nothing to expire");

        site.set("--retention", "3").catchUp();
        site.set("--retention").call("expire", "--yes").assertSuccess();
        expectOnly(3);
        assertThat(status()).doesNotContain(WAITS);
        site.sendRecords(List.of(site.record(0, view("late", 5))));
        assertThat(site.set("--retention", "3").catchUp().err()).doesNotContain(WAITS);
        site.assertExact();
    }

    @Test
    void aStoreThatRecordedNoneTakesOnlyARetentionThatLeavesItsHistory() {
        sendYear();
        site.catchUp();
        redis.keys(site.name() + ":*:meta").forEach(meta -> redis.hdel(meta, "retention"));

        assertThat(site.set("--retention", "1").catchUp().err()).contains(WAITS);
        site.assertExact();
        assertThat(site.set("--retention", "13").catchUp().err())
                .contains("now keeps 13 months of counts")
                .doesNotContain(WAITS);
        site.assertExact();
    }

    @Test
    void aShardThatIsLostOrRolledBackDoesNotShortenTheRetention() {
        sendYear();
        site.set("--retention", "13").catchUp();
        List<String> metas = List.copyOf(redis.keys(site.name() + ":*:meta"));
        redis.del(metas.get(0));
        redis.hset(metas.get(1), "retention", "1 1");

        assertThat(site.set("--retention", "1").catchUp().err()).contains(WAITS);
        site.assertExact();
    }

    @Test
    void aRestoredBackupBringsItsRetentionToARunningWorker() {
        sendYear();
        site.set("--retention", "13").catchUp();
        site.call("backup", directory.toString()).assertSuccess();
        site.set("--retention", "1").call("expire", "--yes").assertSuccess();

        Tally worker = site.start("run");
        worker.awaitLog("Counting");
        site.call("restore", directory.toString(), "--overwrite").assertSuccess();
        worker.stop();
        site.send(List.of(view("new", 0)));
        assertThat(site.catchUp().err()).contains(WAITS);
        site.assertExact();
    }

    @Test
    void whatFallsDueIsRemovedAndLogged() {
        site.send(List.of(view("1", 4), view("1", 2)));
        site.set("--retention", "3").catchUp();
        site.assertExact();

        site.send(List.of(view("1", 0)));
        assertThat(site.catchUp().err()).contains("Removed the counts of " + thisMonth.minusMonths(4));
        expectOnly(3);
    }

    @Test
    void visitorsWaitToo() throws IOException {
        Visitors.configure(site, directory, "{uniques: true}");
        sendYear();
        site.catchUp();

        assertThat(site.set("--visitor-retention", "1").catchUp().err()).contains(WAITS);
        assertThat(visitorMonths()).isEqualTo(12);

        assertThat(site.call("expire", "--yes").assertSuccess().out()).contains("removes the visitors of 11 months");
        assertThat(visitorMonths()).isOne();
        assertThat(redis.keys(site.name() + ":*}:visit*"))
                .allMatch(key -> key.contains(thisMonth.toString().replace("-", "")));
        site.assertExact();
    }

    private String status() {
        return site.call("status").out();
    }

    private long visitorMonths() {
        return site
                .call("query", "0", "--visitors", "--last", "12m", "--format", "jsonl")
                .assertSuccess()
                .rows()
                .stream()
                .filter(row -> row.get("estimatedVisitors").asLong() > 0)
                .count();
    }

    private void sendYear() {
        site.send(IntStream.range(0, 12 * 20)
                .mapToObj(n -> view(String.valueOf(n / 12), n % 12))
                .toList());
    }

    private Event view(String entity, int monthsAgo) {
        return Event.of(entity, "view")
                .withVisitor("visitor")
                .withTime(
                        thisMonth.minusMonths(monthsAgo).atDay(1).atStartOfDay().toInstant(ZoneOffset.UTC));
    }

    private void expectOnly(int months) {
        String first = thisMonth.minusMonths(months - 1).toString();
        site.expected().asMap().keySet().removeIf(counter -> counter.period().compareTo(first) < 0);
        site.assertExact();
    }
}
