namespace System.Collections;

public interface IEnumerable { IEnumerator GetEnumerator(); }
public interface IEnumerator { object Current { get; } bool MoveNext(); void Reset(); }
public interface IComparer { int Compare(object x, object y); }
public interface IEqualityComparer { bool Equals(object x, object y); int GetHashCode(object obj); }
public interface ICollection : IEnumerable {
    int Count { get; }
    bool IsSynchronized { get; }
    object SyncRoot { get; }
    void CopyTo(Array array, int index);
}
public interface IList : ICollection {
    object this[int index] { get; }
    bool IsFixedSize { get; }
    bool IsReadOnly { get; }
    int Add(object value);
    void Clear();
    bool Contains(object value);
    int IndexOf(object value);
    void Insert(int index, object value);
    void Remove(object value);
    void RemoveAt(int index);
}
public interface IDictionary : ICollection {
    object this[object key] { get; }
    bool IsFixedSize { get; }
    bool IsReadOnly { get; }
    ICollection Keys { get; }
    ICollection Values { get; }
    void Add(object key, object value);
    void Clear();
    bool Contains(object key);
    IDictionaryEnumerator GetEnumerator();
    void Remove(object key);
}
public interface IDictionaryEnumerator : IEnumerator { DictionaryEntry Entry { get; } object Key { get; } object Value { get; } }
public struct DictionaryEntry { public object Key { get; } public object Value { get; } }
public class ArrayList : IList { }
public class Hashtable : IDictionary { }
