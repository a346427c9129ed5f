package io.parley.tck.jta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.jta.Transactions;
import jakarta.jms.JMSContext;
import jakarta.transaction.RollbackException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import javax.sql.XADataSource;
import org.junit.jupiter.api.Test;

class LogTest extends WithTransactions {

    @Test
    void eachLogHasANodeIdOfItsOwnAndKeepsIt() {
        List<String> ids = new ArrayList<>();
        for (int round = 0; round < 2; round++) {
            for (String name : List.of("one", "two")) {
                restart(builder().logIn(directory.resolve(name)));
                ids.add(transactions.nodeId());
                restart(builder().logInDatabase(name));
                ids.add(transactions.nodeId());
            }
        }
        assertThat(ids.subList(0, 4)).doesNotHaveDuplicates().isEqualTo(ids.subList(4, 8));
    }

    @Test
    void aStartThatCannotWorkSaysWhyAndLeavesNothingBehind() throws IOException {
        assertThatThrownBy(builder().logIn(directory.resolve("other"))::start)
                .hasMessageContaining("one transaction manager");
        transactions.close();
        assertThatThrownBy(builder()::start).hasMessageContaining("call logIn or logInDatabase");
        Files.writeString(directory.resolve("node-id"), "1\n");
        assertThatThrownBy(builder().logIn(directory)::start).hasMessageContaining("24 hexadecimal digits");
        XADataSource delayed = Databases.xa("jdbc:h2:" + directory.resolve("delayed"));
        assertThatThrownBy(Transactions.of(plain, delayed).logInDatabase("one")::start)
                .hasMessageContaining("WRITE_DELAY=0");
        restart(builder().logIn(directory.resolve("log")));
    }

    @Test
    void aProgramThatHasLostItsLogCommitsNothing() throws Exception {
        restart(builder().logInDatabase("one"));
        sql("CREATE TABLE audit (n INTEGER)");
        sql("UPDATE parley_nodes SET holder = 'a successor'");
        manager.begin();
        try (JMSContext jms = transactions.connectionFactory().createContext()) {
            jms.createProducer().send(replies, "x");
            Databases.run(transactions.dataSource(), "INSERT INTO audit VALUES (1)");
        }
        assertThatThrownBy(manager::commit).isInstanceOf(RollbackException.class);
        assertThat(sql("SELECT n FROM audit")).isEmpty();
        assertThat(receive(replies, 0)).isEmpty();
    }
}
