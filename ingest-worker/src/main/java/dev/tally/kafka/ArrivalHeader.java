package dev.tally.kafka;

import java.nio.charset.StandardCharsets;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;

/**
 * When a record reached a collector. Its Kafka timestamp cannot say so: retention goes by that, and would remove at
 * once what a long outage has held back.
 */
public final class ArrivalHeader {
    /** In decimal milliseconds. */
    public static final String HEADER = "tally.arrived";

    private static final int MAX_DIGITS = 18;

    private ArrivalHeader() {}

    public static void set(Headers headers, long millis) {
        headers.add(HEADER, Long.toString(millis).getBytes(StandardCharsets.US_ASCII));
    }

    /** What a mapping sees as the record's timestamp: its arrival, or else the one that Kafka holds. */
    public static long of(Headers headers, long recordTimestamp) {
        Header header = headers.lastHeader(HEADER);
        byte[] digits = header == null ? null : header.value();
        if (digits == null || digits.length == 0 || digits.length > MAX_DIGITS) {
            return recordTimestamp;
        }
        long millis = 0;
        for (byte digit : digits) {
            if (digit < '0' || digit > '9') {
                return recordTimestamp;
            }
            millis = 10 * millis + digit - '0';
        }
        return millis;
    }
}
