package dev.tally.benchmarks.workload;

import dev.tally.benchmarks.workload.Listings.Ids;
import dev.tally.schemas.Event;
import dev.tally.schemas.EventAvro;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import org.apache.commons.rng.sampling.distribution.DiscreteSampler;
import org.apache.commons.rng.sampling.distribution.RejectionInversionZipfSampler;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * A workload's records, in chunks that can be made side by side, each from its own seed.
 *
 * @param day the events' date; a backfill covers the year before it
 */
public record WorkloadRecords(Workload workload, String topic, long records, LocalDate day) {
    public record Chunk(List<ProducerRecord<byte[], byte[]>> records, Checksum.Value counts) {}

    public static final long DAY_MILLIS = 86_400_000;
    public static final int YEAR_DAYS = 365;
    public static final int VISITORS = 5_000_000;
    public static final List<String> DEVICES = List.of("mobile", "desktop", "tablet");

    private static final int RECORDS_A_MILLI = 100;
    private static final int REPEAT_PERCENT = 1;
    private static final int REPEAT_DISTANCE = 100;
    private static final int ROBOT_PERCENT = 2;
    private static final List<String> SOURCES = List.of("search", "direct", "email", "social", "ad");

    /** The records from the one at {@code first} on, and no more than {@code size}. */
    public Chunk chunk(long first, int size) {
        SplittableRandom random = new SplittableRandom(first);
        DiscreteSampler ranks = workload == Workload.UNIFORM
                ? () -> 1 + random.nextInt(Listings.COUNT)
                : RejectionInversionZipfSampler.of(random::nextLong, Listings.COUNT, 1.0);
        List<ProducerRecord<byte[], byte[]>> chunk = new ArrayList<>(size);
        Checksum counts = new Checksum();
        for (long index = first; index < Math.min(first + size, records); index++) {
            if (workload == Workload.DUPLICATES && !chunk.isEmpty() && random.nextInt(100) < REPEAT_PERCENT) {
                chunk.add(chunk.get(chunk.size() - 1 - random.nextInt(Math.min(chunk.size(), REPEAT_DISTANCE))));
                continue;
            }
            long time = time(index);
            Event event = event(index, time, ranks, random);
            boolean robot = workload.siteSchema() && random.nextInt(100) < ROBOT_PERCENT;
            if (!robot) {
                event.entities().forEach(entity -> counts.add(entity, event.event(), (int) (time / DAY_MILLIS), 1));
            }
            byte[] key = workload.keyedByEntity() ? event.entities().get(0).getBytes(StandardCharsets.UTF_8) : null;
            chunk.add(new ProducerRecord<>(topic, null, sentAt(index), key, encode(event, time, robot, random)));
        }
        return new Chunk(chunk, counts.value());
    }

    private Event event(long index, long time, DiscreteSampler ranks, SplittableRandom random) {
        Ids ids = workload == Workload.UUIDS ? Ids.UUIDS : Ids.NUMERIC;
        Set<String> entities = new LinkedHashSet<>();
        while (entities.size() < workload.eventsPerRecord()) {
            entities.add(ids.of(Listings.number(ranks.sample())));
        }
        return new Event(
                List.copyOf(entities),
                workload == Workload.ACCESS_LOG
                        ? "view"
                        : Listings.event(workload == Workload.PAGES ? 0 : random.nextInt(100)),
                Instant.ofEpochMilli(time),
                1,
                workload == Workload.DUPLICATES ? Listings.uuid(index) : null,
                "v" + random.nextInt(VISITORS),
                Map.of(
                        "device", DEVICES.get(random.nextInt(DEVICES.size())),
                        "source", SOURCES.get(random.nextInt(SOURCES.size()))));
    }

    private byte[] encode(Event event, long time, boolean robot, SplittableRandom random) {
        return switch (workload.format()) {
            case AVRO -> EventAvro.encode(event);
            case JSON -> JsonText.of(event);
            case SITE_AVRO -> SiteRecord.avro(SiteRecord.of(event, time, robot, random));
            case SITE_PROTOBUF -> SiteProtobuf.encode(SiteRecord.of(event, time, robot, random));
            case ACCESS_LOG -> AccessLog.line(event, time, robot, random);
            case SITE_JSON -> JsonText.of(SiteRecord.of(event, time, robot, random));
        };
    }

    /** Early in the day, so that no record is dated in the broker's future. */
    private long sentAt(long index) {
        return day.toEpochDay() * DAY_MILLIS + index / RECORDS_A_MILLI;
    }

    private long time(long index) {
        int days = workload == Workload.BACKFILL ? YEAR_DAYS : workload == Workload.YESTERDAY ? 1 : 0;
        return days == 0
                ? sentAt(index)
                : (day.toEpochDay() - days) * DAY_MILLIS + (long) ((double) index / records * days * DAY_MILLIS);
    }
}
