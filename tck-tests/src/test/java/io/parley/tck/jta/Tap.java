package io.parley.tck.jta;

import io.parley.jms.xa.ParleyXAResource;
import jakarta.jms.XASession;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Set;
import javax.transaction.xa.XAResource;

/** Wraps a real factory or data source, so that a test can act just before or after the calls of its XA resources. */
final class Tap {
    /** Gets steps such as "before prepare" and "after commit". What it throws, the resource throws. */
    interface Hook {
        void at(String step) throws Exception;
    }

    private static final Set<Class<?>> PATH =
            Set.of(javax.sql.XAConnection.class, jakarta.jms.XAConnection.class, XASession.class, XAResource.class);

    private Tap() {}

    static <T> T on(Class<T> type, T target, Hook hook) {
        return type.cast(wrap(type, target, hook));
    }

    private static Object wrap(Class<?> type, Object target, Hook hook) {
        Class<?>[] types = {target instanceof ParleyXAResource ? ParleyXAResource.class : type};
        return Proxy.newProxyInstance(Tap.class.getClassLoader(), types, (proxy, method, arguments) -> {
            if (method.getName().equals("equals")) {
                return proxy == arguments[0];
            }
            if (type == XAResource.class) {
                hook.at("before " + method.getName());
            }
            Object result;
            try {
                result = method.invoke(target, arguments);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
            if (type == XAResource.class) {
                hook.at("after " + method.getName());
            }
            return PATH.contains(method.getReturnType()) ? wrap(method.getReturnType(), result, hook) : result;
        });
    }
}
