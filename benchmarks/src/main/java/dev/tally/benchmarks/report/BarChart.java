package dev.tally.benchmarks.report;

import java.util.List;
import java.util.Locale;

/** Groups of horizontal bars on one scale, as SVG. Labels are the benchmark's own words, free of markup. */
public final class BarChart {
    public record Bar(String label, double value, String colour) {}

    public record Group(String title, List<Bar> bars) {}

    private static final int WIDTH = 720;
    private static final int MARGIN = 16;
    private static final int BARS_LEFT = 230;
    private static final int BARS_WIDTH = 430;
    private static final int LINE = 22;

    private BarChart() {}

    public static String svg(String title, List<Group> groups) {
        double greatest = groups.stream()
                .flatMap(group -> group.bars().stream())
                .mapToDouble(Bar::value)
                .max()
                .orElse(1);
        StringBuilder body = new StringBuilder(text(MARGIN, 28, "font-size='16' font-weight='bold'", title));
        int y = 28;
        for (Group group : groups) {
            y += LINE + 10;
            body.append(text(MARGIN, y, "font-weight='bold'", group.title()));
            for (Bar bar : group.bars()) {
                y += LINE;
                long length = Math.max(1, Math.round(BARS_WIDTH * bar.value() / greatest));
                body.append(text(BARS_LEFT - 8, y, "text-anchor='end'", bar.label()))
                        .append(rectangle(BARS_LEFT, y - 13, length, 16, bar.colour()))
                        .append(text(BARS_LEFT + length + 6, y, "", Table.text(bar.value())));
            }
        }
        int height = y + MARGIN;
        return String.format(
                Locale.ROOT,
                "<svg xmlns='http://www.w3.org/2000/svg' width='%1$d' height='%2$d' viewBox='0 0 %1$d %2$d' role='img'"
                        + " font-family='sans-serif' font-size='13' fill='#1f2328'>%n<title>%3$s</title>%n%4$s%5$s</svg>%n",
                WIDTH,
                height,
                title,
                rectangle(0, 0, WIDTH, height, "#fff"),
                body);
    }

    private static String text(long x, int y, String attributes, String text) {
        return "<text x='" + x + "' y='" + y + "' " + attributes + ">" + text + "</text>\n";
    }

    private static String rectangle(int x, int y, long width, int height, String colour) {
        return "<rect x='" + x + "' y='" + y + "' width='" + width + "' height='" + height + "' fill='" + colour
                + "'/>\n";
    }
}
