using System.Collections;
using System.Collections.Generic;
using System.Threading.Tasks;

namespace System;

[Complete] public class Object {
    public virtual bool Equals(object obj);
    public static bool Equals(object objA, object objB);
    public static bool ReferenceEquals(object objA, object objB);
    public virtual int GetHashCode();
    public virtual string ToString();
    public Type GetType();
    protected object MemberwiseClone();
}
[Complete] public abstract class ValueType { }
[Complete] public abstract class Enum : ValueType, IComparable, IFormattable {
    public bool HasFlag(Enum flag);
    public string ToString(string format);
    public static T Parse<T>(string value);
    public static bool TryParse<T>(string value, out T result);
    public static T[] GetValues<T>();
}
[Complete] public abstract class Attribute { public virtual object TypeId { get; } public virtual bool Match(object obj); }
[Complete] public class EventArgs { public static EventArgs Empty; }
public abstract class Delegate { }
public abstract class MulticastDelegate : Delegate { }
public abstract class Type { }
public class Exception { public virtual string Message { get; } public Exception InnerException { get; } }
public struct Void { }
public struct Index { public static implicit operator Index(int value); }
public struct Range { }
public struct Boolean : IComparable, IComparable<bool>, IEquatable<bool> { }
public struct Byte : IComparable, IComparable<Byte>, IEquatable<Byte>, IFormattable { }
public struct SByte : IComparable, IComparable<SByte>, IEquatable<SByte>, IFormattable { }
public struct Int16 : IComparable, IComparable<Int16>, IEquatable<Int16>, IFormattable { }
public struct UInt16 : IComparable, IComparable<UInt16>, IEquatable<UInt16>, IFormattable { }
public struct Int32 : IComparable, IComparable<Int32>, IEquatable<Int32>, IFormattable { }
public struct UInt32 : IComparable, IComparable<UInt32>, IEquatable<UInt32>, IFormattable { }
public struct Int64 : IComparable, IComparable<Int64>, IEquatable<Int64>, IFormattable { }
public struct UInt64 : IComparable, IComparable<UInt64>, IEquatable<UInt64>, IFormattable { }
public struct IntPtr : IComparable, IComparable<IntPtr>, IEquatable<IntPtr>, IFormattable { }
public struct UIntPtr : IComparable, IComparable<UIntPtr>, IEquatable<UIntPtr>, IFormattable { }
public struct Single : IComparable, IComparable<Single>, IEquatable<Single>, IFormattable { }
public struct Double : IComparable, IComparable<Double>, IEquatable<Double>, IFormattable { }
public struct Decimal : IComparable, IComparable<Decimal>, IEquatable<Decimal>, IFormattable { }
public struct Char : IComparable, IComparable<Char>, IEquatable<Char>, IFormattable { }
public struct DateTime : IComparable, IComparable<DateTime>, IEquatable<DateTime>, IFormattable { }
public struct DateTimeOffset : IComparable, IComparable<DateTimeOffset>, IEquatable<DateTimeOffset>, IFormattable { }
public struct TimeSpan : IComparable, IComparable<TimeSpan>, IEquatable<TimeSpan>, IFormattable { }
public struct Guid : IComparable, IComparable<Guid>, IEquatable<Guid>, IFormattable { }

