package dev.tally.store.write;

import dev.tally.batch.SketchUpdates;
import dev.tally.event.HllRegisters;
import dev.tally.redis.Resp;
import dev.tally.store.format.KeyNames;
import dev.tally.store.format.VisitLog;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** Turns the visits of one shard's flushes, all under one lease, into members of its logs. */
final class VisitLogEncoder implements SketchUpdates.Visitor {
    /**
     * What one flush appends.
     *
     * @param arguments for ZADD, by the log's name
     * @param known whether earlier flushes have made sure that none of these logs is left over from a lost shard
     */
    record Appends(Map<String, List<byte[]>> arguments, boolean known) {
        static final Appends NONE = new Appends(Map.of(), true);
    }

    private record SiteSketch(int date, ByteBuffer series) {}

    /** So that a log's number of members bounds its memory. */
    private static final int MEMBER_BYTES = 1_000;
    /** Redis pays by the member, so prefixes are only as long as leaves each about this many visits. */
    private static final int VISITS_A_PREFIX = 12;

    private static final int SITE = 1 << (2 * VisitLog.BUCKET_DIGITS);
    private static final int MAX_SITE_SKETCHES = 64;
    private static final byte[] SCORE = Resp.utf8(0);

    private final int siteRegisters;
    /** The ranks that were sent. The site's sketches soon stop changing, and its readers then have no log to read. */
    private final Map<SiteSketch, byte[]> sentToSite = new HashMap<>();

    private final Set<String> knownLogs = new HashSet<>();
    private final CRC32 crc = new CRC32();
    /** The members being filled, by the first bucket of their prefix. */
    private final @Nullable ByteBuffer[] members = new ByteBuffer[SITE + 1];

    private final boolean[] hasHeader = new boolean[SITE + 1];
    private Map<String, List<byte[]>> arguments = new LinkedHashMap<>();
    private int digits;
    private int date;
    private byte[] series = {};
    private byte @Nullable [] siteRanks;

    VisitLogEncoder(int shards) {
        siteRegisters = HllRegisters.REGISTERS / shards + 1;
    }

    Appends encode(SketchUpdates visits) {
        digits = 1;
        while (digits < VisitLog.BUCKET_DIGITS && visits.size() >> (2 * (digits + 1)) >= VISITS_A_PREFIX) {
            digits++;
        }
        visits.visit(this);
        endMembers();
        Appends appends = new Appends(arguments, !knownLogs.addAll(arguments.keySet()));
        arguments = new LinkedHashMap<>();
        return appends;
    }

    @Override
    public void beginGroup(int nextDate, byte[] nextSeries) {
        if (nextDate / 100 != date / 100) {
            endMembers();
        }
        date = nextDate;
        series = nextSeries;
        siteRanks = null;
        Arrays.fill(hasHeader, false);
    }

    @Override
    public void add(byte[] entity, int start, int length, int mark) {
        if (length == 0 && !raisesSite(mark)) {
            return;
        }
        int unusedBits = 2 * (VisitLog.BUCKET_DIGITS - digits);
        int bucket = length == 0 ? SITE : VisitLog.bucket(crc, entity, start, length) >> unusedBits << unusedBits;
        int needed = series.length + length + 2 * VisitLog.ENTRY_BYTES;
        ByteBuffer member = members[bucket];
        if (member == null || member.remaining() < needed) {
            endMember(bucket);
            byte[] prefix = Resp.utf8(bucket == SITE ? VisitLog.SITE_PREFIX : VisitLog.prefix(bucket, digits));
            member = ByteBuffer.allocate(Math.max(MEMBER_BYTES, prefix.length + needed))
                    .put(prefix);
            members[bucket] = member;
        }
        if (!hasHeader[bucket]) {
            hasHeader[bucket] = true;
            VisitLog.putHeader(member, date % 100, series);
        }
        VisitLog.putVisit(member, entity, start, length, mark);
    }

    private boolean raisesSite(int mark) {
        if (siteRanks == null) {
            if (sentToSite.size() > MAX_SITE_SKETCHES) {
                sentToSite.clear();
            }
            siteRanks = sentToSite.computeIfAbsent(
                    new SiteSketch(date, ByteBuffer.wrap(series)), unused -> new byte[siteRegisters]);
        }
        // A shard's registers are consecutive, so no two share a place.
        int place = HllRegisters.register(mark) % siteRegisters;
        boolean raises = HllRegisters.rank(mark) > siteRanks[place];
        if (raises) {
            siteRanks[place] = (byte) HllRegisters.rank(mark);
        }
        return raises;
    }

    private void endMembers() {
        for (int bucket = 0; bucket <= SITE; bucket++) {
            endMember(bucket);
        }
    }

    private void endMember(int bucket) {
        ByteBuffer member = members[bucket];
        if (member != null) {
            byte[] written = new byte[member.position()];
            member.get(0, written);
            arguments
                    .computeIfAbsent(KeyNames.visitLog(KeyNames.month(date / 100)), unused -> new ArrayList<>())
                    .addAll(List.of(SCORE, written));
            members[bucket] = null;
            hasHeader[bucket] = false;
        }
    }
}
