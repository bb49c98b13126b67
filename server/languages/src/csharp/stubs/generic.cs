using System.Collections.ObjectModel;
using System.Threading;
using System.Threading.Tasks;

namespace System.Collections.Generic;

public interface IEnumerable<out T> : IEnumerable { IEnumerator<T> GetEnumerator(); }
public interface IEnumerator<out T> : IEnumerator, IDisposable { T Current { get; } }
public interface IAsyncEnumerable<out T> { IAsyncEnumerator<T> GetAsyncEnumerator(CancellationToken cancellationToken = default); }
public interface IAsyncEnumerator<out T> : IAsyncDisposable { T Current { get; } ValueTask<bool> MoveNextAsync(); }
public interface IComparer<in T> { int Compare(T x, T y); }
public interface IEqualityComparer<in T> { bool Equals(T x, T y); int GetHashCode(T obj); }
public interface IReadOnlyCollection<out T> : IEnumerable<T> { int Count { get; } }
public interface IReadOnlyList<out T> : IReadOnlyCollection<T> { T this[int index] { get; } }
public interface IReadOnlyDictionary<K, V> : IReadOnlyCollection<KeyValuePair<K, V>> {
    V this[K key] { get; }
    IEnumerable<K> Keys { get; }
    IEnumerable<V> Values { get; }
    bool ContainsKey(K key);
    bool TryGetValue(K key, out V value);
}
public interface ICollection<T> : IEnumerable<T> {
    int Count { get; }
    bool IsReadOnly { get; }
    void Add(T item);
    void Clear();
    bool Contains(T item);
    void CopyTo(T[] array, int arrayIndex);
    bool Remove(T item);
}
public interface IList<T> : ICollection<T> {
    T this[int index] { get; }
    int IndexOf(T item);
    void Insert(int index, T item);
    void RemoveAt(int index);
}
public interface ISet<T> : ICollection<T> {
    bool Add(T item);
    void ExceptWith(IEnumerable<T> other);
    void IntersectWith(IEnumerable<T> other);
    void SymmetricExceptWith(IEnumerable<T> other);
    void UnionWith(IEnumerable<T> other);
    bool IsProperSubsetOf(IEnumerable<T> other);
    bool IsProperSupersetOf(IEnumerable<T> other);
    bool IsSubsetOf(IEnumerable<T> other);
    bool IsSupersetOf(IEnumerable<T> other);
    bool Overlaps(IEnumerable<T> other);
    bool SetEquals(IEnumerable<T> other);
}
public interface IDictionary<K, V> : ICollection<KeyValuePair<K, V>> {
    V this[K key] { get; }
    ICollection<K> Keys { get; }
    ICollection<V> Values { get; }
    void Add(K key, V value);
    bool ContainsKey(K key);
    bool Remove(K key);
    bool TryGetValue(K key, out V value);
}
public struct KeyValuePair<K, V> {
    public KeyValuePair(K key, V value);
    public K Key { get; }
    public V Value { get; }
    public void Deconstruct(out K key, out V value);
}
public class List<T> : IList<T>, IReadOnlyList<T>, IList {
    public T this[int index] { get; }
    public int Count { get; }
    public void Add(T item);
    public void AddRange(IEnumerable<T> collection);
    public ReadOnlyCollection<T> AsReadOnly();
    public List<R> ConvertAll<R>(Converter<T, R> converter);
    public bool Exists(Predicate<T> match);
    public T Find(Predicate<T> match);
    public T FindLast(Predicate<T> match);
    public List<T> FindAll(Predicate<T> match);
    public int FindIndex(Predicate<T> match);
    public void ForEach(Action<T> action);
    public IEnumerator<T> GetEnumerator();
    public List<T> GetRange(int index, int count);
    public int RemoveAll(Predicate<T> match);
    public void Reverse();
    public void Sort(Comparison<T> comparison);
    public T[] ToArray();
    public bool TrueForAll(Predicate<T> match);
}
public class Dictionary<K, V> : IDictionary<K, V>, IReadOnlyDictionary<K, V>, IDictionary {
    public V this[K key] { get; }
    public ICollection<K> Keys { get; }
    public ICollection<V> Values { get; }
    public void Add(K key, V value);
    public IEnumerator<KeyValuePair<K, V>> GetEnumerator();
    public V GetValueOrDefault(K key, V defaultValue = default);
    public bool Remove(K key, out V value);
    public bool TryAdd(K key, V value);
    public bool TryGetValue(K key, out V value);
}
public class SortedDictionary<K, V> : IDictionary<K, V> { }
public class SortedList<K, V> : IDictionary<K, V> { public IList<K> Keys { get; } public IList<V> Values { get; } }
public class HashSet<T> : ISet<T>, IReadOnlyCollection<T> { public int RemoveWhere(Predicate<T> match); }
public class SortedSet<T> : ISet<T>, IReadOnlyCollection<T> { public T Min { get; } public T Max { get; } }
public class Queue<T> : IReadOnlyCollection<T> {
    public void Enqueue(T item);
    public T Dequeue();
    public T Peek();
    public bool TryDequeue(out T result);
    public bool TryPeek(out T result);
}
public class Stack<T> : IReadOnlyCollection<T> {
    public void Push(T item);
    public T Pop();
    public T Peek();
    public bool TryPop(out T result);
    public bool TryPeek(out T result);
}
public class LinkedList<T> : ICollection<T> { public LinkedListNode<T> First { get; } public LinkedListNode<T> Last { get; } }
public class LinkedListNode<T> {
    public T Value { get; }
    public LinkedListNode<T> Next { get; }
    public LinkedListNode<T> Previous { get; }
}
public abstract class Comparer<T> : IComparer<T>, IComparer {
    public static Comparer<T> Default { get; }
    public static Comparer<T> Create(Comparison<T> comparison);
    public abstract int Compare(T x, T y);
}
public abstract class EqualityComparer<T> : IEqualityComparer<T>, IEqualityComparer {
    public static EqualityComparer<T> Default { get; }
    public abstract bool Equals(T x, T y);
    public abstract int GetHashCode(T obj);
}
