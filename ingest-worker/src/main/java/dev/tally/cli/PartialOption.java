package dev.tally.cli;

import picocli.CommandLine.Option;

/** The way to read a store that has never caught up, as a mixin. */
final class PartialOption {
    @Option(names = "--partial", description = "Also answers while a first count or a recount is catching up.")
    private boolean partial;

    boolean isGiven() {
        return partial;
    }
}
