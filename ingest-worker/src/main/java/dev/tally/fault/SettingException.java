package dev.tally.fault;

import org.jspecify.annotations.Nullable;

/** A wrong call or configuration, which waiting will not mend. */
public class SettingException extends TallyException {
    public SettingException(String message) {
        super(message);
    }

    public SettingException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
