package dev.tally.benchmarks.peer;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.ExtensionRegistryLite;
import com.google.protobuf.Timestamp;
import com.google.protobuf.WireFormat;
import dev.tally.benchmarks.workload.SiteProtobuf;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Google's reader, taking the four fields in use and skipping the rest, where a generated class would keep them all. */
final class ProtobufFields {
    private static final int LISTING = SiteProtobuf.number("listingId");
    private static final int ACTION = SiteProtobuf.number("action");
    private static final int TIME = SiteProtobuf.number("occurredAt");
    private static final int ROBOT = SiteProtobuf.number("isRobot");

    private ProtobufFields() {}

    static Fields read(ByteBuffer value) throws IOException {
        CodedInputStream in = CodedInputStream.newInstance(value);
        long listing = 0;
        String action = "";
        long millis = 0;
        boolean robot = false;
        for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
            int number = WireFormat.getTagFieldNumber(tag);
            if (number == LISTING) {
                listing = in.readInt64();
            } else if (number == ACTION) {
                action = in.readString();
            } else if (number == TIME) {
                Timestamp time = in.readMessage(Timestamp.parser(), ExtensionRegistryLite.getEmptyRegistry());
                millis = 1_000 * time.getSeconds() + time.getNanos() / 1_000_000;
            } else if (number == ROBOT) {
                robot = in.readBool();
            } else {
                in.skipField(tag);
            }
        }
        return new Fields(listing, action, millis, 1, null, robot);
    }
}
