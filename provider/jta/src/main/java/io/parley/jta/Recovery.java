package io.parley.jta;

import com.arjuna.ats.arjuna.recovery.RecoveryManager;
import com.arjuna.ats.arjuna.recovery.RecoveryModule;
import com.arjuna.ats.internal.arjuna.recovery.AtomicActionRecoveryModule;
import com.arjuna.ats.internal.jta.recovery.arjunacore.XARecoveryModule;
import com.arjuna.ats.jta.recovery.XAResourceOrphanFilter;
import com.arjuna.ats.jta.recovery.XAResourceOrphanFilter.Vote;
import jakarta.jms.XAConnectionFactory;
import java.util.List;

/**
 * Commits the branches that the log has decided, and rolls back this node's others. A branch in doubt keeps its group
 * locked, so it looks every two seconds, where Narayana would wait two minutes.
 */
final class Recovery implements AutoCloseable {
    private static final long PAUSE_MILLIS = 2000;

    private final RecoveryManager manager = RecoveryManager.manager(RecoveryManager.DIRECT_MANAGEMENT);
    private final XARecoveryModule branches = new XARecoveryModule();
    private final List<RecoveryModule> modules = List.of(new AtomicActionRecoveryModule(), branches);
    private final Database database;
    private final List<RecoverySource> sources;
    private final XAResourceOrphanFilter onlyWhileOurs;
    private final Repeater scans;

    Recovery(XAConnectionFactory broker, Database database, TransactionLog log) {
        this.database = database;
        sources = List.of(RecoverySource.of(broker), RecoverySource.of(database.source));
        sources.forEach(branches::addXAResourceRecoveryHelper);
        // To a program that has lost the log, the running transactions of its successor would look like orphans.
        onlyWhileOurs = xid -> log.isOurs() ? Vote.ABSTAIN : Vote.LEAVE_ALONE;
        branches.addXAResourceOrphanFilter(onlyWhileOurs);
        modules.forEach(manager::addModule);
        scans = new Repeater("parley-recovery", PAUSE_MILLIS, this::scan);
    }

    /** A second pass settles what the first pass before the pause found, and running transactions have not. */
    private void scan() {
        database.unfinished.forEach(DatabaseConnection::finish);
        modules.forEach(RecoveryModule::periodicWorkSecondPass);
        modules.forEach(RecoveryModule::periodicWorkFirstPass);
    }

    @Override
    public void close() {
        scans.close();
        modules.forEach(module -> manager.removeModule(module, false));
        branches.removeXAResourceOrphanFilter(onlyWhileOurs);
        sources.forEach(RecoverySource::close);
    }
}
