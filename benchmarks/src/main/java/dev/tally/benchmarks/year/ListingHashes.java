package dev.tally.benchmarks.year;

import dev.tally.benchmarks.workload.Listings;
import dev.tally.event.Periods;
import dev.tally.event.Resolution;
import dev.tally.event.Series;
import dev.tally.store.format.Coverage;
import dev.tally.store.read.CounterSource;
import dev.tally.store.shard.ScanThrottle;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import redis.clients.jedis.Jedis;

/** Reads {@link PeerLayout#LISTING} by one HGETALL a listing, with every field's name parsed in advance. */
final class ListingHashes implements CounterSource {
    private record Field(Series series, int period) {}

    private static final Periods PERIODS = new Periods(ZoneOffset.UTC, Resolution.DAY);

    private final Jedis redis;
    private final Map<String, Field> fields = new HashMap<>();

    ListingHashes(Jedis redis, Year year) {
        this.redis = redis;
        for (String event : Listings.EVENTS) {
            Series series = new Series(Series.DEFAULT_KIND, event);
            for (int day = 0; day < Year.DAYS; day++) {
                fields.put(
                        PeerLayout.listingField(event, year.date(day)),
                        new Field(series, PERIODS.first(year.date(day))));
            }
        }
    }

    @Override
    public Periods periods() {
        return PERIODS;
    }

    @Override
    public synchronized Coverage read(List<String> entities, Selection selection, Visitor visitor) {
        int first = PERIODS.first(selection.from());
        int last = PERIODS.last(selection.to());
        for (String entity : entities) {
            visitor.beginEntity(entity);
            redis.hgetAll(PeerLayout.listingKey(entity)).forEach((name, count) -> {
                Field field = Objects.requireNonNull(fields.get(name));
                if (field.period >= first
                        && field.period <= last
                        && (selection.events().isEmpty() || selection.events().contains(field.series.event()))) {
                    visitor.add(field.series, field.period, Long.parseLong(count));
                }
            });
            visitor.endEntity();
        }
        return new Coverage(Instant.now(), List.of(), null, 0);
    }

    @Override
    public Coverage readTotals(Selection selection, Visitor visitor) {
        throw new UnsupportedOperationException("This layout keeps no totals");
    }

    @Override
    public Coverage scan(Selection selection, Visitor visitor, ScanThrottle throttle) {
        throw new UnsupportedOperationException("Only listings that are named are read");
    }
}
