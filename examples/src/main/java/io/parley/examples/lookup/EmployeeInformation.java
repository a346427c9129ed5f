package io.parley.examples.lookup;

import io.parley.conversation.Dialog;
import io.parley.conversation.SystemMessages;
import io.parley.conversation.processor.Processor;
import io.parley.conversation.processor.Turn;
import jakarta.jms.ConnectionFactory;
import java.time.Duration;

/**
 * The GetEmployeeInformation service. The caller's dialog and those with Payroll and Benefits are in one group, so
 * only one thread at a time sees their messages and the findings.
 */
final class EmployeeInformation {
    private EmployeeInformation() {}

    /** Takes how long to wait for Benefits. */
    static Processor start(ConnectionFactory factory, Duration patience) {
        return Processor.of(factory, Services.INFORMATION, Findings.CODEC)
                .on("Request", (turn, request) -> {
                    String employee = request.getBody(String.class);
                    ask(turn, Services.PAYROLL, employee);
                    ask(turn, Services.BENEFITS, employee).setTimer(patience);
                    turn.setState(Findings.NONE);
                })
                .on("Reply", (turn, reply) -> {
                    turn.dialog().cancelTimer();
                    note(turn, reply.getBody(String.class));
                })
                .on(SystemMessages.DIALOG_TIMER, (turn, timer) -> giveUp(turn))
                .on(SystemMessages.ERROR, (turn, error) -> giveUp(turn))
                .start();
    }

    private static Dialog ask(Turn<Findings> turn, String service, String employee) {
        Dialog dialog = turn.conversations()
                .dialog(Services.INFORMATION, service)
                .relatedTo(turn.dialog())
                .begin();
        turn.send(dialog, "Request", employee);
        return dialog;
    }

    private static void giveUp(Turn<Findings> turn) {
        // An Error from the caller leaves the other two dialogs to run their course.
        if (turn.dialog().isInitiator()) {
            note(turn, turn.dialog().farService() + " is unavailable");
        }
    }

    private static void note(Turn<Findings> turn, String part) {
        Findings findings = turn.state().orElseThrow().with(turn.dialog().farService(), part);
        if (!findings.isComplete()) {
            turn.setState(findings);
            return;
        }
        for (Dialog dialog : turn.group().dialogs()) {
            if (!dialog.isInitiator()) {
                turn.send(dialog, "Reply", findings.pay() + "; " + findings.benefits());
            }
            dialog.end();
        }
        turn.deleteState();
    }
}
