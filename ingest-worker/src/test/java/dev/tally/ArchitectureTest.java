package dev.tally;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.simpleNameEndingWith;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaPackage;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.tally.redis.Script;
import dev.tally.redis.ScriptCall;
import dev.tally.store.format.KeyNames;
import dev.tally.store.shard.LuaSource;
import dev.tally.support.DaemonThreadFactory;
import dev.tally.support.RepeatingTask;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
    private static final int MAX_CLASSES_IN_A_PACKAGE = 25;
    private static final JavaClasses MAIN = new ClassFileImporter().importPath("target/classes");

    private static String[] packages(Stream<String> names) {
        return names.map(name -> "dev.tally." + name + "..").toArray(String[]::new);
    }

    private static Stream<JavaClass> topLevelClasses() {
        return MAIN.stream()
                .filter(type -> type.isTopLevelClass() && !type.getSimpleName().equals("package-info"));
    }

    private static DescribedPredicate<JavaAccess<?>> member(DescribedPredicate<JavaClass> owner, String names) {
        return DescribedPredicate.describe(
                names,
                access ->
                        owner.test(access.getTargetOwner()) && access.getName().matches(names));
    }

    /** The first column of the manual's table. */
    private static List<String> documentedOrder() throws IOException {
        String table = Files.readString(Path.of("../docs/internals/architecture.md"))
                .split("## Packages", 2)[1]
                .split("\n## ", 2)[0];
        return table.lines()
                .filter(line -> line.startsWith("| `"))
                .flatMap(row ->
                        Pattern.compile("\\w+").matcher(row.split("\\|", 3)[1]).results())
                .map(name -> name.group())
                .toList();
    }

    @Test
    void aPackageUsesOnlyThoseBeforeItInTheManual() throws IOException {
        List<String> order = documentedOrder();

        assertThat(MAIN.getPackage("dev.tally").getSubpackages().stream().map(JavaPackage::getRelativeName))
                .as("the packages in docs/internals/architecture.md")
                .containsAll(order);
        classes().should().resideInAnyPackage(packages(order.stream())).check(MAIN);
        for (int place = 0; place < order.size() - 1; place++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(packages(Stream.of(order.get(place))))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(packages(order.stream().skip(place + 1L)))
                    .check(MAIN);
        }
    }

    @Test
    void subPackagesImportInOneDirection() {
        slices().matching("dev.tally.(**)").should().beFreeOfCycles().check(MAIN);
    }

    @Test
    void noTwoClassesHaveOneName() {
        assertThat(topLevelClasses().map(JavaClass::getSimpleName)).doesNotHaveDuplicates();
    }

    @Test
    void aPackageIsSmallEnoughToTakeInAtAGlance() {
        assertThat(topLevelClasses().collect(groupingBy(JavaClass::getPackageName, counting())))
                .allSatisfy(
                        (name, classes) -> assertThat(classes).as(name).isLessThanOrEqualTo(MAX_CLASSES_IN_A_PACKAGE));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            org.apache.kafka | kafka archive recount publish collect
            redis.clients    | redis store
            software.amazon  | place
            org.eclipse      | http collect cli
            picocli          | cli
            ch.qos.logback   | cli
            """)
    void aLibraryIsKnownOnlyWhereItBelongs(String library, String users) {
        noClasses()
                .that()
                .resideOutsideOfPackages(packages(Stream.of(users.split(" "))))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(library + "..")
                .check(MAIN);
    }

    @Test
    void onlyTheStoreKnowsKeysAndScripts() {
        noClasses()
                .that()
                .resideOutsideOfPackages(packages(Stream.of("redis", "store")))
                .should()
                .dependOnClassesThat(belongToAnyOf(KeyNames.class, LuaSource.class, Script.class, ScriptCall.class)
                        .or(resideInAPackage("dev.tally.store..").and(simpleNameEndingWith("Script"))))
                .check(MAIN);
    }

    @Test
    void theCoreOwnsNoThreadOrSocketAndNeverSleepsSoThatASimulationCanStepIt() {
        noClasses()
                .that()
                .resideInAnyPackage(packages(Stream.of("event", "mapping", "batch", "store", "ingest")))
                .should()
                .dependOnClassesThat(belongToAnyOf(DaemonThreadFactory.class, RepeatingTask.class, LockSupport.class)
                        .or(nameMatching(
                                "java\\.net\\..*|java\\.util\\.(Timer|concurrent\\.(\\w*Executor|ForkJoin)\\w*)")))
                .orShould()
                .accessTargetWhere(member(resideInAPackage("java.."), "parallel.*|sleep|wait|\\w+Async"))
                .orShould()
                .accessTargetWhere(member(assignableTo(Thread.class), "<init>|start|join|sleep"))
                .check(MAIN);
    }

    @Test
    void onlyTheCommandLineTouchesTheProcess() {
        noClasses()
                .that()
                .resideOutsideOfPackages(packages(Stream.of("cli")))
                .should()
                .accessField(System.class, "out")
                .orShould()
                .accessField(System.class, "err")
                .orShould()
                .callMethod(System.class, "exit", int.class)
                .check(MAIN);
    }

    @Test
    void everyPackageStatesItsNullness() {
        assertThat(topLevelClasses().map(JavaClass::getPackage).distinct())
                .isNotEmpty()
                .allMatch(each -> each.isAnnotatedWith(NullMarked.class));
    }
}
