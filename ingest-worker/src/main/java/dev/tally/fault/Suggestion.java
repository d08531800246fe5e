package dev.tally.fault;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;

/** Finds the name that a mistyped one was meant to be. */
public final class Suggestion {
    private static final int MAX_LENGTH = 64;

    private Suggestion() {}

    /** A clause to append to a message, or nothing if no name is near. */
    public static String clause(String typed, Collection<String> names) {
        return nearest(typed, names)
                .map(name -> " (did you mean " + name + "?)")
                .orElse("");
    }

    public static Optional<String> nearest(String typed, Collection<String> names) {
        if (typed.length() > MAX_LENGTH) {
            return Optional.empty();
        }
        String plain = plain(typed);
        return names.stream()
                .filter(name -> isNear(plain, plain(name)))
                .min(Comparator.comparingInt(name -> edits(plain, plain(name))));
    }

    private static boolean isNear(String typed, String name) {
        int shorter = Math.min(typed.length(), name.length());
        return edits(typed, name) <= Math.min(2, shorter / 2)
                || (shorter >= 4 && (typed.contains(name) || name.contains(typed)));
    }

    private static String plain(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[-_. ]", "");
    }

    private static int edits(String from, String to) {
        int[] row = new int[to.length() + 1];
        for (int j = 0; j < row.length; j++) {
            row[j] = j;
        }
        for (int i = 0; i < from.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 0; j < to.length(); j++) {
                int replace = diagonal + (from.charAt(i) == to.charAt(j) ? 0 : 1);
                diagonal = row[j + 1];
                row[j + 1] = Math.min(replace, 1 + Math.min(row[j], diagonal));
            }
        }
        return row[to.length()];
    }
}
