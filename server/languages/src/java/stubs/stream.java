package java.util.stream;

import java.util.*;
import java.util.function.*;

public interface Stream<T> extends AutoCloseable {
    static <T> Stream<T> of(T... values) {}
    static <T> Stream<T> concat(Stream<? extends T> first, Stream<? extends T> second) {}
    Stream<T> filter(Predicate<? super T> test);
    Stream<T> takeWhile(Predicate<? super T> test);
    Stream<T> dropWhile(Predicate<? super T> test);
    Stream<T> peek(Consumer<? super T> action);
    Stream<T> distinct();
    Stream<T> parallel();
    Stream<T> sorted();
    Stream<T> sorted(Comparator<? super T> order);
    Stream<T> limit(long count);
    Stream<T> skip(long count);
    <R> Stream<R> map(Function<? super T, ? extends R> change);
    <R> Stream<R> flatMap(Function<? super T, ? extends Stream<? extends R>> change);
    IntStream mapToInt(ToIntFunction<? super T> change);
    LongStream mapToLong(ToLongFunction<? super T> change);
    DoubleStream mapToDouble(ToDoubleFunction<? super T> change);
    void forEach(Consumer<? super T> action);
    void forEachOrdered(Consumer<? super T> action);
    boolean allMatch(Predicate<? super T> test);
    boolean anyMatch(Predicate<? super T> test);
    boolean noneMatch(Predicate<? super T> test);
    Optional<T> findAny();
    Optional<T> findFirst();
    Optional<T> max(Comparator<? super T> order);
    Optional<T> min(Comparator<? super T> order);
    Optional<T> reduce(BinaryOperator<T> combine);
    T reduce(T start, BinaryOperator<T> combine);
    <R, A> R collect(Collector<? super T, A, R> collector);
    <A> A[] toArray(IntFunction<A[]> make);
    List<T> toList();
    Iterator<T> iterator();
}

public interface IntStream {
    static IntStream range(int start, int end) {}
    <U> Stream<U> mapToObj(IntFunction<? extends U> change);
}

public interface LongStream {}
public interface DoubleStream {}
public interface Collector<T, A, R> {}

public final class Collectors {
    public static <T> Collector<T, ?, List<T>> toList();
    public static <T> Collector<T, ?, Set<T>> toSet();
    public static <T> Collector<T, ?, List<T>> toUnmodifiableList();
    public static <T, C extends Collection<T>> Collector<T, ?, C> toCollection(Supplier<C> make);
    public static <T, K, V> Collector<T, ?, Map<K, V>> toMap(
        Function<? super T, ? extends K> key, Function<? super T, ? extends V> value);
    public static <T, K, V> Collector<T, ?, Map<K, V>> toMap(
        Function<? super T, ? extends K> key, Function<? super T, ? extends V> value, BinaryOperator<V> merge);
    public static <T, K> Collector<T, ?, Map<K, List<T>>> groupingBy(Function<? super T, ? extends K> key);
    public static <T, K, A, D> Collector<T, ?, Map<K, D>> groupingBy(
        Function<? super T, ? extends K> key, Collector<? super T, A, D> values);
    public static <T> Collector<T, ?, Map<Boolean, List<T>>> partitioningBy(Predicate<? super T> test);
    public static <T, U, A, R> Collector<T, ?, R> mapping(
        Function<? super T, ? extends U> change, Collector<? super U, A, R> values);
    public static <T> Collector<T, ?, Integer> summingInt(ToIntFunction<? super T> value);
    public static <T> Collector<T, ?, Long> counting();
}
