using System.Collections.Generic;

namespace System.Collections.Concurrent;

public class ConcurrentDictionary<K, V> : IDictionary<K, V>, IReadOnlyDictionary<K, V> {
    public V AddOrUpdate(K key, V addValue, Func<K, V, V> updateValueFactory);
    public V AddOrUpdate(K key, Func<K, V> addValueFactory, Func<K, V, V> updateValueFactory);
    public V GetOrAdd(K key, V value);
    public V GetOrAdd(K key, Func<K, V> valueFactory);
    public bool TryAdd(K key, V value);
    public bool TryRemove(K key, out V value);
}
public class ConcurrentQueue<T> : IReadOnlyCollection<T> { public void Enqueue(T item); public bool TryDequeue(out T result); }
public class ConcurrentStack<T> : IReadOnlyCollection<T> { public void Push(T item); public bool TryPop(out T result); }
public class ConcurrentBag<T> : IReadOnlyCollection<T> { public void Add(T item); public bool TryTake(out T result); }
