package dev.tally.decode.protobuf;

import dev.tally.decode.field.Field;
import dev.tally.decode.protobuf.ProtoSchema.Member;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How to read one message type into one mapped place: worked out once, so that no record pays for look-ups by name. */
public final class ProtoPlan {
    /** Field numbers run to 2^29, but nearly all are small. */
    private static final int DENSE_NUMBERS = 256;

    /** Messages that only carry a value, which takes their place. */
    private static final Pattern WRAPPERS = Pattern.compile("google\\.(type\\.Decimal|protobuf\\."
            + "(Struct|(Double|Float|U?Int32|U?Int64|Bool|String|Bytes|List)?Value))");

    /** Where a field's value goes. With an index, that is the row of one of {@link #unnamed}. */
    record Place(Field field, int unnamedIndex) {}

    final String name;
    final Field field;
    final boolean isTimestamp;
    final boolean isWrapper;
    /** The fields that have a value even if the message lacks them. */
    final ProtoFieldPlan[] defaulted;
    /** If the message is kept whole, the fields that no path names. */
    final byte[][] unnamed;

    private final @Nullable ProtoFieldPlan[] dense = new ProtoFieldPlan[DENSE_NUMBERS];
    private final ProtoFieldPlan[] sparse;

    public static ProtoPlan compile(ProtoSchema schema, Field root) {
        return new ProtoPlans(schema).of(schema.protobuf(), root);
    }

    static ProtoPlan of(ProtoPlans plans, String message, Field field) {
        return new ProtoPlan(
                plans,
                message,
                plans.schema.members(message),
                field,
                WRAPPERS.matcher(message).matches());
    }

    /** Reads a map's entry as a wrapper of its value. */
    static ProtoPlan ofEntry(ProtoPlans plans, Member map, Field value) {
        List<Member> members = plans.schema.members(map.typeName()).stream()
                .filter(member -> member.number() == 2)
                .toList();
        return new ProtoPlan(plans, map.name(), members, value, true);
    }

    private ProtoPlan(ProtoPlans plans, String name, List<Member> members, Field field, boolean isWrapper) {
        this.name = name;
        this.field = field;
        this.isWrapper = isWrapper;
        isTimestamp = name.equals("google.protobuf.Timestamp");
        Map<Member, List<Place>> places = new HashMap<>();
        List<byte[]> names = new ArrayList<>();
        for (Member member : members) {
            List<Place> named = namedPlaces(member);
            if (named.isEmpty() && field.otherMembers != null) {
                named = List.of(new Place(field.otherMembers, names.size()));
                names.add(member.name().getBytes(StandardCharsets.UTF_8));
            }
            places.put(member, named);
        }
        unnamed = names.toArray(byte[][]::new);
        Map<Integer, ProtoFieldPlan> byNumber = new TreeMap<>();
        List<ProtoFieldPlan> all = new ArrayList<>();
        for (Member member : isTimestamp ? List.<Member>of() : members) {
            Place[] rivals = members.stream()
                    .filter(other ->
                            member.oneof() != null && member.oneof().equals(other.oneof()) && !other.equals(member))
                    .flatMap(other -> places.getOrDefault(other, List.of()).stream())
                    .distinct()
                    .toArray(Place[]::new);
            Field oneof = member.oneof() == null || isWrapper ? null : field.members.get(member.oneof());
            if (rivals.length > 0 || oneof != null) {
                all.add(ProtoFieldPlan.ofOneof(member, rivals, oneof));
            }
            places.getOrDefault(member, List.of()).forEach(place -> all.add(ProtoFieldPlan.of(plans, member, place)));
        }
        for (int i = all.size() - 1; i >= 0; i--) {
            all.get(i).next = byNumber.put(all.get(i).number, all.get(i));
        }
        defaulted = all.stream().filter(ProtoFieldPlan::hasDefault).toArray(ProtoFieldPlan[]::new);
        byNumber.values().stream()
                .filter(plan -> plan.number >= 0 && plan.number < DENSE_NUMBERS)
                .forEach(plan -> dense[plan.number] = plan);
        sparse = byNumber.values().stream()
                .filter(plan -> plan.number >= DENSE_NUMBERS)
                .toArray(ProtoFieldPlan[]::new);
    }

    /** A path may give the field's own name or its JSON name. */
    private List<Place> namedPlaces(Member member) {
        return isWrapper
                ? List.of(new Place(field, -1))
                : List.of(member.name(), member.jsonName()).stream()
                        .distinct()
                        .map(field.members::get)
                        .filter(Objects::nonNull)
                        .map(named -> new Place(named, -1))
                        .toList();
    }

    /** Null if the field is skipped. */
    @Nullable
    ProtoFieldPlan find(int number) {
        if (number < DENSE_NUMBERS) {
            return dense[number];
        }
        for (ProtoFieldPlan plan : sparse) {
            if (plan.number == number) {
                return plan;
            }
        }
        return null;
    }
}