public sealed class String : IEnumerable<char>, IComparable, IComparable<string>, IEquatable<string>, ICloneable {
    public static string Empty;
    public int Length { get; }
    public char this[int index] { get; }
    public static string Format(params object[] parts);
    public static string Concat(params object[] parts);
    public static string Join(params object[] parts);
    public static bool IsNullOrEmpty(string value);
    public bool Contains(string value);
    public bool StartsWith(string value);
    public bool EndsWith(string value);
    public int IndexOf(params object[] sought);
    public string[] Split(params object[] separators);
    public string Replace(params object[] parts);
    public string Substring(int startIndex, int length = 0);
    public string Trim(params char[] trimChars);
    public string ToLower();
    public string ToUpper();
    public static implicit operator ReadOnlySpan<char>(string value);
}
public abstract class Array : IList, ICloneable {
    public int Length { get; }
    public static T[] Empty<T>();
    public static T Find<T>(T[] array, Predicate<T> match);
    public static T[] FindAll<T>(T[] array, Predicate<T> match);
    public static bool Exists<T>(T[] array, Predicate<T> match);
    public static void ForEach<T>(T[] array, Action<T> action);
    public static void Sort<T>(T[] array, Comparison<T> comparison);
    public static R[] ConvertAll<T, R>(T[] array, Converter<T, R> converter);
}
public struct Nullable<T> where T : struct {
    public bool HasValue { get; }
    public T Value { get; }
    public T GetValueOrDefault(T defaultValue = default);
}
public struct Span<T> {
    public int Length { get; }
    public T this[int index] { get; }
    public Span<T> Slice(int start, int length = 0);
    public T[] ToArray();
    public IEnumerator<T> GetEnumerator();
    public static implicit operator Span<T>(T[] array);
    public static implicit operator ReadOnlySpan<T>(Span<T> span);
}
public struct ReadOnlySpan<T> {
    public int Length { get; }
    public T this[int index] { get; }
    public ReadOnlySpan<T> Slice(int start, int length = 0);
    public T[] ToArray();
    public IEnumerator<T> GetEnumerator();
    public static implicit operator ReadOnlySpan<T>(T[] array);
}
public class Lazy<T> { public Lazy(Func<T> valueFactory, object mode = null); public T Value { get; } }
public class WeakReference<T> { public bool TryGetTarget(out T target); }
public class Tuple<A, B> { public A Item1 { get; } public B Item2 { get; } public void Deconstruct(out A item1, out B item2); }
public class Tuple<A, B, C> { public A Item1 { get; } public B Item2 { get; } public C Item3 { get; } }
public static class Tuple {
    public static Tuple<A, B> Create<A, B>(A item1, B item2);
    public static Tuple<A, B, C> Create<A, B, C>(A item1, B item2, C item3);
}
public static class Activator { public static T CreateInstance<T>(); }

public interface IDisposable { void Dispose(); }
public interface IAsyncDisposable { ValueTask DisposeAsync(); }
public interface ICloneable { object Clone(); }
public interface IComparable { int CompareTo(object obj); }
public interface IComparable<in T> { int CompareTo(T other); }
public interface IEquatable<T> { bool Equals(T other); }
public interface IFormatProvider { object GetFormat(Type formatType); }
public interface IFormattable { string ToString(string format, IFormatProvider formatProvider); }
public interface IServiceProvider { object GetService(Type serviceType); }
public interface IProgress<in T> { void Report(T value); }
public interface IObservable<out T> { IDisposable Subscribe(IObserver<T> observer); }
public interface IObserver<in T> { void OnNext(T value); void OnError(Exception error); void OnCompleted(); }

public delegate bool Predicate<in T>(T obj);
public delegate int Comparison<in T>(T x, T y);
public delegate R Converter<in T, out R>(T input);
public delegate void EventHandler(object sender, EventArgs e);
public delegate void EventHandler<T>(object sender, T e);
public delegate void Action();
public delegate R Func<out R>();
public delegate void Action<in T1>(T1 arg1);
public delegate R Func<in T1, out R>(T1 arg1);
public delegate void Action<in T1, in T2>(T1 arg1, T2 arg2);
public delegate R Func<in T1, in T2, out R>(T1 arg1, T2 arg2);
public delegate void Action<in T1, in T2, in T3>(T1 arg1, T2 arg2, T3 arg3);
public delegate R Func<in T1, in T2, in T3, out R>(T1 arg1, T2 arg2, T3 arg3);
public delegate void Action<in T1, in T2, in T3, in T4>(T1 arg1, T2 arg2, T3 arg3, T4 arg4);
public delegate R Func<in T1, in T2, in T3, in T4, out R>(T1 arg1, T2 arg2, T3 arg3, T4 arg4);
public delegate void Action<in T1, in T2, in T3, in T4, in T5>(T1 arg1, T2 arg2, T3 arg3, T4 arg4, T5 arg5);
public delegate R Func<in T1, in T2, in T3, in T4, in T5, out R>(T1 arg1, T2 arg2, T3 arg3, T4 arg4, T5 arg5);
public delegate void Action<in T1, in T2, in T3, in T4, in T5, in T6>(T1 arg1, T2 arg2, T3 arg3, T4 arg4, T5 arg5, T6 arg6);
public delegate R Func<in T1, in T2, in T3, in T4, in T5, in T6, out R>(T1 arg1, T2 arg2, T3 arg3, T4 arg4, T5 arg5, T6 arg6);
