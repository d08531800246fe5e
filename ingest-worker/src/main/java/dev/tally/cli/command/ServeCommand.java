package dev.tally.cli.command;

import dev.tally.http.api.Dashboard;
import dev.tally.http.api.QueryApi;
import dev.tally.http.server.HttpService;
import dev.tally.http.server.HttpSettings;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

@Command(name = "serve", description = "Serves the query API alone, needing only Redis.")
public final class ServeCommand extends ReadingCommand {
    @Override
    public Integer call() {
        StopSignal stop = stopSignal();
        HttpSettings http = settings().httpFor("serve");
        withCounts(source -> {
            try (HttpService service = HttpService.start(http, Dashboard.addTo(QueryApi.routes(source), source))) {
                stop.await();
            }
        });
        return ExitCode.OK;
    }
}
