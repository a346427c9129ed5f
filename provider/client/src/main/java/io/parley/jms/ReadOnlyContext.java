package io.parley.jms;

import io.parley.jms.destination.ParleyQueue;
import io.parley.jms.destination.ParleyTopic;
import io.parley.protocol.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Hashtable;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import javax.naming.Binding;
import javax.naming.CompositeName;
import javax.naming.Context;
import javax.naming.InitialContext;
import javax.naming.Name;
import javax.naming.NameClassPair;
import javax.naming.NameNotFoundException;
import javax.naming.NameParser;
import javax.naming.NamingEnumeration;
import javax.naming.NamingException;
import javax.naming.NotContextException;
import javax.naming.OperationNotSupportedException;
import org.jspecify.annotations.Nullable;

/** Fixed bindings, in which a slash makes a subcontext. Its superclass sends every other call to one refusal. */
@SuppressWarnings({"JdkObsolete", "BanJNDI"}) // JNDI's API has Hashtable, and these lookups never leave the object.
final class ReadOnlyContext extends InitialContext {
    private static final Map<String, Function<String, Object>> DYNAMIC =
            Map.of("dynamicQueues/", ParleyQueue::new, "dynamicTopics/", ParleyTopic::new);

    private final Map<String, Object> bindings;
    private final Hashtable<Object, Object> environment;

    /** Empty, or this context's own name and a slash. */
    private final String prefix;

    ReadOnlyContext(Map<String, Object> bindings, Map<?, ?> environment, String prefix) throws NamingException {
        super(true);
        this.bindings = bindings;
        this.environment = new Hashtable<>(environment);
        this.prefix = prefix;
    }

    @Override
    public Object lookup(String name) throws NamingException {
        String path = prefix + name;
        Object bound = bindings.get(path);
        if (bound != null) {
            return bound;
        }
        String inner = path.isEmpty() || path.endsWith("/") ? path : path + "/";
        if (name.isEmpty() || DYNAMIC.containsKey(inner) || !children(inner).isEmpty()) {
            return new ReadOnlyContext(bindings, environment, inner);
        }
        int start = path.indexOf('/') + 1;
        Function<String, Object> dynamic = DYNAMIC.get(path.substring(0, start));
        if (dynamic == null) {
            throw new NameNotFoundException(
                    Text.quote(path) + " is not bound; the names are " + new TreeSet<>(bindings.keySet()));
        }
        return dynamic.apply(path.substring(start));
    }

    @Override
    public Object lookup(Name name) throws NamingException {
        return lookup(text(name));
    }

    @Override
    public Object lookupLink(String name) throws NamingException {
        return lookup(name);
    }

    @Override
    public Object lookupLink(Name name) throws NamingException {
        return lookup(name);
    }

    @Override
    public NamingEnumeration<NameClassPair> list(String name) throws NamingException {
        return new Listing<>(bindingsOf(name).iterator());
    }

    @Override
    public NamingEnumeration<NameClassPair> list(Name name) throws NamingException {
        return list(text(name));
    }

    @Override
    public NamingEnumeration<Binding> listBindings(String name) throws NamingException {
        return new Listing<>(bindingsOf(name).iterator());
    }

    @Override
    public NamingEnumeration<Binding> listBindings(Name name) throws NamingException {
        return listBindings(text(name));
    }

    @Override
    public NameParser getNameParser(String name) {
        return CompositeName::new;
    }

    @Override
    public NameParser getNameParser(Name name) {
        return CompositeName::new;
    }

    @Override
    public String getNameInNamespace() {
        return prefix.isEmpty() ? "" : prefix.substring(0, prefix.length() - 1);
    }

    @Override
    public Hashtable<?, ?> getEnvironment() {
        return new Hashtable<>(environment);
    }

    @Override
    public @Nullable Object addToEnvironment(String property, Object value) {
        return environment.put(property, value);
    }

    @Override
    public @Nullable Object removeFromEnvironment(String property) {
        return environment.remove(property);
    }

    @Override
    protected Context getURLOrDefaultInitCtx(String name) throws NamingException {
        throw new OperationNotSupportedException("Parley's JNDI context is read-only");
    }

    @Override
    protected Context getURLOrDefaultInitCtx(Name name) throws NamingException {
        return getURLOrDefaultInitCtx(text(name));
    }

    private List<Binding> bindingsOf(String name) throws NamingException {
        if (!(lookup(name) instanceof ReadOnlyContext context)) {
            throw new NotContextException(Text.quote(name) + " is not a context");
        }
        List<Binding> found = new ArrayList<>();
        for (String child : children(context.prefix)) {
            found.add(new Binding(child, context.lookup(child)));
        }
        return found;
    }

    private Set<String> children(String parent) {
        Set<String> children = new TreeSet<>();
        for (String path : bindings.keySet()) {
            if (path.startsWith(parent)) {
                children.add(path.substring(parent.length()).split("/", 2)[0]);
            }
        }
        return children;
    }

    private static String text(Name name) {
        return String.join("/", Collections.list(name.getAll()));
    }

    private record Listing<T>(Iterator<? extends T> rest) implements NamingEnumeration<T> {
        @Override
        public boolean hasMore() {
            return rest.hasNext();
        }

        @Override
        public boolean hasMoreElements() {
            return rest.hasNext();
        }

        @Override
        public T next() {
            return rest.next();
        }

        @Override
        public T nextElement() {
            return rest.next();
        }

        @Override
        public void close() {}
    }
}
