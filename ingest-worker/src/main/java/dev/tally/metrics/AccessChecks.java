package dev.tally.metrics;

import dev.tally.decode.schema.RegistryClient;
import dev.tally.decode.schema.RegistrySettings;
import dev.tally.fault.TallyException;
import dev.tally.kafka.KafkaLog;
import dev.tally.kafka.KafkaSettings;
import dev.tally.kafka.admin.WorkerAcls;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.format.StoreSettings;
import dev.tally.store.maintenance.WorkerPermissions;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Tries what a worker needs of each service, with this process's credentials. */
public final class AccessChecks {
    private static final String KAFKA = "kafka-rights";
    private static final String REDIS = "redis-rights";
    private static final String REGISTRY = "registry";
    private static final Duration REGISTRY_TIMEOUT = Duration.ofSeconds(5);

    private AccessChecks() {}

    public static CheckResult kafka(KafkaSettings settings) {
        return attempt(KAFKA, () -> {
            try (KafkaLog log = new KafkaLog(settings)) {
                WorkerAcls acls = new WorkerAcls(settings, log.admin());
                List<WorkerAcls.Acl> missing = acls.missing();
                if (!missing.isEmpty()) {
                    return CheckResult.failure(KAFKA, "Kafka would refuse a worker: " + howToGrant(missing));
                }
                missing = acls.missingOnStoreTopic();
                return missing.isEmpty()
                        ? CheckResult.ok(KAFKA, "Kafka shows no ACL missing that a worker needs")
                        : CheckResult.warning(
                                KAFKA,
                                "The store's zone, start and mapping would be lost with Redis: " + howToGrant(missing));
            }
        });
    }

    private static String howToGrant(List<WorkerAcls.Acl> acls) {
        return "run `kafka-acls.sh --add --allow-principal User:NAME` with "
                + acls.stream().map(acl -> "`" + acl + "`").collect(Collectors.joining(", and with "));
    }

    public static CheckResult redis(ScriptRunner redis, StoreSettings store) {
        return attempt(REDIS, () -> {
            List<String> denied = WorkerPermissions.denied(redis, store);
            if (!denied.isEmpty()) {
                return CheckResult.failure(
                        REDIS,
                        "Redis would refuse a worker: run `ACL SETUSER NAME ~" + store.name() + ":* +"
                                + String.join(" +", denied) + "` on each server");
            }
            WorkerPermissions.requireLongRequests(redis, store);
            return CheckResult.ok(REDIS, "Redis allows every command that a worker needs");
        });
    }

    /** A working registry either has this schema or says that it has not. */
    public static CheckResult registry(RegistrySettings settings) {
        return attempt(REGISTRY, () -> {
            var unused =
                    new RegistryClient(settings).get("/schemas/ids/1", System.nanoTime() + REGISTRY_TIMEOUT.toNanos());
            return CheckResult.ok(REGISTRY, "The schema registry at " + settings + " answers");
        });
    }

    private static CheckResult attempt(String check, Supplier<CheckResult> probe) {
        try {
            return probe.get();
        } catch (TallyException e) {
            return CheckResult.failure(check, String.valueOf(e.getMessage()));
        }
    }
}
