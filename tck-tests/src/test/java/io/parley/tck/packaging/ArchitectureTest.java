package io.parley.tck.packaging;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noFields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noMethods;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.parley.catalog.Declaration;
import io.parley.internal.protocol.contract.Catalog;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final String ENGINE = "io.parley.internal.broker.engine..";
    private static final String SESSION = "io.parley.internal.client.session..";
    private static final String BROKER = "io.parley..broker..";
    private static final String SERVER = "io.parley..server..";
    private static final String JMS = "jakarta.jms..";
    private static final String CHRONICLE = "net.openhft..";
    private static final String[] CLIENT = {"io.parley..client..", "io.parley..jms..", "io.parley..conversation.."};

    static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(location -> Stream.of("/test-classes/", "/parley/testing/", "/parley/examples/")
                    .noneMatch(location::contains))
            .importPackages("io.parley");

    @Test
    void theProtocolStandsAlone() {
        forbid("io.parley.internal.protocol..", BROKER, SERVER, JMS, CHRONICLE);
        forbid("io.parley.internal.protocol..", CLIENT);
    }

    @Test
    void theClientKnowsNeitherBrokerNorChronicle() {
        Stream.of(CLIENT).forEach(client -> forbid(client, BROKER, SERVER, CHRONICLE));
    }

    @Test
    void theBrokerKnowsNeitherClientNorJms() {
        forbid(BROKER, SERVER, JMS);
        forbid(BROKER, CLIENT);
    }

    @Test
    void aSingleBrokerAndAClientNeedNothingOfTheCluster() {
        Stream.concat(Stream.of(BROKER, "io.parley.internal.protocol.."), Stream.of(CLIENT))
                .forEach(part -> forbid(part, "io.parley.internal.cluster..", "org.apache.ratis.."));
    }

    /** The log's entries are Protocol Buffers' strings of bytes, which Ratis has a copy of. */
    @Test
    void onlyOnePackageKnowsRatis() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.parley.internal.cluster.raft..")
                .should()
                .dependOnClassesThat()
                .haveNameMatching(
                        "org\\.apache\\.ratis\\.(?!thirdparty\\.com\\.google\\.protobuf\\.(ByteString|UnsafeByteOperations)).*")
                .check(PRODUCT);
    }

    @Test
    void eachPackageOfTheEngineDependsOnlyOnThoseAfterIt() {
        List<String> order = List.of(
                "operations",
                "intake",
                "forwarding",
                "upkeep",
                "delivery",
                "transactions",
                "dialogs",
                "routing",
                "session",
                "scheduling",
                "state",
                "memory",
                "record",
                "support");
        for (int index = 1; index < order.size(); index++) {
            forbid(
                    inEngine(order.get(index)),
                    order.subList(0, index).stream()
                            .map(ArchitectureTest::inEngine)
                            .toArray(String[]::new));
        }
        classes()
                .that()
                .resideInAPackage(inEngine("*"))
                .should()
                .resideInAnyPackage(
                        order.stream().map(ArchitectureTest::inEngine).toArray(String[]::new))
                .check(PRODUCT);
    }

    /** The compiler then keeps the deciders from changing it. Neither of the two exceptions is part of what is recorded. */
    @Test
    void theRecordedStateHasNoFieldThatAnotherPackageCanSet() {
        noFields()
                .that()
                .areDeclaredInClassesThat()
                .resideInAPackage(inEngine("state"))
                .and()
                .areNotFinal()
                .and()
                .haveNameNotMatching("attachment|number")
                .should()
                .bePublic()
                .check(PRODUCT);
        noClasses()
                .that()
                .resideInAPackage(ENGINE)
                .and()
                .resideOutsideOfPackage(inEngine("state"))
                .should()
                .callMethod(Catalog.class, "put", Declaration.class)
                .check(PRODUCT);
    }

    @Test
    void theEngineDoesNoInputOrOutput() {
        forbid(
                ENGINE,
                "java.io..",
                "java.nio.file..",
                "java.nio.channels..",
                "java.net..",
                "io.netty.channel..",
                CHRONICLE,
                "io.parley.internal.broker.journal.chronicle..");
    }

    @Test
    void theEngineHasNoThreadsOrLocks() {
        forbidNames(
                "java\\.lang\\.Thread.*|java\\.util\\.Timer.*|java\\.util\\.concurrent\\.(?!TimeUnit).*|io\\.netty\\.util\\.concurrent\\..*");
        noMethods()
                .that()
                .areDeclaredInClassesThat()
                .resideInAPackage(ENGINE)
                .should()
                .haveModifier(JavaModifier.SYNCHRONIZED)
                .check(PRODUCT);
        noFields()
                .that()
                .areDeclaredInClassesThat()
                .resideInAPackage(ENGINE)
                .should()
                .haveModifier(JavaModifier.VOLATILE)
                .check(PRODUCT);
    }

    @Test
    void theEngineIsGivenItsTime() {
        forbidNames("java\\.time\\.(Clock|InstantSource)|java\\.util\\.(Date|Calendar)");
        forbidCalls("java\\.lang\\.System\\.(currentTimeMillis|nanoTime).*|java\\.time\\..*\\.now\\(.*");
    }

    @Test
    void theEngineIsGivenItsRandomness() {
        forbidNames("java\\..*Random|.*\\.RandomGeneratorFactory");
        forbidCalls(".*(Math\\.random|UUID\\.randomUUID|RandomGenerator\\.(of|getDefault)|Collections\\.shuffle)\\(.*");
    }

    @Test
    void theClientsSessionIsAStateMachineWithNoInputOutputThreadsLocksOrClock() {
        noClasses()
                .that()
                .resideInAPackage(SESSION)
                .should()
                .dependOnClassesThat()
                .haveNameMatching(
                        "java\\.(io|nio|net|time)\\..*|io\\.netty\\..*|java\\.lang\\.(Thread.*|System)|java\\..*Random"
                                + "|java\\.util\\.(Timer.*|Date|Calendar|UUID|concurrent\\.(?!TimeUnit).*)"
                                + "|io\\.parley\\.internal\\.(protocol\\.link\\.|client\\.(?!session\\.)).*")
                .check(PRODUCT);
        noMethods()
                .that()
                .areDeclaredInClassesThat()
                .resideInAPackage(SESSION)
                .should()
                .haveModifier(JavaModifier.SYNCHRONIZED)
                .check(PRODUCT);
        noFields()
                .that()
                .areDeclaredInClassesThat()
                .resideInAPackage(SESSION)
                .should()
                .haveModifier(JavaModifier.VOLATILE)
                .check(PRODUCT);
    }

    @Test
    void noClassOfTheClientReachesIntoAnothersFields() {
        noFields()
                .that()
                .areDeclaredInClassesThat()
                .resideInAPackage("io.parley.internal.client..")
                .and()
                .areNotStatic()
                .and()
                .doNotHaveModifier(JavaModifier.SYNTHETIC)
                .should()
                .notBePrivate()
                .check(PRODUCT);
    }

    @Test
    void packagesHaveNoCycles() {
        slices().matching("io.parley.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    private void forbid(String from, String... packages) {
        noClasses()
                .that()
                .resideInAPackage(from)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packages)
                .check(PRODUCT);
    }

    private void forbidNames(String classes) {
        noClasses()
                .that()
                .resideInAPackage(ENGINE)
                .should()
                .dependOnClassesThat()
                .haveNameMatching(classes)
                .check(PRODUCT);
    }

    private void forbidCalls(String methods) {
        noClasses()
                .that()
                .resideInAPackage(ENGINE)
                .should()
                .accessTargetWhere(DescribedPredicate.describe(
                        methods, access -> access.getTarget().getFullName().matches(methods)))
                .check(PRODUCT);
    }

    private static String inEngine(String name) {
        return "io.parley.internal.broker.engine." + name;
    }
}
