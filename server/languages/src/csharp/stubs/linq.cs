using System.Collections;
using System.Collections.Generic;

namespace System.Linq;

public interface IGrouping<out K, out T> : IEnumerable<T> { K Key { get; } }
public interface ILookup<K, T> : IEnumerable<IGrouping<K, T>> { IEnumerable<T> this[K key] { get; } int Count { get; } bool Contains(K key); }
public interface IOrderedEnumerable<out T> : IEnumerable<T> { }
public interface IQueryable<out T> : IEnumerable<T> { Type ElementType { get; } Expression Expression { get; } IQueryProvider Provider { get; } }

public static class Enumerable {
    public static IEnumerable<T> Empty<T>();
    public static IEnumerable<int> Range(int start, int count);
    public static IEnumerable<T> Repeat<T>(T element, int count);
    public static IEnumerable<T> Cast<T>(this IEnumerable source);
    public static IEnumerable<T> OfType<T>(this IEnumerable source);
    public static IEnumerable<T> Where<T>(this IEnumerable<T> source, Func<T, bool> predicate);
    public static IEnumerable<T> SkipWhile<T>(this IEnumerable<T> source, Func<T, bool> predicate);
    public static IEnumerable<T> TakeWhile<T>(this IEnumerable<T> source, Func<T, bool> predicate);
    public static IEnumerable<T> Where<T>(this IEnumerable<T> source, Func<T, int, bool> predicate);
    public static IEnumerable<R> Select<T, R>(this IEnumerable<T> source, Func<T, R> selector);
    public static IEnumerable<R> Select<T, R>(this IEnumerable<T> source, Func<T, int, R> selector);
    public static IEnumerable<R> SelectMany<T, R>(this IEnumerable<T> source, Func<T, IEnumerable<R>> selector);
    public static IEnumerable<R> SelectMany<T, C, R>(this IEnumerable<T> source, Func<T, IEnumerable<C>> inner, Func<T, C, R> result);
    public static T First<T>(this IEnumerable<T> source, Func<T, bool> predicate = null);
    public static T FirstOrDefault<T>(this IEnumerable<T> source, Func<T, bool> predicate = null);
    public static T Last<T>(this IEnumerable<T> source, Func<T, bool> predicate = null);
    public static T LastOrDefault<T>(this IEnumerable<T> source, Func<T, bool> predicate = null);
    public static T Single<T>(this IEnumerable<T> source, Func<T, bool> predicate = null);
    public static T SingleOrDefault<T>(this IEnumerable<T> source, Func<T, bool> predicate = null);
    public static bool All<T>(this IEnumerable<T> source, Func<T, bool> predicate = null);
    public static bool Any<T>(this IEnumerable<T> source, Func<T, bool> predicate = null);
    public static int Count<T>(this IEnumerable<T> source, Func<T, bool> predicate = null);
    public static bool Contains<T>(this IEnumerable<T> source, T value, IEqualityComparer<T> comparer = null);
    public static bool SequenceEqual<T>(this IEnumerable<T> source, IEnumerable<T> second);
    public static T ElementAt<T>(this IEnumerable<T> source, int index);
    public static T ElementAtOrDefault<T>(this IEnumerable<T> source, int index);
    public static IEnumerable<T> Skip<T>(this IEnumerable<T> source, int count);
    public static IEnumerable<T> SkipLast<T>(this IEnumerable<T> source, int count);
    public static IEnumerable<T> Take<T>(this IEnumerable<T> source, int count);
    public static IEnumerable<T> TakeLast<T>(this IEnumerable<T> source, int count);
    public static IEnumerable<T> AsEnumerable<T>(this IEnumerable<T> source);
    public static IEnumerable<T> DefaultIfEmpty<T>(this IEnumerable<T> source);
    public static IEnumerable<T> Reverse<T>(this IEnumerable<T> source);
    public static IEnumerable<T> Distinct<T>(this IEnumerable<T> source, IEqualityComparer<T> comparer = null);
    public static IEnumerable<T> DistinctBy<T, K>(this IEnumerable<T> source, Func<T, K> key);
    public static IEnumerable<T> Append<T>(this IEnumerable<T> source, T element);
    public static IEnumerable<T> Prepend<T>(this IEnumerable<T> source, T element);
    public static IEnumerable<T> Concat<T>(this IEnumerable<T> source, IEnumerable<T> second, IEqualityComparer<T> comparer = null);
    public static IEnumerable<T> Except<T>(this IEnumerable<T> source, IEnumerable<T> second, IEqualityComparer<T> comparer = null);
    public static IEnumerable<T> Intersect<T>(this IEnumerable<T> source, IEnumerable<T> second, IEqualityComparer<T> comparer = null);
    public static IEnumerable<T> Union<T>(this IEnumerable<T> source, IEnumerable<T> second, IEqualityComparer<T> comparer = null);
    public static IOrderedEnumerable<T> OrderBy<T, K>(this IEnumerable<T> source, Func<T, K> key, IComparer<K> comparer = null);
    public static IOrderedEnumerable<T> OrderByDescending<T, K>(this IEnumerable<T> source, Func<T, K> key, IComparer<K> comparer = null);
    public static IOrderedEnumerable<T> ThenBy<T, K>(this IEnumerable<T> source, Func<T, K> key, IComparer<K> comparer = null);
    public static IOrderedEnumerable<T> ThenByDescending<T, K>(this IEnumerable<T> source, Func<T, K> key, IComparer<K> comparer = null);
    public static T Max<T>(this IEnumerable<T> source);
    public static T Min<T>(this IEnumerable<T> source);
    public static T Sum<T>(this IEnumerable<T> source);
    public static R Max<T, R>(this IEnumerable<T> source, Func<T, R> selector);
    public static R Min<T, R>(this IEnumerable<T> source, Func<T, R> selector);
    public static R Sum<T, R>(this IEnumerable<T> source, Func<T, R> selector);
    public static double Average<T, R>(this IEnumerable<T> source, Func<T, R> selector);
    public static T MaxBy<T, K>(this IEnumerable<T> source, Func<T, K> key);
    public static T MinBy<T, K>(this IEnumerable<T> source, Func<T, K> key);
    public static T Aggregate<T>(this IEnumerable<T> source, Func<T, T, T> func);
    public static A Aggregate<T, A>(this IEnumerable<T> source, A seed, Func<A, T, A> func);
    public static IEnumerable<IGrouping<K, T>> GroupBy<T, K>(this IEnumerable<T> source, Func<T, K> key, IEqualityComparer<K> comparer = null);
    public static IEnumerable<IGrouping<K, V>> GroupBy<T, K, V>(this IEnumerable<T> source, Func<T, K> key, Func<T, V> element);
    public static IEnumerable<R> GroupBy<T, K, R>(this IEnumerable<T> source, Func<T, K> key, Func<K, IEnumerable<T>, R> result);
    public static IEnumerable<R> Join<T, I, K, R>(this IEnumerable<T> source, IEnumerable<I> inner, Func<T, K> left, Func<I, K> right, Func<T, I, R> result);
    public static IEnumerable<R> Zip<T, S, R>(this IEnumerable<T> source, IEnumerable<S> second, Func<T, S, R> result);
    public static IEnumerable<(T First, S Second)> Zip<T, S>(this IEnumerable<T> source, IEnumerable<S> second);
    public static IEnumerable<T[]> Chunk<T>(this IEnumerable<T> source, int size);
    public static T[] ToArray<T>(this IEnumerable<T> source);
    public static List<T> ToList<T>(this IEnumerable<T> source);
    public static HashSet<T> ToHashSet<T>(this IEnumerable<T> source, IEqualityComparer<T> comparer = null);
    public static IQueryable<T> AsQueryable<T>(this IEnumerable<T> source);
    public static Dictionary<K, T> ToDictionary<T, K>(this IEnumerable<T> source, Func<T, K> key, IEqualityComparer<K> comparer = null);
    public static Dictionary<K, V> ToDictionary<T, K, V>(this IEnumerable<T> source, Func<T, K> key, Func<T, V> element, IEqualityComparer<K> comparer = null);
    public static ILookup<K, T> ToLookup<T, K>(this IEnumerable<T> source, Func<T, K> key);
    public static ILookup<K, V> ToLookup<T, K, V>(this IEnumerable<T> source, Func<T, K> key, Func<T, V> element);
}
