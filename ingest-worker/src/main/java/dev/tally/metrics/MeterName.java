package dev.tally.metrics;

import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;

/** Dropwizard has no labels, so a name holds them: {@code lag_records,partition=0,topic=events}. */
record MeterName(MetricFamily family, Map<String, String> labels) {
    static MeterName parse(String name) {
        String[] parts = name.split(",", -1);
        Map<String, String> labels = new TreeMap<>();
        for (int i = 1; i < parts.length; i++) {
            String[] label = parts[i].split("=", 2);
            labels.put(label[0], label[1]);
        }
        return new MeterName(MetricFamily.valueOf(parts[0].toUpperCase(Locale.ROOT)), labels);
    }

    ObjectName forJmx(String domain, String store) {
        try {
            return new ObjectName(domain + ":store=" + store + ",name=" + family.key()
                    + labels.entrySet().stream()
                            .map(label -> "," + label.getKey() + "=" + quoted(label.getValue()))
                            .collect(Collectors.joining()));
        } catch (MalformedObjectNameException e) {
            throw new IllegalArgumentException(e);
        }
    }

    private static String quoted(String value) {
        return value.matches("[\\w.-]+") ? value : ObjectName.quote(value);
    }

    @Override
    public String toString() {
        return family.key()
                + new TreeMap<>(labels)
                        .entrySet().stream().map(label -> "," + label).collect(Collectors.joining());
    }
}
