package dev.tally.config;

import java.util.List;
import java.util.Map;

/**
 * The settings on a command line, as typed.
 *
 * @param kafkaProperties each {@code -X key=value}
 */
public record Flags(Map<Setting, List<String>> values, List<String> kafkaProperties) {
    @Override
    public String toString() {
        return values.keySet().toString();
    }
}
