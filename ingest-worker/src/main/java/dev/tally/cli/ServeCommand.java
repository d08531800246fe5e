package dev.tally.cli;

import dev.tally.http.Dashboard;
import dev.tally.http.HttpService;
import dev.tally.http.HttpSettings;
import dev.tally.http.QueryApi;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

@Command(name = "serve", description = "Serves the query API alone, needing only Redis.")
final class ServeCommand extends ReadingCommand {
    @Override
    public Integer call() {
        StopSignal stop = stopSignal();
        HttpSettings http = settings().httpFor("serve");
        withCounts(source -> {
            try (HttpService service = HttpService.start(http, Dashboard.addTo(QueryApi.routes(source)))) {
                stop.await();
            }
        });
        return ExitCode.OK;
    }
}
