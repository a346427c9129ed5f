package io.parley.tck.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The manual's Java is taken from sources that the build compiles, and its links lead somewhere. */
class ManualTest {
    private static final Path ROOT = Path.of("..");
    private static final Pattern JAVA = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL);
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]*))?\\)");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)$");
    private static final List<String> SOURCES =
            filesEndingIn(".java").map(file -> essence(read(file))).toList();

    static Stream<Path> pages() {
        return filesEndingIn(".md");
    }

    @ParameterizedTest
    @MethodSource("pages")
    void itsCodeIsCompiled(Path page) {
        assertThat(JAVA.matcher(read(page)).results().map(block -> block.group(1)))
                .as("code in %s that is in no source file, such as Excerpts.java", page)
                .filteredOn(block -> SOURCES.stream().noneMatch(source -> source.contains(essence(block))))
                .isEmpty();
    }

    @ParameterizedTest
    @MethodSource("pages")
    void itsLinksLeadSomewhere(Path page) {
        LINK.matcher(read(page)).results().forEach(link -> {
            Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
            assertThat(target).as("a link in %s", page).exists();
            if (link.group(2) != null) {
                assertThat(HEADING.matcher(read(target)).results().map(heading -> anchor(heading.group(1))))
                        .as("a link in %s to %s", page, target)
                        .contains(link.group(2));
            }
        });
    }

    private static String anchor(String heading) {
        return heading.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9 _-]", "").replace(' ', '-');
    }

    /** Leaves out imports, comments and white space. */
    private static String essence(String java) {
        return java.replaceAll("(?m)^import .*|(^|\\s)//.*|(?s:(^|\\s)/\\*.*?\\*/)", "")
                .replaceAll("\\s", "");
    }

    private static Stream<Path> filesEndingIn(String ending) {
        List<Path> found = new ArrayList<>();
        try {
            Files.walkFileTree(ROOT, new SimpleFileVisitor<>() {
                @Override
                public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes) {
                    return directory.endsWith("target") || directory.endsWith(".git")
                            ? FileVisitResult.SKIP_SUBTREE
                            : FileVisitResult.CONTINUE;
                }

                @Override
                public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                    if (file.toString().endsWith(ending)) {
                        found.add(file);
                    }
                    return FileVisitResult.CONTINUE;
                }
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return found.stream().sorted();
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
