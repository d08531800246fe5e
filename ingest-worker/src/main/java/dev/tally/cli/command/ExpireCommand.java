package dev.tally.cli.command;

import dev.tally.redis.Redis;
import dev.tally.store.maintenance.RetentionChange;
import dev.tally.store.shard.Shards;
import java.time.Instant;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

@Command(name = "expire", description = "Applies a shorter --retention than the store has, after showing what will go.")
public final class ExpireCommand extends TallyCommand {
    @Mixin
    Confirmation confirmation = new Confirmation();

    @Override
    public Integer call() {
        try (Redis redis = new Redis(settings().redis())) {
            RetentionChange change =
                    new RetentionChange(Shards.open(redis, settings().store()), Instant.now());
            String before = "The store " + settings().store().name() + " keeps "
                    + change.from().describe() + ".";
            if (change.removes().isEmpty() && change.to().equals(change.from())) {
                err().println(before + " There is nothing to expire.");
                return ExitCode.OK;
            }
            confirmation.ask(
                    this,
                    before + " Keeping " + change.to().describe() + " removes "
                            + change.removes()
                                    .map(months -> months + " for good.")
                                    .orElse("nothing yet."));
            change.apply();
            err().println("The store now keeps " + change.to().describe() + ". Give every worker that retention.");
            return ExitCode.OK;
        }
    }
}
