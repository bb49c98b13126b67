package java.util;

import java.util.function.*;
import java.util.stream.*;

@Complete public interface Iterator<E> {
    boolean hasNext();
    E next();
    default void remove() {}
    default void forEachRemaining(Consumer<? super E> action) {}
}

public interface Collection<E> extends Iterable<E> {
    boolean equals(Object other);
    int hashCode();
    int size();
    boolean isEmpty();
    boolean contains(Object value);
    boolean add(E value);
    boolean addAll(Collection<? extends E> values);
    boolean remove(Object value);
    void clear();
    <T> T[] toArray(T[] array);
    default boolean removeIf(Predicate<? super E> test) {}
    default Stream<E> stream() {}
    default Stream<E> parallelStream() {}
}

public interface List<E> extends Collection<E> {
    E get(int index);
    E set(int index, E value);
    E remove(int index);
    void add(int index, E value);
    List<E> subList(int start, int end);
    default E getFirst() {}
    default E getLast() {}
    default void sort(Comparator<? super E> order) {}
    default void replaceAll(UnaryOperator<E> change) {}
    static <E> List<E> of(E... values) {}
    static <E> List<E> copyOf(Collection<? extends E> values) {}
}

public interface Set<E> extends Collection<E> {
    static <E> Set<E> of(E... values) {}
    static <E> Set<E> copyOf(Collection<? extends E> values) {}
}

public interface SortedSet<E> extends Set<E> {
    E first();
    E last();
}

public interface Queue<E> extends Collection<E> {
    boolean offer(E value);
    E peek();
    E poll();
    E remove();
}

public interface Deque<E> extends Queue<E> {
    void push(E value);
    E pop();
    E getFirst();
    E getLast();
    E peekFirst();
    E peekLast();
    E pollFirst();
    E pollLast();
    E removeFirst();
    E removeLast();
}

public interface Map<K, V> {
    boolean equals(Object other);
    int hashCode();
    int size();
    boolean isEmpty();
    boolean containsKey(Object key);
    V get(Object key);
    V put(K key, V value);
    V remove(Object key);
    Set<K> keySet();
    Collection<V> values();
    Set<Entry<K, V>> entrySet();
    default V getOrDefault(Object key, V otherwise) {}
    default V putIfAbsent(K key, V value) {}
    default V computeIfAbsent(K key, Function<? super K, ? extends V> make) {}
    default V computeIfPresent(K key, BiFunction<? super K, ? super V, ? extends V> change) {}
    default V compute(K key, BiFunction<? super K, ? super V, ? extends V> change) {}
    default V merge(K key, V value, BiFunction<? super V, ? super V, ? extends V> combine) {}
    default void forEach(BiConsumer<? super K, ? super V> action) {}
    static <K, V> Map<K, V> of() {}
    static <K, V> Map<K, V> of(K key, V value) {}
    static <K, V> Map<K, V> copyOf(Map<? extends K, ? extends V> entries) {}
    static <K, V> Entry<K, V> entry(K key, V value) {}

    @Complete interface Entry<K, V> {
        K getKey();
        V getValue();
        V setValue(V value);
    }
}

public interface SortedMap<K, V> extends Map<K, V> {
    K firstKey();
    K lastKey();
}

public abstract class AbstractList<E> implements List<E> {}
public abstract class AbstractMap<K, V> implements Map<K, V> {}
public abstract class AbstractSet<E> implements Set<E> {}

public class ArrayDeque<E> implements Deque<E> {
    public ArrayDeque() {}
    public ArrayDeque(Collection<? extends E> values) {}
}

public class ArrayList<E> extends AbstractList<E> {
    public ArrayList() {}
    public ArrayList(Collection<? extends E> values) {}
}

public class LinkedList<E> implements List<E>, Deque<E> {
    public LinkedList() {}
    public LinkedList(Collection<? extends E> values) {}
}

public class HashSet<E> extends AbstractSet<E> {
    public HashSet() {}
    public HashSet(Collection<? extends E> values) {}
}

public class LinkedHashSet<E> extends HashSet<E> {
    public LinkedHashSet() {}
    public LinkedHashSet(Collection<? extends E> values) {}
}

public class TreeSet<E> implements SortedSet<E> {
    public TreeSet() {}
    public TreeSet(Comparator<? super E> order) {}
}

public class PriorityQueue<E> implements Queue<E> {
    public PriorityQueue() {}
    public PriorityQueue(Comparator<? super E> order) {}
}

public class HashMap<K, V> extends AbstractMap<K, V> {
    public HashMap() {}
    public HashMap(Map<? extends K, ? extends V> entries) {}
}

public class LinkedHashMap<K, V> extends HashMap<K, V> {}

public class TreeMap<K, V> implements SortedMap<K, V> {
    public TreeMap() {}
    public TreeMap(Comparator<? super K> order) {}
}

public interface Comparator<T> {
    int compare(T first, T second);
    default Comparator<T> reversed() {}
    default Comparator<T> thenComparing(Comparator<? super T> next) {}
    default <U extends Comparable<? super U>> Comparator<T> thenComparing(Function<? super T, ? extends U> key) {}
    default Comparator<T> thenComparingInt(ToIntFunction<? super T> key) {}
    static <T, U extends Comparable<? super U>> Comparator<T> comparing(Function<? super T, ? extends U> key) {}
    static <T> Comparator<T> comparingInt(ToIntFunction<? super T> key) {}
    static <T> Comparator<T> comparingLong(ToLongFunction<? super T> key) {}
    static <T> Comparator<T> comparingDouble(ToDoubleFunction<? super T> key) {}
}

public final class Optional<T> {
    public static <T> Optional<T> empty();
    public static <T> Optional<T> of(T value);
    public static <T> Optional<T> ofNullable(T value);
    public T get();
    public boolean isPresent();
    public T orElse(T otherwise);
    public T orElseGet(Supplier<? extends T> otherwise);
    public T orElseThrow();
    public <X extends Throwable> T orElseThrow(Supplier<? extends X> error);
    public Optional<T> or(Supplier<? extends Optional<? extends T>> otherwise);
    public Optional<T> filter(Predicate<? super T> test);
    public <U> Optional<U> map(Function<? super T, ? extends U> change);
    public <U> Optional<U> flatMap(Function<? super T, ? extends Optional<? extends U>> change);
    public void ifPresent(Consumer<? super T> action);
    public void ifPresentOrElse(Consumer<? super T> action, Runnable otherwise);
    public Stream<T> stream();
}

public class Arrays {
    public static <T> List<T> asList(T... values);
    public static <T> Stream<T> stream(T[] values);
    public static <T> T[] copyOf(T[] values, int length);
    public static <T> void sort(T[] values, Comparator<? super T> order);
}

public class Collections {
    public static <T> List<T> emptyList();
    public static <T> List<T> singletonList(T value);
    public static <T> Set<T> singleton(T value);
    public static <T> List<T> unmodifiableList(List<? extends T> values);
    public static <T> Set<T> unmodifiableSet(Set<? extends T> values);
    public static <K, V> Map<K, V> unmodifiableMap(Map<? extends K, ? extends V> entries);
    public static <T> T max(Collection<? extends T> values, Comparator<? super T> order);
    public static <T> T min(Collection<? extends T> values, Comparator<? super T> order);
    public static <T> void sort(List<T> values, Comparator<? super T> order);
}

public final class Objects {
    public static <T> T requireNonNull(T value);
    public static <T> T requireNonNull(T value, String message);
    public static <T> T requireNonNullElse(T value, T otherwise);
}
