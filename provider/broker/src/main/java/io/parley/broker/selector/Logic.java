package io.parley.broker.selector;

import java.util.List;
import java.util.function.Predicate;

/** Three-valued logic. Whatever is not a boolean counts as unknown. */
final class Logic {
    private Logic() {}

    static Expression not(Expression operand) {
        return headers -> operand.evaluate(headers) instanceof Boolean truth ? !truth : null;
    }

    static Expression and(List<Expression> operands) {
        return decidedBy(false, operands.toArray(Expression[]::new));
    }

    static Expression or(List<Expression> operands) {
        return decidedBy(true, operands.toArray(Expression[]::new));
    }

    /** A test that only a string can pass, so that a number is neither LIKE nor NOT LIKE a pattern. */
    static Expression ofString(Expression operand, Predicate<String> test) {
        return headers -> {
            Object value = operand.evaluate(headers);
            return value == null ? null : value instanceof String string && test.test(string);
        };
    }

    private static Expression decidedBy(boolean decisive, Expression[] operands) {
        return headers -> {
            boolean unknown = false;
            for (Expression operand : operands) {
                if (!(operand.evaluate(headers) instanceof Boolean truth)) {
                    unknown = true;
                } else if (truth == decisive) {
                    return decisive;
                }
            }
            return unknown ? null : !decisive;
        };
    }
}
