using System.Collections.Generic;

namespace System.Threading.Tasks;

public class Task {
    public static Task CompletedTask { get; }
    public static Task<T> FromResult<T>(T result);
    public static Task Run(Action action);
    public static Task Run(Func<Task> function);
    public static Task<T> Run<T>(Func<T> function);
    public static Task<T> Run<T>(Func<Task<T>> function);
    public static Task<T[]> WhenAll<T>(params Task<T>[] tasks);
    public static Task<T[]> WhenAll<T>(IEnumerable<Task<T>> tasks);
    public Task ConfigureAwait(bool continueOnCapturedContext);
    public TaskAwaiter<Void> GetAwaiter();
}
public class Task<T> : Task {
    public T Result { get; }
    public Task<T> ConfigureAwait(bool continueOnCapturedContext);
    public Task<R> ContinueWith<R>(Func<Task<T>, R> continuationFunction);
    public TaskAwaiter<T> GetAwaiter();
}
public struct ValueTask { public TaskAwaiter<Void> GetAwaiter(); }
public struct ValueTask<T> {
    public T Result { get; }
    public Task<T> AsTask();
    public ValueTask<T> ConfigureAwait(bool continueOnCapturedContext);
    public TaskAwaiter<T> GetAwaiter();
}
public struct TaskAwaiter<T> { public bool IsCompleted { get; } public T GetResult(); }
public class TaskCompletionSource<T> { public Task<T> Task { get; } public void SetResult(T result); }
public static class TaskAsyncEnumerableExtensions {
    public static IAsyncEnumerable<T> ConfigureAwait<T>(this IAsyncEnumerable<T> source, bool continueOnCapturedContext);
    public static IAsyncEnumerable<T> WithCancellation<T>(this IAsyncEnumerable<T> source, CancellationToken cancellationToken);
}
