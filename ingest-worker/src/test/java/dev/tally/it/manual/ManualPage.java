package dev.tally.it.manual;

import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A Markdown page with its links and examples. docs/internals/development.md says how examples are written. */
record ManualPage(Path file, String text) {
    static final Path ROOT = Path.of("..").toAbsolutePath().normalize();

    private static final Pattern BLOCK =
            Pattern.compile("(?ms)^( *<!-- not run: [^\n]+ -->\n+)?( *)```(\\w*)\n(.*?)^ *```$");
    private static final Pattern FILE_NAME = Pattern.compile("# ([\\w.-]+\\.yaml)\n");
    private static final Pattern COMMAND_AND_OUTPUT = Pattern.compile("(?m)^\\$ (.*\n(?:> .*\n)*)((?:(?!\\$ ).*\n)*)");
    private static final Pattern TALLY_CALL = Pattern.compile("(?m)(?:^|\\| )(tally .*?)(?= +[|>&#]|$)");

    /** Shell code, and what it prints. The output is empty where the page shows none. */
    record Example(String code, String output) {}

    static List<ManualPage> all() throws IOException {
        try (Stream<Path> docs = Files.walk(ROOT.resolve("docs"))) {
            Stream<Path> others = Stream.of("README.md", "CONTRIBUTING.md", "CHANGELOG.md", "examples/README.md")
                    .map(ROOT::resolve);
            return Stream.concat(others, docs.filter(file -> file.toString().endsWith(".md")))
                    .sorted()
                    .map(ManualPage::read)
                    .toList();
        }
    }

    static ManualPage read(Path file) {
        try {
            return new ManualPage(file, Files.readString(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    boolean isForUsers() {
        return file.startsWith(ROOT.resolve("docs/guide")) || file.equals(ROOT.resolve("README.md"));
    }

    boolean leadsWithAnExampleThatRuns() {
        return BLOCK.matcher(text)
                .results()
                .filter(block -> isShell(block.group(3)))
                .findFirst()
                .filter(block -> block.group(1) == null)
                .isPresent();
    }

    /** In the page's order. Of a block that is not run, only the calls of tally remain, to be parsed. */
    List<Example> examples() {
        List<Example> examples = new ArrayList<>();
        BLOCK.matcher(text).results().forEach(block -> {
            boolean runs = isForUsers() && block.group(1) == null;
            String body = block.group(4).replaceAll("(?m)^" + block.group(2), "");
            Matcher name = FILE_NAME.matcher(body);
            if (isShell(block.group(3))) {
                List<Example> shown = block.group(3).equals("sh") ? List.of(new Example(body, "")) : transcript(body);
                examples.addAll(runs ? shown : parsedOnly(shown));
            } else if (runs && name.lookingAt()) {
                examples.add(new Example("cat > " + name.group(1) + " <<'EOF'\n" + body + "EOF\n", ""));
            }
        });
        return examples;
    }

    List<String> relativeLinks() {
        return Pattern.compile("]\\((?!https?://)([^)]+)\\)")
                .matcher(prose().replaceAll("`[^`\n]*`", ""))
                .results()
                .map(link -> link.group(1))
                .toList();
    }

    /** As GitHub makes them from headings. */
    Set<String> anchors() {
        return Pattern.compile("(?m)^#+ (.*)")
                .matcher(prose())
                .results()
                .map(heading -> heading.group(1)
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .collect(toSet());
    }

    private String prose() {
        return BLOCK.matcher(text).replaceAll("");
    }

    private static boolean isShell(String language) {
        return language.equals("sh") || language.equals("console");
    }

    private static List<Example> transcript(String body) {
        if (!body.startsWith("$ ")) {
            throw new IllegalArgumentException("a console block begins with a command, after \"$ \":\n" + body);
        }
        return COMMAND_AND_OUTPUT
                .matcher(body)
                .results()
                .map(step -> new Example(step.group(1).replace("\n> ", "\n"), step.group(2)))
                .toList();
    }

    private static List<Example> parsedOnly(List<Example> shown) {
        return shown.stream()
                .flatMap(example ->
                        TALLY_CALL.matcher(example.code().replace("\\\n", "")).results())
                .map(call -> new Example("mode=parse " + call.group(1) + "\n", ""))
                .toList();
    }

    @Override
    public String toString() {
        return ROOT.relativize(file).toString();
    }
}
