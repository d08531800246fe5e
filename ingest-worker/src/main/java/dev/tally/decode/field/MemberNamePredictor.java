package dev.tally.decode.field;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.SerializedString;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the member names of one JSON object after another. A producer writes them in the same order each time, and
 * Jackson confirms an expected name much faster than it looks one up. A wrong guess costs only time.
 */
public final class MemberNamePredictor {
    /** Objects that are used as maps have endless names. */
    private static final int MAX_NAMES = 512;

    private static final int MAX_NAME_CHARS = 100;

    /** Avro's JSON names a union's branch by its type, or by the full name of a record, enum or fixed. */
    private static final Pattern UNION_BRANCH =
            Pattern.compile("boolean|int|long|float|double|string|bytes|array|map|[a-z][\\w.]{0,250}\\.[A-Z]\\w*");

    /** A member's name, with its field if it is mapped. */
    public static final class Name {
        public final @Nullable Field field;
        /** Whether no path names it, and Avro might have written it around a union's value. */
        public final boolean isUnionBranch;

        private final SerializedString text;
        private @Nullable Name next;

        private Name(String text, @Nullable Field field) {
            this.text = new SerializedString(text);
            this.field = field;
            isUnionBranch = field == null && UNION_BRANCH.matcher(text).matches();
        }
    }

    private final Map<String, Field> members;
    private final Map<String, Name> known = new HashMap<>();
    private final Name start = new Name("", null);
    private final Name other = new Name("", null);
    private final Name otherBranch = new Name("string", null);

    MemberNamePredictor(Map<String, Field> members) {
        this.members = members;
    }

    public @Nullable Name first(JsonParser json) throws IOException {
        return after(start, json);
    }

    /** Null at the object's end. */
    public @Nullable Name after(Name previous, JsonParser json) throws IOException {
        Name expected = previous.next;
        if (expected == null) {
            json.nextToken();
        } else if (json.nextFieldName(expected.text)) {
            return expected;
        }
        if (!json.hasToken(JsonToken.FIELD_NAME)) {
            return null;
        }
        Name name = lookUp(json.currentName());
        previous.next = name == other || name == otherBranch ? null : name;
        return name;
    }

    private Name lookUp(String text) {
        Name name = known.get(text);
        if (name == null) {
            Field field = members.get(text);
            boolean worthKeeping = known.size() < MAX_NAMES
                    && text.length() <= MAX_NAME_CHARS
                    && text.chars().noneMatch(c -> Character.isSurrogate((char) c));
            if (field == null && !worthKeeping) {
                return UNION_BRANCH.matcher(text).matches() ? otherBranch : other;
            }
            name = new Name(text, field);
            known.put(text, name);
        }
        return name;
    }
}
