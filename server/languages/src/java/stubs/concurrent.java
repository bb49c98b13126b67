package java.util.concurrent;

import java.util.*;
import java.util.function.*;

@Complete public interface Callable<V> { V call(); }
@Complete public interface Executor { void execute(Runnable task); }

public interface ExecutorService extends Executor {
    <T> Future<T> submit(Callable<T> task);
    Future<?> submit(Runnable task);
}

public interface Future<V> {
    V get();
    V get(long timeout, TimeUnit unit);
    boolean cancel(boolean interrupt);
    boolean isCancelled();
    boolean isDone();
}

public interface CompletionStage<T> {
    <U> CompletionStage<U> thenApply(Function<? super T, ? extends U> change);
    <U> CompletionStage<U> thenCompose(Function<? super T, ? extends CompletionStage<U>> next);
    CompletionStage<Void> thenAccept(Consumer<? super T> action);
    CompletableFuture<T> toCompletableFuture();
}

public class CompletableFuture<T> implements Future<T>, CompletionStage<T> {
    public static <U> CompletableFuture<U> completedFuture(U value);
    public static <U> CompletableFuture<U> supplyAsync(Supplier<U> task);
    public static <U> CompletableFuture<U> supplyAsync(Supplier<U> task, Executor executor);
    public T join();
    public T getNow(T otherwise);
    public boolean complete(T value);
    public <U> CompletableFuture<U> thenApply(Function<? super T, ? extends U> change);
    public <U> CompletableFuture<U> thenApplyAsync(Function<? super T, ? extends U> change);
    public <U> CompletableFuture<U> thenCompose(Function<? super T, ? extends CompletionStage<U>> next);
    public <U, V> CompletableFuture<V> thenCombine(
        CompletionStage<? extends U> other, BiFunction<? super T, ? super U, ? extends V> combine);
    public <U> CompletableFuture<U> handle(BiFunction<? super T, Throwable, ? extends U> change);
    public CompletableFuture<Void> thenAccept(Consumer<? super T> action);
    public CompletableFuture<T> whenComplete(BiConsumer<? super T, ? super Throwable> action);
    public CompletableFuture<T> exceptionally(Function<Throwable, ? extends T> recover);
}

public interface BlockingQueue<E> extends Queue<E> { E take(); }
public interface ConcurrentMap<K, V> extends Map<K, V> {}
public class ConcurrentHashMap<K, V> implements ConcurrentMap<K, V> {}
public class ConcurrentLinkedQueue<E> implements Queue<E> {}
public class CopyOnWriteArrayList<E> implements List<E> {}
public class LinkedBlockingQueue<E> implements BlockingQueue<E> {}
