package java.util.concurrent.atomic;

import java.util.function.*;

public class AtomicReference<V> {
    public AtomicReference() {}
    public AtomicReference(V value) {}
    public final V get();
    public final void set(V value);
    public final V getAndSet(V value);
    public final V getAndUpdate(UnaryOperator<V> change);
    public final V updateAndGet(UnaryOperator<V> change);
}
