package java.lang;

import java.io.*;
import java.util.*;
import java.util.function.*;
import java.util.stream.*;

@Complete public class Object {
    public boolean equals(Object other);
    public int hashCode();
    public String toString();
    public final Class<?> getClass();
    public final void notify();
    public final void notifyAll();
    public final void wait();
    public final void wait(long millis);
    public final void wait(long millis, int nanos);
    protected Object clone();
    protected void finalize();
}

@Complete public interface AutoCloseable { void close(); }
@Complete public interface Cloneable {}
@Complete public interface Comparable<T> { int compareTo(T other); }
@Complete public interface Runnable { void run(); }
@Complete public abstract class Record {}

@Complete public interface Iterable<T> {
    Iterator<T> iterator();
    default void forEach(Consumer<? super T> action) {}
    default Spliterator<T> spliterator() {}
}

@Complete public abstract class Enum<E extends Enum<E>> implements Comparable<E>, Serializable {
    public boolean equals(Object other);
    public int hashCode();
    public String toString();
    public final String name();
    public final int ordinal();
    public final int compareTo(E other);
    public final Class<E> getDeclaringClass();
    public final Optional<?> describeConstable();
    public static <T extends Enum<T>> T valueOf(Class<T> type, String name);
}

public final class Class<T> implements Serializable {
    public T cast(Object value);
    public T[] getEnumConstants();
    public String getName();
    public String getSimpleName();
    public boolean isInstance(Object value);
}

public interface CharSequence {
    String toString();
    int length();
    char charAt(int index);
    CharSequence subSequence(int start, int end);
}

public final class String implements CharSequence, Comparable<String>, Serializable {
    public boolean equals(Object other);
    public int hashCode();
    public String toString();
    public int compareTo(String other);
    public boolean isEmpty();
    public String trim();
    public String toLowerCase();
    public String toUpperCase();
    public String substring(int start);
    public String substring(int start, int end);
    public String[] split(String pattern);
    public static String format(String format, Object... values);
    public static String valueOf(Object value);
}

public class ThreadLocal<T> {
    public static <S> ThreadLocal<S> withInitial(Supplier<? extends S> supplier);
    public T get();
    public void set(T value);
    protected T initialValue();
}

@Complete public class Throwable implements Serializable {
    public String toString();
    public String getMessage();
    public String getLocalizedMessage();
    public Throwable getCause();
    public Throwable initCause(Throwable cause);
    public Throwable fillInStackTrace();
    public StackTraceElement[] getStackTrace();
    public void setStackTrace(StackTraceElement[] trace);
    public void printStackTrace();
    public void printStackTrace(java.io.PrintStream stream);
    public void printStackTrace(java.io.PrintWriter writer);
    public final void addSuppressed(Throwable other);
    public final Throwable[] getSuppressed();
}

@Complete public class Error extends Throwable {}
@Complete public class Exception extends Throwable {}
@Complete public class RuntimeException extends Exception {}
@Complete public class AssertionError extends Error {}
@Complete public class OutOfMemoryError extends Error {}
@Complete public class StackOverflowError extends Error {}
@Complete public class ClassNotFoundException extends Exception {}
@Complete public class CloneNotSupportedException extends Exception {}
@Complete public class InterruptedException extends Exception {}
@Complete public class ArithmeticException extends RuntimeException {}
@Complete public class ClassCastException extends RuntimeException {}
@Complete public class IllegalArgumentException extends RuntimeException {}
@Complete public class IllegalStateException extends RuntimeException {}
@Complete public class IndexOutOfBoundsException extends RuntimeException {}
@Complete public class NullPointerException extends RuntimeException {}
@Complete public class SecurityException extends RuntimeException {}
@Complete public class UnsupportedOperationException extends RuntimeException {}
@Complete public class NumberFormatException extends IllegalArgumentException {}

public abstract class Number implements Serializable {}
public final class Byte extends Number implements Comparable<Byte> { public boolean equals(Object other); }
public final class Short extends Number implements Comparable<Short> { public boolean equals(Object other); }
public final class Integer extends Number implements Comparable<Integer> { public boolean equals(Object other); }
public final class Long extends Number implements Comparable<Long> { public boolean equals(Object other); }
public final class Float extends Number implements Comparable<Float> { public boolean equals(Object other); }
public final class Double extends Number implements Comparable<Double> { public boolean equals(Object other); }
public final class Boolean implements Comparable<Boolean>, Serializable { public boolean equals(Object other); }
public final class Character implements Comparable<Character>, Serializable { public boolean equals(Object other); }
public final class StringBuffer implements Appendable, CharSequence, Serializable {}
public final class StringBuilder implements Appendable, CharSequence, Serializable {}
public class Thread implements Runnable {}
public interface Appendable {}
public class ClassLoader {}
public class Math {}
public class Process {}
public class ProcessBuilder {}
public class Runtime {}
public class StackTraceElement {}
public class System {}
public class Void {}

public @interface Deprecated {}
public @interface FunctionalInterface {}
public @interface Override {}
public @interface SafeVarargs {}
public @interface SuppressWarnings {}
