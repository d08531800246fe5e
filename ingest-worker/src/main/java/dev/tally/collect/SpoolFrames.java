package dev.tally.collect;

import dev.tally.publish.producer.CollectedEventSender.Event;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.zip.CRC32C;

/** The spool's bytes: a frame a request, each with its length and checksum. */
final class SpoolFrames {
    private static final int FRAME_HEADER_BYTES = 2 * Integer.BYTES;
    private static final int EVENT_HEADER_BYTES = 2 * Integer.BYTES;
    private static final int MAX_FRAME_BYTES = 1 << 20;

    private SpoolFrames() {}

    /** The events arrived together, and there is at least one. */
    static byte[] encode(List<Event> events) {
        int length = Long.BYTES
                + events.stream()
                        .mapToInt(event -> EVENT_HEADER_BYTES + event.json().limit())
                        .sum();
        if (length > MAX_FRAME_BYTES) {
            throw new IllegalArgumentException("a frame of " + length + " bytes could not be read again");
        }
        ByteBuffer frame =
                ByteBuffer.allocate(FRAME_HEADER_BYTES + length).putInt(length).putInt(0);
        frame.putLong(events.get(0).arrivedMillis());
        events.forEach(event -> frame.putInt(event.hash())
                .putInt(event.json().limit())
                .put(event.json().array()));
        return frame.putInt(Integer.BYTES, checksum(frame.slice(FRAME_HEADER_BYTES, length)))
                .array();
    }

    /** Adds the events of every whole frame, also of those after a damaged one, and returns how many bytes were not. */
    static int decode(byte[] bytes, List<Event> events) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        int skipped = 0;
        for (int at = 0; at < bytes.length; ) {
            int room = Math.min(bytes.length - at - FRAME_HEADER_BYTES, MAX_FRAME_BYTES);
            int length = room > 0 ? in.getInt(at) : 0;
            if (length > Long.BYTES
                    && length <= room
                    && checksum(in.slice(at + FRAME_HEADER_BYTES, length)) == in.getInt(at + Integer.BYTES)) {
                addEvents(in.slice(at + FRAME_HEADER_BYTES, length), events);
                at += FRAME_HEADER_BYTES + length;
            } else {
                at++;
                skipped++;
            }
        }
        return skipped;
    }

    private static void addEvents(ByteBuffer body, List<Event> events) {
        long arrived = body.getLong();
        while (body.hasRemaining()) {
            int hash = body.getInt();
            byte[] json = new byte[body.getInt()];
            body.get(json);
            events.add(new Event(arrived, hash, json));
        }
    }

    private static int checksum(ByteBuffer body) {
        CRC32C crc = new CRC32C();
        crc.update(body);
        return (int) crc.getValue();
    }
}
