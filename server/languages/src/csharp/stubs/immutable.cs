using System.Collections.Generic;

namespace System.Collections.Immutable;

public struct ImmutableArray<T> : IReadOnlyList<T> { public static ImmutableArray<T> Empty; public ImmutableArray<T> Add(T item); }
public class ImmutableList<T> : IReadOnlyList<T> { public static ImmutableList<T> Empty; public ImmutableList<T> Add(T item); }
public class ImmutableHashSet<T> : IReadOnlyCollection<T> { public ImmutableHashSet<T> Add(T item); }
public class ImmutableDictionary<K, V> : IReadOnlyDictionary<K, V> { public ImmutableDictionary<K, V> Add(K key, V value); }
public static class ImmutableArray { public static ImmutableArray<T> ToImmutableArray<T>(this IEnumerable<T> items); }
public static class ImmutableList { public static ImmutableList<T> ToImmutableList<T>(this IEnumerable<T> source); }
