package dev.tally.metrics;

import com.codahale.metrics.DefaultSettableGauge;
import com.codahale.metrics.MetricRegistry;
import dev.tally.event.Partition;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Gauges that one thread sets in rounds. One that a round leaves out is removed, as its partition or server has gone. */
final class Gauges {
    private final MetricRegistry registry;
    private final Map<String, DefaultSettableGauge<Double>> registered = new HashMap<>();
    private final Set<String> setInThisRound = new HashSet<>();

    Gauges(MetricRegistry registry) {
        this.registry = registry;
    }

    void set(MetricFamily family, Map<String, String> labels, double value) {
        String name = new MeterName(family, labels).toString();
        setInThisRound.add(name);
        registered
                .computeIfAbsent(name, unused -> registry.register(name, new DefaultSettableGauge<>(value)))
                .setValue(value);
    }

    void set(MetricFamily family, double value) {
        set(family, Map.of(), value);
    }

    static Map<String, String> labelsOf(Partition partition) {
        return Map.of("topic", partition.topic(), "partition", String.valueOf(partition.number()));
    }

    void removeUnset() {
        registered.keySet().stream()
                .filter(name -> !setInThisRound.contains(name))
                .forEach(registry::remove);
        registered.keySet().retainAll(setInThisRound);
        setInThisRound.clear();
    }
}
