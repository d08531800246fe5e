package dev.tally.recount;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Site;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmptyRecountIT {
    @TempDir
    Path directory;

    @AutoClose
    final Site site = new Site().createTopic(RobotSite.PARTITIONS).createReplayTopic();

    @Test
    void aMappingThatCountsNothingIsRefusedUnlessTheUserInsists() throws IOException {
        RobotSite robots = new RobotSite(site, directory);
        robots.sendDays(5, 0);
        site.set("--config", robots.countingAll()).catchUp();
        String since = robots.today.minusDays(2).toString();
        String rejecting = robots.config("rejecting", "", "entity: misspelt");
        String filtering = robots.config("filtering", "", "entity: id", "if: \"record.agent == 'nobody'\"");

        site.call("recount", "--config", rejecting).assertFailure(2, "misspelt", "--reject-unreadable");
        site.call("recount", "--config", rejecting, "--since", since)
                .assertFailure(2, "misspelt", "--reject-unreadable");
        site.call("recount", "--config", filtering).assertFailure(2, "filtered out", "--reject-unreadable");
        site.call("recount", "--config", filtering, "--since", since)
                .assertFailure(2, "filtered out", "--reject-unreadable");

        site.counts().assertEqualTo(robots.expected(null));
        assertThat(site.deadLetters()).isEmpty();

        site.call("recount", "--config", rejecting, "--reject-unreadable").assertSuccess();

        assertThat(site.counts().total()).isZero();
        assertThat(site.deadLetters()).hasSize(600);
    }
}
