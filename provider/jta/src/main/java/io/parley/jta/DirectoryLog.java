package io.parley.jta;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.arjuna.ats.arjuna.common.ObjectStoreEnvironmentBean;
import com.arjuna.ats.arjuna.exceptions.ObjectStoreException;
import com.arjuna.ats.arjuna.objectstore.ObjectStoreAPI;
import com.arjuna.ats.internal.arjuna.objectstore.ShadowNoFileLockStore;
import io.parley.protocol.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.regex.Pattern;

/** A log in a directory. Its node id is made on first use, and kept in a file that is locked while the log is open. */
final class DirectoryLog implements TransactionLog {
    private static final Pattern NODE_ID = Pattern.compile("[0-9a-f]{24}");

    private final FileChannel file;
    private final String nodeId;
    private final ObjectStoreAPI store;

    DirectoryLog(Path directory) throws IOException, ObjectStoreException {
        Path path = Files.createDirectories(directory).toAbsolutePath().resolve("node-id");
        file = FileChannel.open(path, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
        try {
            if (file.tryLock() == null) {
                throw new IOException("Another program is using the transaction log in "
                        + Text.quote(directory.toString()) + ". Give each program a directory of its own");
            }
            nodeId = readOrCreateId(path);
            ObjectStoreEnvironmentBean settings = new ObjectStoreEnvironmentBean();
            settings.setObjectStoreDir(path.resolveSibling("log").toString());
            store = new ShadowNoFileLockStore(settings);
        } catch (IOException | ObjectStoreException | RuntimeException e) {
            file.close();
            throw e;
        }
    }

    /** Through the locked channel, since closing any other on the same file would drop the lock. */
    private String readOrCreateId(Path path) throws IOException {
        if (file.size() == 0) {
            file.write(UTF_8.encode(TransactionLog.newNodeId() + "\n"));
            file.force(true);
        }
        ByteBuffer bytes = ByteBuffer.allocate(64);
        file.read(bytes, 0);
        String id = UTF_8.decode(bytes.flip()).toString().strip();
        if (!NODE_ID.matcher(id).matches()) {
            throw new IOException(Text.quote(path.toString()) + " should hold a node id of 24 hexadecimal digits");
        }
        return id;
    }

    @Override
    public String nodeId() {
        return nodeId;
    }

    @Override
    public ObjectStoreAPI store() {
        return store;
    }

    @Override
    public boolean isOurs() {
        return file.isOpen();
    }

    @Override
    public void close() {
        try {
            file.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
