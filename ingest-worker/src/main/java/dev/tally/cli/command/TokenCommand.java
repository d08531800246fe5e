package dev.tally.cli.command;

import dev.tally.config.Amounts;
import dev.tally.event.Series;
import dev.tally.fault.SettingException;
import dev.tally.http.token.TokenScope;
import dev.tally.http.token.TokenSigner;
import dev.tally.query.counts.Query;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(name = "token", description = "Prints a scoped token, which reads only some entities.")
public final class TokenCommand extends TallyCommand {
    @Option(names = "--kind", paramLabel = "NAME", description = "Their kind. Default: " + Series.DEFAULT_KIND)
    private String kind = Series.DEFAULT_KIND;

    @Option(names = "--entity", paramLabel = "ID", required = true, description = "An entity. May be repeated.")
    private List<String> entities = new ArrayList<>();

    @Option(names = "--expires", paramLabel = "TIME", description = "How long it is valid. Default: 1h")
    private String expires = "1h";

    @Override
    public Integer call() {
        List<String> secrets = settings().tokenKeys().secrets();
        if (secrets.isEmpty()) {
            throw new SettingException("token needs the server's secret: set TALLY_SIGNING_KEY or --signing-key");
        }
        if (kind.isEmpty()) {
            throw new SettingException("--kind must be a name");
        }
        Duration validFor = Amounts.time(expires)
                .filter(time -> time.toSeconds() >= 1)
                .orElseThrow(
                        () -> new SettingException("--expires must be a time from 1s up, such as 15min, 1h or 30d"));

        TokenScope scope = new TokenScope(kind, new LinkedHashSet<>(Query.checkIds(entities)));
        out().println(TokenSigner.sign(scope, Instant.now().plus(validFor), secrets.get(0)));
        return ExitCode.OK;
    }
}
