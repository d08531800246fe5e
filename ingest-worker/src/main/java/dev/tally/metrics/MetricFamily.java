package dev.tally.metrics;

import java.util.Locale;

/** Every metric that a worker, an archiver or a collector exports. */
enum MetricFamily {
    LAG_RECORDS(Type.GAUGE, "Offsets between what Redis holds and the partition's end."),
    LAG_SECONDS(Type.GAUGE, "How long the oldest record that Redis lacks has waited."),
    RETENTION_USED_RATIO(Type.GAUGE, "How near Kafka is to deleting a record that Redis lacks, from 0 to 1."),
    PARTITION_STOPPED(Type.GAUGE, "1 if the partition waits for an operator."),
    BOTTLENECK(Type.GAUGE, "1 for what holds the worker back, if anything does."),
    RECORDS_READ(Type.COUNTER, "Records read and flushed: the sum over all outcomes."),
    RECORDS(Type.COUNTER, "Records, by what became of them."),
    REJECTED_RECORDS(Type.COUNTER, "Records sent to the dead-letter topic."),
    OPTIONAL_FAULTS(Type.COUNTER, "Times that an optional counter was skipped for a fault."),
    EVENTS(Type.COUNTER, "Events that the records held."),
    INCREMENTS(Type.COUNTER, "Increments that the events were summed into."),
    PARKED_INCREMENTS(Type.COUNTER, "Increments set aside because their counter held no count."),
    FLUSH_SECONDS(Type.SUMMARY, "Time to write a batch to Redis."),
    RESUMES(Type.COUNTER, "Times that the worker took up partitions from the offsets in Redis."),
    SEALING_BACKLOG_COUNTERS(Type.GAUGE, "About how many live counters await sealing."),
    WORKER_CPU_SECONDS(Type.COUNTER, "CPU time of the thread that decodes and sums."),
    WORKER_WAIT_SECONDS(Type.COUNTER, "Time that this thread stood still for a flush to end."),
    HEAP_USED_BYTES(Type.GAUGE, "The worker's Java heap in use."),
    ARCHIVE_LAG_RECORDS(Type.GAUGE, "Offsets between the archive's end and the partition's."),
    ARCHIVE_LAG_SECONDS(Type.GAUGE, "How long the archive has lacked some of the partition."),
    ARCHIVE_WAITING(Type.GAUGE, "1 if the archiver waits for its place, Kafka, the registry or an operator."),
    KAFKA_UP(Type.GAUGE, "1 if Kafka tells the ends of all topics."),
    REDIS_UP(Type.GAUGE, "1 if every primary answers."),
    REDIS_MEMORY_USED_BYTES(Type.GAUGE, "A primary's used_memory."),
    REDIS_MEMORY_LIMIT_BYTES(Type.GAUGE, "A primary's maxmemory, or 0 for none."),
    REDIS_CPU_SECONDS(Type.COUNTER, "CPU time of the thread that runs a primary's commands."),
    BACKUP_AGE_SECONDS(Type.GAUGE, "Time since the newest backup began, or +Inf if there is none."),
    TOPIC_RETENTION_SECONDS(Type.GAUGE, "How long Kafka keeps the topic's records, unless for ever."),
    COLLECTOR_REQUESTS(Type.COUNTER, "Posts of events, by their answer."),
    COLLECTOR_SENT_EVENTS(Type.COUNTER, "Events that Kafka has confirmed to a collector."),
    COLLECTOR_CONNECTED(Type.GAUGE, "0 while a collector fails to reach Kafka."),
    SPOOL_BYTES(Type.GAUGE, "What waits in a collector's spool."),
    SPOOL_OVERSIZED_BYTES(Type.GAUGE, "What is set aside there as too large for the topic."),
    SPOOL_LIMIT_BYTES(Type.GAUGE, "How much may wait there.");

    enum Type {
        GAUGE,
        COUNTER,
        SUMMARY
    }

    final Type type;
    final String help;

    MetricFamily(Type type, String help) {
        this.type = type;
        this.help = help;
    }

    String key() {
        return name().toLowerCase(Locale.ROOT);
    }
}
