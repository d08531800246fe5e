package dev.tally.cli.option;

import picocli.CommandLine.Option;

/** For the commands that can make a store. */
public final class UnreadableOption {
    @Option(
            names = "--reject-unreadable",
            description = "Goes on although a new store's first records are all bad, or a recount counts none.")
    public boolean reject;
}
