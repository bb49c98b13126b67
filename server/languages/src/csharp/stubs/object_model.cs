using System.Collections.Generic;

namespace System.Collections.ObjectModel;

public class Collection<T> : IList<T>, IReadOnlyList<T>, IList { public T this[int index] { get; } protected IList<T> Items { get; } }
public class ReadOnlyCollection<T> : IList<T>, IReadOnlyList<T>, IList { public T this[int index] { get; } }
public class ObservableCollection<T> : Collection<T> { }
public abstract class KeyedCollection<K, T> : Collection<T> {
    public T this[K key] { get; }
    protected IDictionary<K, T> Dictionary { get; }
}
public class ReadOnlyDictionary<K, V> : IDictionary<K, V>, IReadOnlyDictionary<K, V> { }
