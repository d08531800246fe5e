package dev.tally.simulation;

import com.codahale.metrics.MetricRegistry;
import dev.tally.event.Partition;
import dev.tally.fault.UnavailableException;
import dev.tally.ingest.flush.BatchLimits;
import dev.tally.ingest.flush.IngestMeters;
import dev.tally.ingest.flush.MaintenanceScheduler;
import dev.tally.ingest.log.DeadLetterSink;
import dev.tally.ingest.log.PartitionRecords;
import dev.tally.ingest.log.RecordSource;
import dev.tally.ingest.loop.BackgroundExecutor;
import dev.tally.ingest.loop.PollLoop;
import dev.tally.ingest.resume.MappingDecoders;
import dev.tally.store.shard.Shards;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The real poll loop, with its consumer and its writer thread in the simulation's hands. */
final class SimWorker implements RecordSource, BackgroundExecutor {
    final PollLoop loop;
    boolean dead;
    /** It does not learn of rebalances. */
    boolean unaware;

    private final Simulation world;
    private final Set<Partition> believedOwned = new LinkedHashSet<>();
    private final Map<Partition, Long> positions = new HashMap<>();
    private Listener listener;
    private Runnable task;
    private boolean taskRunning;
    private boolean looping;

    SimWorker(Simulation world, SimMapping mapping) {
        this.world = world;
        Shards shards = new Shards(world.redis.asSeenBy(() -> dead), world.workerSettings(), world.layout);
        int shardLimit = world.random.nextBoolean() ? 12 : 1_000;
        loop = new PollLoop(
                new PollLoop.Parts(
                        shards,
                        world.log,
                        this,
                        this::deadLetter,
                        new MappingDecoders(
                                mapping.name(), name -> world.registry.before(SimMapping.valueOf(name), world)),
                        new MaintenanceScheduler(shards, world.clock()),
                        new IngestMeters(new MetricRegistry()),
                        this,
                        world.clock(),
                        () -> world.clock().millis()),
                new BatchLimits(Duration.ofMillis(100), Duration.ofSeconds(5), shardLimit, 1 << 20, 1 << 20),
                false);
        subscribe(loop);
    }

    void step() {
        inLoop(loop::step);
    }

    void shutDown() {
        inLoop(() -> {
            loop.finish();
            dead = true;
        });
    }

    private void inLoop(Runnable work) {
        if (!dead && !looping) {
            looping = true;
            work.run();
            looping = false;
        }
    }

    void runTask() {
        if (!dead && task != null && !taskRunning) {
            taskRunning = true;
            task.run();
            task = null;
            taskRunning = false;
        }
    }

    private void deadLetter(List<DeadLetterSink.Letter> letters) {
        for (DeadLetterSink.Letter letter : letters) {
            if (dead || world.faultChance(20)) {
                throw new UnavailableException("the dead-letter topic is away");
            }
            world.log.deadLetter(letter);
        }
    }

    @Override
    public void start(Runnable newTask) {
        task = newTask;
    }

    @Override
    public boolean awaitIdle(Duration timeout) {
        if (!timeout.isZero() && !world.faultChance(4)) {
            runTask();
        }
        return task == null;
    }

    @Override
    public void subscribe(Listener newListener) {
        listener = newListener;
    }

    /** A worker learns of a rebalance only when it polls, so two can believe that they own a partition. */
    @Override
    public List<PartitionRecords> poll(Set<Partition> wanted, Duration timeout) {
        if (!unaware && !world.faultChance(3)) {
            learnAssignment();
        }
        List<PartitionRecords> slices = new ArrayList<>();
        for (Partition partition : believedOwned) {
            if (wanted.contains(partition) && positions.containsKey(partition)) {
                long from = positions.get(partition);
                long to =
                        Math.min(world.log.end(partition), from + (world.isCalm() ? 1_000 : world.random.nextInt(12)));
                if (to > from) {
                    slices.add(world.log.slice(partition, from, to));
                    positions.put(partition, to);
                }
            }
        }
        return slices;
    }

    private void learnAssignment() {
        List<Partition> owned = world.partitionsOf(this);
        List<Partition> gone =
                believedOwned.stream().filter(each -> !owned.contains(each)).toList();
        listener.revoked(gone, !world.faultChance(3));
        gone.forEach(believedOwned::remove);
        gone.forEach(positions::remove);
        listener.assigned(owned.stream().filter(believedOwned::add).toList());
    }

    @Override
    public void seek(Partition partition, long offset, int epoch) {
        if (!believedOwned.contains(partition) || offset < world.log.start(partition)) {
            throw new AssertionError("sought " + partition + " at " + offset + ", which cannot be read");
        }
        positions.put(partition, offset);
    }

    @Override
    public void commit(Map<Partition, Long> offsets, boolean wait) {
        if (!dead) {
            world.log.commits.putAll(offsets);
            world.onCommit(offsets);
        }
    }
}
