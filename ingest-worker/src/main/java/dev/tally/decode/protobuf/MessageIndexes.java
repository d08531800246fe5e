package dev.tally.decode.protobuf;

import dev.tally.decode.field.Field;
import dev.tally.event.Rejection;
import dev.tally.event.Rejection.Reason;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the message that Confluent's framing names within a registered file. After the schema's id come a count and
 * that many indexes, as zigzag varints: of a top-level message, of one nested in that, and so on. None means the first.
 */
public final class MessageIndexes {
    private final ProtoFiles files;
    private final Field root;
    private final Node top;
    private final ProtoInput in = new ProtoInput();

    public MessageIndexes(ProtoFiles files, List<String> topLevel, Field root) {
        this.files = files;
        this.root = root;
        top = new Node("", topLevel);
    }

    public ProtoPlan read(byte[] bytes, int start, int end) throws Rejection {
        in.reset(bytes, start);
        try {
            long count = ProtoType.SINT64.number(in.varint(end));
            Node node = count == 0 ? top.nested(0) : top.nested(count < 0 ? -1 : index(end));
            for (long i = 1; i < count; i++) {
                node = node.nested(index(end));
            }
            return node.plan();
        } catch (IOException e) {
            throw new Rejection(Reason.MALFORMED, "the record's Protobuf message indexes are cut off");
        }
    }

    private long index(int end) throws IOException {
        return ProtoType.SINT64.number(in.varint(end));
    }

    /** Where the indexes that were last read end. */
    public int end() {
        return in.position;
    }

    private final class Node {
        private final String name;
        private final List<String> nestedNames;
        private final @Nullable Node[] nested;
        private @Nullable ProtoPlan plan;

        Node(String name, List<String> nestedNames) {
            this.name = name;
            this.nestedNames = nestedNames;
            nested = new Node[nestedNames.size()];
        }

        Node nested(long index) throws Rejection {
            if (index < 0 || index >= nested.length) {
                throw new Rejection(Reason.MALFORMED, "the record's message indexes name no message of its schema");
            }
            Node node = nested[(int) index];
            if (node == null) {
                String message = nestedNames.get((int) index);
                node = new Node(message, files.nestedIn(message));
                nested[(int) index] = node;
            }
            return node;
        }

        ProtoPlan plan() {
            if (plan == null) {
                plan = ProtoPlan.compile(files.schema(name), root);
            }
            return plan;
        }
    }
}
