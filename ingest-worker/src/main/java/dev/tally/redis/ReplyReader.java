package dev.tally.redis;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the elements of an array reply in order, each as {@link Resp} converts it. */
public final class ReplyReader {
    private final Iterator<?> elements;

    public ReplyReader(Object reply) {
        elements = Resp.list(reply).iterator();
    }

    public boolean hasNext() {
        return elements.hasNext();
    }

    public String text() {
        return Resp.text(elements.next());
    }

    public byte[] bytes() {
        return Resp.bytes(elements.next());
    }

    /** The elements that have not been read. */
    public List<?> rest() {
        List<@Nullable Object> rest = new ArrayList<>();
        elements.forEachRemaining(rest::add);
        return rest;
    }

    public long number() {
        return Resp.number(elements.next());
    }

    public List<?> list() {
        return Resp.list(elements.next());
    }

    public List<byte[]> byteStrings() {
        return Resp.byteStrings(elements.next());
    }

    public Map<String, String> hash() {
        return Resp.hash(elements.next());
    }

    public ReplyReader array() {
        return new ReplyReader(elements.next());
    }
}
