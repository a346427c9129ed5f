package io.parley.examples.bank;

import jakarta.inject.Inject;
import jakarta.jms.JMSException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Objects;

/** Takes {@code POST /bank/deposits?account=savings&amount=25}. */
@WebServlet("/deposits")
@SuppressWarnings("NullAway.Init") // The container injects the field.
public class Deposits extends HttpServlet {
    private static final long serialVersionUID = 1L;

    @Inject
    private transient Counter counter;

    @Override
    protected void doPost(HttpServletRequest request, HttpServletResponse response) throws IOException {
        String account = Objects.toString(request.getParameter("account"), "");
        String amount = Objects.toString(request.getParameter("amount"), "");
        response.setContentType("text/plain");
        if (!account.matches("\\w{1,40}") || !amount.matches("\\d{1,9}")) {
            response.setStatus(HttpServletResponse.SC_BAD_REQUEST);
            response.getWriter()
                    .println("Give an account of up to 40 letters and digits, and an amount of up to 9 digits");
            return;
        }
        try {
            response.getWriter().println(counter.awaitAnswer(counter.ask(account, Integer.parseInt(amount))));
        } catch (JMSException e) {
            throw new IOException(e);
        }
    }
}
