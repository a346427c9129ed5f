package io.parley.jta;

import com.arjuna.ats.arjuna.common.CoreEnvironmentBeanException;
import com.arjuna.ats.arjuna.common.RecoveryEnvironmentBean;
import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.arjuna.common.recoveryPropertyManager;
import com.arjuna.ats.arjuna.coordinator.TxControl;
import com.arjuna.ats.arjuna.exceptions.ObjectStoreException;
import com.arjuna.ats.arjuna.objectstore.ObjectStoreAPI;
import com.arjuna.ats.arjuna.objectstore.StoreManager;
import com.arjuna.ats.internal.arjuna.utils.UuidProcessId;
import com.arjuna.ats.internal.jta.resources.arjunacore.XAResourceRecord;
import com.arjuna.ats.internal.jta.resources.arjunacore.XAResourceRecordWrappingPlugin;
import com.arjuna.ats.jta.common.JTAEnvironmentBean;
import com.arjuna.ats.jta.common.jtaPropertyManager;
import io.parley.jms.xa.ParleyXAResource;
import java.lang.reflect.Method;
import java.util.List;
import javax.transaction.xa.XAResource;
import org.jboss.tm.XAResourceWrapper;
import org.jspecify.annotations.Nullable;

/** Narayana's settings, which are the same for a whole JVM. Only the log and the node id can change later. */
final class Narayana {
    /** Branches of running transactions are known by their status, so an orphan needs little grace. */
    private static final int ORPHAN_GRACE_MILLIS = 1000;

    private static boolean configured;
    private static boolean reserved;
    private static volatile @Nullable TransactionLog log;

    private Narayana() {}

    /** Comes before any other use of Narayana, which reads its settings as its classes load. */
    static synchronized void reserve() {
        if (reserved) {
            throw new IllegalStateException(
                    "A JVM has one transaction manager: share the open Transactions, or close it first");
        }
        if (!configured) {
            configure();
            configured = true;
        }
        reserved = true;
    }

    static void use(TransactionLog opened, int timeoutSeconds) throws CoreEnvironmentBeanException {
        log = opened;
        arjPropertyManager.getCoreEnvironmentBean().setNodeIdentifier(opened.nodeId());
        jtaPropertyManager.getJTAEnvironmentBean().setXaRecoveryNodes(List.of(opened.nodeId()));
        TxControl.setXANodeName(opened.nodeId());
        TxControl.setDefaultTimeout(timeoutSeconds);
        arjPropertyManager.getCoordinatorEnvironmentBean().setDefaultTimeout(timeoutSeconds);
    }

    static synchronized void release() {
        log = null;
        reserved = false;
    }

    static String nameOf(ParleyXAResource resource) {
        return "parley:" + resource.brokerId();
    }

    private static void configure() {
        System.getProperties().putIfAbsent("org.jboss.logging.provider", "slf4j");
        ObjectStoreAPI store = new CurrentStore().as(ObjectStoreAPI.class);
        try {
            StoreManager unused = new StoreManager(store, store, store);
        } catch (IllegalStateException e) {
            throw new IllegalStateException(
                    "Narayana is already running in this JVM: use an EnlistingConnectionFactory with its manager", e);
        }
        // Each of these three would otherwise listen on a socket.
        arjPropertyManager.getCoreEnvironmentBean().setProcessImplementationClassName(UuidProcessId.class.getName());
        arjPropertyManager.getCoordinatorEnvironmentBean().setTransactionStatusManagerEnable(false);
        RecoveryEnvironmentBean recovery = recoveryPropertyManager.getRecoveryEnvironmentBean();
        recovery.setRecoveryListener(false);

        recovery.setRecoveryModuleClassNames(List.of());
        recovery.setExpiryScannerClassNames(List.of());
        recovery.setExpiryScanInterval(0);
        JTAEnvironmentBean jta = jtaPropertyManager.getJTAEnvironmentBean();
        jta.setOrphanSafetyInterval(ORPHAN_GRACE_MILLIS);
        jta.setXAResourceRecordWrappingPlugin(new ResourceNames());
    }

    /** Narayana keeps the first store that it sees, so it is given one that stands for whichever is open. */
    private static final class CurrentStore extends Forwarder {
        @Override
        @Nullable
        Object handle(Method method, Object[] arguments) throws Throwable {
            TransactionLog current = log;
            if (current == null) {
                throw new ObjectStoreException("The transaction log is closed");
            }
            return forward(current.store(), method, arguments);
        }
    }

    /**
     * Logs each branch with the name of its resource. When that resource no longer lists the branch, recovery then
     * knows that it has committed, and drops the entry.
     */
    private static final class ResourceNames implements XAResourceRecordWrappingPlugin {
        @Override
        public void transcribeWrapperData(XAResourceRecord record) {
            if (record.value() instanceof ParleyXAResource parley) {
                record.setJndiName(nameOf(parley));
            } else if (record.value() instanceof XAResourceWrapper named) {
                record.setJndiName(named.getJndiName());
            }
        }

        @Override
        public Integer getEISName(XAResource resource) {
            return 0;
        }

        @Override
        public String getEISName(Integer key) {
            return "unknown";
        }
    }
}
