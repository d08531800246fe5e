package dev.tally.benchmarks.peer;

import dev.tally.benchmarks.workload.Workload;
import dev.tally.benchmarks.workload.WorkloadRecords;
import dev.tally.mapping.Mapping;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjLongConsumer;

/** Turns records into increments, in the same way for every peer. */
final class Counting {
    private interface Reader {
        Fields read(ByteBuffer value) throws IOException;
    }

    private static final class RecentIds extends LinkedHashMap<String, Boolean> {
        @Override
        protected boolean removeEldestEntry(Map.Entry<String, Boolean> eldest) {
            return size() > Mapping.DEFAULT_DUPLICATE_WINDOW;
        }
    }

    private final Reader reader;
    private final Map<Integer, RecentIds> idsByPartition = new HashMap<>();

    Counting(Workload workload) {
        reader = switch (workload.format()) {
            case AVRO, SITE_AVRO -> new AvroFields(workload.siteSchema())::read;
            case SITE_PROTOBUF -> ProtobufFields::read;
            case ACCESS_LOG -> new AccessLogFields()::read;
            case JSON, SITE_JSON -> new JsonFields(workload.siteSchema())::read;
        };
    }

    void count(int partition, ByteBuffer value, ObjLongConsumer<PeerCounter> sink) {
        Fields fields = read(value);
        if (fields.robot() || (fields.id() != null && isRepeat(partition, fields.id()))) {
            return;
        }
        int epochDay = (int) Math.floorDiv(fields.time(), WorkloadRecords.DAY_MILLIS);
        if (fields.entity() instanceof List<?> entities) {
            for (Object entity : entities) {
                sink.accept(new PeerCounter(epochDay, fields.event(), entity.toString()), fields.count());
            }
        } else {
            sink.accept(
                    new PeerCounter(epochDay, fields.event(), fields.entity().toString()), fields.count());
        }
    }

    private boolean isRepeat(int partition, String id) {
        return idsByPartition
                        .computeIfAbsent(partition, absent -> new RecentIds())
                        .put(id, true)
                != null;
    }

    private Fields read(ByteBuffer value) {
        try {
            return reader.read(value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
