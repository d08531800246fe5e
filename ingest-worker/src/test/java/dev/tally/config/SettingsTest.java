package dev.tally.config;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tally.event.IdRange;
import dev.tally.event.Resolution;
import dev.tally.fault.SettingException;
import dev.tally.http.server.HttpSettings;
import dev.tally.ingest.resume.StartPosition;
import dev.tally.kafka.KafkaSettings;
import dev.tally.mapping.Mapping;
import dev.tally.redis.RedisSettings;
import dev.tally.redis.RedisUrl;
import dev.tally.store.format.StoreSettings;
import java.io.File;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
    private static final Flags NO_FLAGS = new Flags(Map.of(), List.of());

    @TempDir
    Path directory;

    private String file(String yaml, Charset charset) throws IOException {
        return Files.writeString(directory.resolve("tally.yaml"), yaml, charset).toString();
    }

    private Settings read(String yaml) throws IOException {
        return read(yaml, UTF_8);
    }

    private Settings read(String yaml, Charset charset) throws IOException {
        return new Settings(NO_FLAGS, Map.of("TALLY_CONFIG", file(yaml, charset)));
    }

    @Test
    void defaultsArePinned() throws IOException {
        Settings settings = read("# nothing yet\n");

        assertThat(settings.kafka())
                .isEqualTo(new KafkaSettings("localhost:9092", "tally", List.of("events"), Map.of()));
        assertThat(settings.redis())
                .isEqualTo(new RedisSettings(List.of(RedisUrl.parse("redis://localhost:6379")), false, null));
        assertThat(settings.store()).isEqualTo(new StoreSettings("tally", null, null, null, List.of(), null));
        assertThat(settings.start()).isEqualTo(new StartPosition.Earliest());
        assertThat(settings.flushInterval()).hasMillis(100);
        assertThat(settings.maxFlushInterval()).hasSeconds(5);
        assertThat(settings.http()).contains(new HttpSettings("127.0.0.1", 8080, null, Duration.ofSeconds(5)));
        assertThat(settings.mapping()).isEqualTo(Mapping.DEFAULT);
        assertThat(settings.registry()).isNull();
        assertThat(settings.logLevel()).isEqualTo(LogLevel.INFO);
    }

    @Test
    void aFlagBeatsAVariableWhichBeatsTheFile() throws IOException {
        String file = file("{name: file, topic: [f], shards: 8, X: {a.b: file, c.d: file, e: {f: file}}}", UTF_8);
        Settings settings = new Settings(
                new Flags(Map.of(Setting.NAME, List.of("flag"), Setting.CONFIG, List.of(file)), List.of("a.b=x=y")),
                Map.of(
                        "TALLY_NAME",
                        "env",
                        "TALLY_TOPIC",
                        "a, b",
                        "TALLY_SHARDS",
                        "",
                        "TALLY_X_A_B",
                        "env",
                        "TALLY_X_C_D",
                        "env"));

        assertThat(settings.kafka())
                .isEqualTo(new KafkaSettings(
                        "localhost:9092",
                        "flag",
                        List.of("a", "b"),
                        Map.of("a.b", "x=y", "c.d", "env", "e.f", "file")));
        assertThat(settings.store().shards()).isEqualTo(8);
    }

    @Test
    void aVariableListsServersWithoutSplittingASentinelUrl() {
        Settings settings = new Settings(NO_FLAGS, Map.of("TALLY_REDIS", "redis-sentinel://a:1,b:2/main, redis://c:3"));

        assertThat(settings.redis().urls()).map(RedisUrl::toString).containsExactly("a:1,b:2/main", "c:3");
    }

    @Test
    void readsAFileAsEditorsSaveItAndValuesAsTyped() throws IOException {
        String yaml = "\ufeff---\r\nname: &n 007 # é\r\ntopic: *n\r\nhttp: off\r\nzone: +05:30\r\nstart: 2027-01-04\r\n"
                + "resolution: Hour\r\nretention: 13\r\ntoken:\r\nredis-ca: tally.yaml";
        for (Charset charset : List.of(UTF_8, UTF_16LE)) {
            Settings settings = read(yaml, charset);

            assertThat(settings.store())
                    .isEqualTo(new StoreSettings("007", ZoneId.of("+05:30"), Resolution.HOUR, null, List.of(), 13));
            assertThat(settings.kafka().topics()).containsExactly("007");
            assertThat(settings.http()).isEmpty();
            assertThat(settings.start()).isEqualTo(new StartPosition.OnDate(LocalDate.of(2027, 1, 4)));
            assertThat(settings.redis().tls().caFile()).isEqualTo(directory.resolve("tally.yaml"));
        }
        assertThatThrownBy(() -> read("# é\n", StandardCharsets.ISO_8859_1)).hasMessageContaining("is not UTF-8");
    }

    @Test
    void mappedTopicsAreReadWithoutBeingListed() throws IOException {
        assertThat(read("topics: {clicks: {entity: id}}").kafka().topics()).containsExactly("clicks");
        assertThat(read("topic: own\ntopics: {clicks: {entity: id}}").kafka().topics())
                .containsExactly("own", "clicks");
    }

    @Test
    void rangesAreSortedWithTheirServers() throws IOException {
        Settings settings = read("ranges: [{from: 1_000, redis: 'redis://b'}, {from: 0, to: 999, redis: 'redis://a'}]");

        assertThat(settings.store().ranges()).containsExactly(new IdRange(0, 999), new IdRange(1_000, Long.MAX_VALUE));
        assertThat(settings.redis().urls()).map(RedisUrl::toString).containsExactly("a:6379", "b:6379");
        assertThat(settings.redis().ranged()).isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            retension: 13                       | unknown key retension (did you mean retention?)
            uniques: true                       | unknown key uniques (it belongs under a topic's name in topics)
            flush_interval: 1s                  | (did you mean flush-interval?)
            zone: Europe/Berlim                 | (did you mean Europe/Berlin?)
            retention: 90d                      | must be 1 or more months
            retention: 0                        | must be 1 or more months
            shards: 16385                       | from 1 to 16384
            name: 'a{b}'                        | letters, digits
            name: [a, b]                        | takes one value
            flush-interval: 100                 | with its unit
            max-flush-interval: 50ms            | must not be shorter
            kafka: localhost                    | must be HOST:PORT
            http: 8080                          | must be HOST:PORT
            topic: tally.dead                   | the store's own
            topics: [a, b]                      | plain names go under topic
            redis-ca: absent.pem                | not a readable file
            X: {enable.auto.commit: true}       | must stay false
            name: a\\nname: b                   | line 2: found duplicate key name
            X:\\n\\ta: b                        | line 2: indent with spaces
            name: a\\n---\\nname: b             | a second YAML document
            X: &x {a: *x}                       | too deep
            token:s3cret                        | a space after the colon
            token: *s3cret                      | needs quotes
            token: !s3cret                      | needs quotes
            token: "s3cret                      | line 1
            redis: redis://:s3cret@host:port    | must look like
            registry: https://u:s3cret @host    | percent-encoded
            ranges: [{from: 0, to: 9, redis: 'redis://a'}, {from: 9, redis: 'redis://b'}]  | overlap
            ranges: [{from: 0, to: 9, redis: 'redis://a'}, {from: 12, redis: 'redis://b'}] | gap at 10..11
            ranges: [{from: 5, to: 1, redis: 'redis://a'}]                                 | from is greater than to
            {redis: 'redis://a', ranges: [{from: 0, redis: 'redis://a'}]}                  | must be left out
            """)
    void aFaultIsNamedWithoutItsPassword(String yaml, String words) {
        assertThatThrownBy(() -> read(yaml.replace("\\n", "\n").replace("\\t", "\t")))
                .isInstanceOf(SettingException.class)
                .hasMessageContaining(words)
                .hasMessageNotContaining("s3cret");
    }

    @Test
    void oneMessageNamesEveryFaultAndItsPlace() throws IOException {
        Flags flags = new Flags(Map.of(Setting.SHARDS, List.of("0")), List.of("acks=0", "group.id=x"));
        Map<String, String> environment = Map.of("TALLY_START", "now", "TALLY_CONFIG", file("zone: Mars", UTF_8));

        assertThatThrownBy(() -> new Settings(flags, environment))
                .hasMessageContainingAll(
                        "5 faults", "--shards must", "TALLY_START must", "zone in ", "-X acks", "-X group.id");
    }

    @Test
    void onlyAMistypedVariableIsRemarkedOn() {
        Map<String, String> environment = Map.of(
                "TALLY_REDIS_URL",
                "x",
                "TALLY_REDIS_PORT",
                "x",
                "TALLY_SERVICE_HOST",
                "x",
                "TALLY_ZONE",
                "x",
                "NAME",
                "x");

        assertThat(Settings.strayVariables(environment))
                .singleElement()
                .asString()
                .startsWith("TALLY_REDIS_URL is ignored");
    }

    @Test
    void theExampleDeletesNothingUntilItsRetentionIsSwitchedOn() throws IOException {
        String example = Files.readString(Path.of("../examples/tally.yaml"));

        assertThat(read(example).store().retentionMonths()).isNull();
        assertThat(read(example.replace("# retention:", "retention:")).store().retentionMonths())
                .isEqualTo(13);
    }

    @Test
    void everyConfigurationInTheManualAndTheExamplesLoads() throws IOException {
        Files.writeString(directory.resolve("merged-listings.csv"), "old,new\n123,456\n");
        Pattern block = Pattern.compile("(?s)```yaml\n(.*?)```");
        List<String> configurations = new ArrayList<>();
        for (File page : FileUtils.listFiles(new File("../docs"), new String[] {"md"}, true)) {
            block.matcher(Files.readString(page.toPath())).results().forEach(yaml -> configurations.add(yaml.group(1)));
        }
        block.matcher(Files.readString(Path.of("../README.md")))
                .results()
                .forEach(yaml -> configurations.add(yaml.group(1)));
        for (File example : FileUtils.listFiles(new File("../examples"), new String[] {"yaml"}, true)) {
            configurations.add(Files.readString(example.toPath()));
        }

        assertThat(configurations)
                .hasSizeGreaterThan(10)
                .allSatisfy(yaml -> assertThatCode(() -> read(yaml)).doesNotThrowAnyException());
    }

    @Test
    void theReferenceListsEverySettingWithItsDefaultAndItsExamplesLoad() throws IOException {
        String page = Files.readString(Path.of("../docs/reference/settings.md"));

        assertThat(Pattern.compile("(?m)^\\| `(--[\\w-]+)` \\| (?:`(.*?)` )?\\|")
                        .matcher(page)
                        .results()
                        .map(row -> row.group(1) + "=" + row.group(2)))
                .containsExactlyInAnyOrderElementsOf(Arrays.stream(Setting.values())
                        .map(setting -> setting.flag() + "=" + setting.defaultValue())
                        .toList());
        List<String> examples = Pattern.compile("(?s)```yaml\n(.*?)```")
                .matcher(page)
                .results()
                .map(block -> block.group(1))
                .toList();
        Settings settings = read(String.join("", examples));
        assertThat(settings.store().ranges()).hasSize(2);
        assertThat(settings.kafka().overrides()).containsEntry("security.protocol", "SASL_SSL");
    }
}
