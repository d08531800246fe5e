package dev.tally.cli.option;

import dev.tally.fault.SettingException;
import dev.tally.ingest.resume.ResumePoint;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where {@code --accept} goes on in a topic that has a new id, as a mixin. */
public final class ResumeOption {
    @Option(
            names = "--resume-from",
            paramLabel = "WHERE",
            description = "With --accept, where to go on in a mirror or a re-created topic: same-offsets, start, or a"
                    + " time such as 2027-01-04T09:30:00Z.")
    private @Nullable String where;

    public ResumePoint point(boolean accept) {
        if (where == null) {
            return new ResumePoint.Unstated();
        }
        if (!accept) {
            throw new SettingException("--resume-from needs --accept");
        }
        try {
            return switch (where) {
                case "same-offsets" -> new ResumePoint.SameOffsets();
                case "start" -> new ResumePoint.FirstRecord();
                default -> new ResumePoint.AtTime(OffsetDateTime.parse(where).toInstant());
            };
        } catch (DateTimeParseException e) {
            throw new SettingException(
                    "--resume-from must be same-offsets, start, or a time with its offset, such as"
                            + " 2027-01-04T09:30:00Z, not " + where,
                    e);
        }
    }
}
