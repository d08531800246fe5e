package dev.tally.place;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tally.fault.SettingException;
import dev.tally.fault.UnavailableException;
import dev.tally.it.Shared;
import dev.tally.local.Scratch;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlaceIT {
    private static Place open(String kind) {
        return kind.equals("s3")
                ? Place.open(
                        Shared.s3().url(UUID.randomUUID().toString()),
                        Shared.s3().environment())
                : Place.open(Scratch.directory("place").resolve("not/yet").toString(), Map.of());
    }

    private static byte[] read(Place place, String name) throws IOException {
        try (InputStream in = place.read(name)) {
            return in.readAllBytes();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"directory", "s3"})
    void writesListsReadsAndDeletes(String kind) throws IOException {
        try (Place place = open(kind)) {
            assertThat(place.list("")).isEmpty();
            for (String name : new String[] {"a/day=1/x", "ab/y", "a/b", "a/b"}) {
                place.write(name, out -> {
                    try (out) {
                        out.write(name.getBytes(UTF_8));
                    }
                });
            }

            assertThat(place.list("a")).map(Place.Entry::name).containsExactly("a/b", "a/day=1/x");
            assertThat(place.list("")).map(Place.Entry::size).containsExactly(3L, 9L, 4L);
            assertThat(read(place, "a/day=1/x")).asString(UTF_8).isEqualTo("a/day=1/x");

            place.delete("ab/y");
            place.delete("ab/y");
            assertThat(place.list("ab")).isEmpty();
            assertThatThrownBy(() -> place.read("ab/y")).hasMessageEndingWith("ab/y does not exist");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"directory", "s3"})
    void aLargeFileAppearsWholeOrNotAtAll(String kind) throws IOException {
        byte[] bytes = new byte[S3Upload.PART_BYTES + 1];
        new Random(1).nextBytes(bytes);
        try (Place place = open(kind)) {
            place.write("large", out -> out.write(bytes));
            assertThatThrownBy(() -> place.write("large", out -> {
                        out.write(1);
                        throw new IOException("cut");
                    }))
                    .isInstanceOf(UnavailableException.class);

            assertThat(place.list("")).map(Place.Entry::name).containsExactly("large");
            assertThat(read(place, "large")).isEqualTo(bytes);
        }
    }

    @Test
    void aWrongSecretOrBucketIsNamedWithoutTheSecret() {
        Map<String, String> wrong = new HashMap<>(Shared.s3().environment());
        wrong.put("AWS_SECRET_ACCESS_KEY", "mistyped");
        try (Place denied = Place.open(Shared.s3().url("x"), wrong);
                Place absent = Place.open("s3://absent", Shared.s3().environment())) {
            assertThatThrownBy(() -> denied.list(""))
                    .isInstanceOf(SettingException.class)
                    .hasMessageContaining("403")
                    .hasMessageNotContaining("mistyped");
            assertThatThrownBy(() -> absent.list("")).hasMessageContaining("NoSuchBucket");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "s3:/bucket", "s3:bucket", "gs://bucket", "s3://", "s3://key:secret@bucket"})
    void aMistypedUrlIsNotTakenForADirectory(String text) {
        assertThatThrownBy(() -> Place.open(text, Shared.s3().environment()))
                .isInstanceOf(SettingException.class)
                .hasMessageContaining("s3://BUCKET");
    }

    @Test
    void aFileIsNoPlace() throws IOException {
        Path file = Files.createFile(Scratch.directory("place").resolve("file"));
        assertThatThrownBy(() -> Place.open(file.toString(), Map.of()).write("x", out -> {}))
                .isInstanceOf(SettingException.class)
                .hasMessageEndingWith("file is no directory");
    }
}
