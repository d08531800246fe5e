package dev.tally.query;

import dev.tally.event.Periods;
import dev.tally.event.Resolution;
import dev.tally.event.Series;
import dev.tally.mapping.Mapping;
import dev.tally.store.format.Coverage;
import dev.tally.store.read.CounterSource;
import dev.tally.store.read.RecordedMappings;
import dev.tally.store.shard.ScanThrottle;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Addends in a map. It visits entities backwards, since a source promises no order. */
public final class MemorySource implements CounterSource {
    public static final Instant NOW = Instant.parse("2027-01-04T10:00:00Z");

    private record Addend(Series series, int period, long count) {}

    public volatile Coverage coverage = new Coverage(NOW.minusSeconds(2), List.of(), null, 0);
    public volatile Runnable beforeRead = () -> {};

    public volatile Runnable afterScan = () -> {};
    public volatile List<Mapping> mappings = List.of();

    private final Periods periods;
    private final Map<String, List<Addend>> entities = new HashMap<>();

    public MemorySource(String zone, Resolution resolution) {
        periods = new Periods(ZoneId.of(zone), resolution);
    }

    /** A bare date means its noon in UTC. */
    public MemorySource add(String entity, String event, String time, long count) {
        Instant instant = Instant.parse(time.contains("T") ? time : time + "T12:00:00Z");
        return add(entity, new Series("entity", event), instant, count);
    }

    public MemorySource add(String entity, Series series, Instant time, long count) {
        Addend addend = new Addend(series, periods.at(time.toEpochMilli()), count);
        entities.computeIfAbsent(entity, unused -> new ArrayList<>()).add(addend);
        entities.computeIfAbsent("", unused -> new ArrayList<>()).add(addend);
        return this;
    }

    @Override
    public Periods periods() {
        return periods;
    }

    @Override
    public RecordedMappings mappings(Predicate<RecordedMappings> suffices) {
        return new RecordedMappings(mappings.stream()
                .map(mapping -> new RecordedMappings.Entry(mapping, Set.of(), RecordedMappings.Use.NOW, null))
                .toList());
    }

    @Override
    public Coverage read(List<String> ids, Selection selection, Visitor visitor) {
        beforeRead.run();
        for (int i = ids.size() - 1; i >= 0; i--) {
            visitor.beginEntity(ids.get(i));
            for (Addend addend : entities.getOrDefault(ids.get(i), List.of())) {
                Series series = addend.series();
                if (selection.includes(series)
                        && addend.period() >= periods.first(selection.from())
                        && addend.period() <= periods.last(selection.to())) {
                    visitor.add(series, addend.period(), addend.count());
                }
            }
            visitor.endEntity();
        }
        return coverage;
    }

    @Override
    public Coverage readTotals(Selection selection, Visitor visitor) {
        return read(List.of(""), selection, visitor);
    }

    @Override
    public Coverage scan(Selection selection, Visitor visitor, ScanThrottle throttle, Consumer<Coverage> check) {
        check.accept(coverage);
        Coverage found = scan(selection, visitor, throttle);
        afterScan.run();
        return found.and(coverage);
    }

    @Override
    public Coverage scan(Selection selection, Visitor visitor, ScanThrottle throttle) {
        return read(entities.keySet().stream().filter(id -> !id.isEmpty()).toList(), selection, visitor);
    }
}
