package java.io;

@Complete public interface Closeable extends AutoCloseable { void close(); }
@Complete public interface Flushable { void flush(); }
@Complete public interface Serializable {}
@Complete public class IOException extends Exception {}
