package io.parley.benchmarks.clients;

import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import jakarta.jms.BytesMessage;
import java.lang.reflect.Proxy;
import org.junit.jupiter.api.Test;

class ReceiverTest {
    private final Receiver receiver = new Receiver(1, 2, 3, (message, number) -> {});

    @Test
    void acceptsItsShareInOrder() {
        deliver(1, 3, 5);
        assertThatNoException().isThrownBy(receiver::await);
    }

    @Test
    void failsWhenAMessageIsSkipped() {
        deliver(1, 5);
        expectFailure("Message 5 came in place of 3");
    }

    @Test
    void failsWhenAMessageComesAfterTheLast() {
        deliver(1, 3, 5, 7);
        expectFailure("Message 7 came after the last");
    }

    private void expectFailure(String cause) {
        assertThatIllegalStateException()
                .isThrownBy(receiver::await)
                .havingCause()
                .withMessage(cause);
    }

    private void deliver(int... numbers) {
        for (int number : numbers) {
            receiver.onMessage((BytesMessage) Proxy.newProxyInstance(
                    getClass().getClassLoader(),
                    new Class<?>[] {BytesMessage.class},
                    (proxy, method, arguments) -> method.getName().equals("readBytes") ? 1024 : number));
        }
    }
}
