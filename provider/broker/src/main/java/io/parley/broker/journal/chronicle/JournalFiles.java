package io.parley.broker.journal.chronicle;

import java.io.IOException;
import java.nio.file.Path;

/** Replaces the files of a journal that is closed. Each step is on disk when it returns, and may be done again. */
public final class JournalFiles {
    private JournalFiles() {}

    /** Deletes a journal, and leaves alone whatever else is in its directory. */
    public static void erase(Path directory) throws IOException {
        new Layout(directory).erase();
        sync(directory);
    }

    /** Moves a journal to a directory of the same volume that has none. */
    public static void move(Path directory, Path target) throws IOException {
        new Layout(directory).moveTo(new Layout(target));
        sync(target);
    }

    /** Puts a directory's list of names on disk. */
    public static void sync(Path directory) throws IOException {
        Layout.syncDirectory(directory);
    }
}
