package dev.tally.config;

import dev.tally.fault.SettingException;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Collects what is wrong with a configuration, so that one message can name it all. */
final class ConfigErrors {
    private final Set<String> messages = new LinkedHashSet<>();

    void add(String message) {
        messages.add(message);
    }

    /** The step's result, or null if it threw a SettingException, whose message is then added. */
    <T> @Nullable T attempt(Supplier<T> step) {
        try {
            return step.get();
        } catch (SettingException e) {
            add(String.valueOf(e.getMessage()));
            return null;
        }
    }

    void throwIfAny() {
        if (!messages.isEmpty()) {
            throw new SettingException((messages.size() > 1 ? messages.size() + " faults in the settings: " : "")
                    + String.join("; ", messages));
        }
    }
}
