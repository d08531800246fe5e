package dev.tally.decode.protobuf;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tally.fault.TallyException;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * One message type and the types that it uses, by their full names. A mapping keeps this as JSON, which is free of
 * comments, options and unused imports, and means the same whichever parser read the files.
 *
 * @param protobuf the message's name
 */
public record ProtoSchema(
        String protobuf,
        SortedMap<String, List<Member>> messages,
        SortedMap<String, SortedMap<Integer, String>> enums) {

    private static final ObjectMapper JSON = new ObjectMapper();

    /**
     * A message's field.
     *
     * @param typeName that of an enum, a message or a map's entry
     * @param unset its value in a message that lacks it, as a schema writes it; null if it is then missing
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Member(
            int number,
            String name,
            String jsonName,
            ProtoType type,
            @Nullable String typeName,
            boolean repeated,
            @Nullable String oneof,
            @Nullable String unset) {}

    /** Whether a mapping's schema is one of these, rather than Avro's. */
    public static boolean isOne(String text) {
        return text.startsWith("{\"protobuf\":");
    }

    public static ProtoSchema fromJson(String text) {
        try {
            return JSON.readValue(text, ProtoSchema.class);
        } catch (JsonProcessingException e) {
            throw new TallyException("a stored Protobuf schema cannot be read: " + e.getOriginalMessage(), e);
        }
    }

    public String toJson() {
        return JSON.valueToTree(this).toString();
    }

    List<Member> members(@Nullable String message) {
        return Objects.requireNonNull(messages.get(Objects.requireNonNull(message)));
    }
}
