package java.util.function;

@Complete public interface Supplier<T> { T get(); }
@Complete public interface BooleanSupplier { boolean getAsBoolean(); }
@Complete public interface IntFunction<R> { R apply(int value); }
@Complete public interface ToIntFunction<T> { int applyAsInt(T value); }
@Complete public interface ToLongFunction<T> { long applyAsLong(T value); }
@Complete public interface ToDoubleFunction<T> { double applyAsDouble(T value); }
public interface BiPredicate<T, U> { boolean test(T first, U second); }
public interface BinaryOperator<T> extends BiFunction<T, T, T> {}

@Complete public interface Consumer<T> {
    void accept(T value);
    default Consumer<T> andThen(Consumer<? super T> next) {}
}

@Complete public interface BiConsumer<T, U> {
    void accept(T first, U second);
    default BiConsumer<T, U> andThen(BiConsumer<? super T, ? super U> next) {}
}

@Complete public interface Function<T, R> {
    R apply(T value);
    default <V> Function<T, V> andThen(Function<? super R, ? extends V> next) {}
    default <V> Function<V, R> compose(Function<? super V, ? extends T> first) {}
    static <T> Function<T, T> identity() {}
}

@Complete public interface BiFunction<T, U, R> {
    R apply(T first, U second);
    default <V> BiFunction<T, U, V> andThen(Function<? super R, ? extends V> next) {}
}

@Complete public interface UnaryOperator<T> extends Function<T, T> {
    static <T> UnaryOperator<T> identity() {}
}

@Complete public interface Predicate<T> {
    boolean test(T value);
    default Predicate<T> and(Predicate<? super T> other) {}
    default Predicate<T> or(Predicate<? super T> other) {}
    default Predicate<T> negate() {}
    static <T> Predicate<T> not(Predicate<? super T> other) {}
}
