package dev.tally.archive;

import dev.tally.fault.SettingException;
import dev.tally.kafka.TablesTopic;
import dev.tally.mapping.LookupTables;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;

/** Copies to the archive the lookup tables of its own mapping, and each that a worker adds to the store's topic. */
final class TableArchiver {
    private static final Duration INTERVAL = Duration.ofMinutes(1);

    private final ArchivedTables archive;
    private final TablesTopic topic;
    private final LookupTables own;
    private Instant due = Instant.MIN;
    private long offset;

    TableArchiver(ArchivedTables archive, TablesTopic topic, LookupTables own) {
        this.archive = archive;
        this.topic = topic;
        this.own = own;
    }

    void copyIfDue(Admin admin) {
        if (Instant.now().isBefore(due)) {
            return;
        }
        Set<String> digests = new LinkedHashSet<>(own.digests().values());
        try {
            long next = topic.forEachDigest(admin, offset, digests::add);
            archive.addMissing(digests, own.source().or(topic));
            offset = next;
        } catch (SettingException notAllowed) {
            // A store without tables needs no rights on their topic.
            if (!digests.isEmpty()) {
                throw notAllowed;
            }
        }
        due = Instant.now().plus(INTERVAL);
    }
}
