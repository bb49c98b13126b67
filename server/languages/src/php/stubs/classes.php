<?php

// Parameters are left out, since no argument says anything of these classes' types.

/**
 * @template TKey
 * @template TValue
 */
interface Traversable {}

/**
 * @template TKey
 * @template TValue
 * @extends Traversable<TKey, TValue>
 */
interface Iterator extends Traversable
{
    /** @return TValue */
    public function current();
    /** @return TKey */
    public function key();
    public function next(): void;
    public function rewind(): void;
    public function valid(): bool;
}

/**
 * @template TKey
 * @template TValue
 * @extends Traversable<TKey, TValue>
 */
interface IteratorAggregate extends Traversable
{
    /** @return Traversable<TKey, TValue> */
    public function getIterator();
}

/**
 * @template TKey
 * @template TValue
 */
interface ArrayAccess
{
    public function offsetExists($offset): bool;
    /** @return TValue */
    public function offsetGet($offset);
    /** @param TValue $value */
    public function offsetSet($offset, $value): void;
    public function offsetUnset($offset): void;
}

/**
 * @template TKey
 * @template TValue
 * @extends Iterator<TKey, TValue>
 */
interface OuterIterator extends Iterator
{
    /** @return Iterator<TKey, TValue> */
    public function getInnerIterator();
}

/**
 * @template TKey
 * @template TValue
 * @extends Iterator<TKey, TValue>
 */
interface RecursiveIterator extends Iterator
{
    public function hasChildren(): bool;
    /** @return RecursiveIterator<TKey, TValue> */
    public function getChildren();
}

/**
 * @template TKey
 * @template TValue
 * @extends Iterator<TKey, TValue>
 */
interface SeekableIterator extends Iterator
{
    public function seek(): void;
}

interface Countable
{
    public function count(): int;
}

interface Stringable
{
    public function __toString(): string;
}

interface JsonSerializable
{
    public function jsonSerialize(): mixed;
}

interface Serializable
{
    public function serialize(): ?string;
    public function unserialize();
}

interface SplObserver
{
    public function update(): void;
}

interface SplSubject
{
    public function attach(): void;
    public function detach(): void;
    public function notify(): void;
}

interface SessionHandlerInterface
{
    public function open(): bool;
    public function close(): bool;
    public function read(): string;
    public function write(): bool;
    public function destroy(): bool;
    public function gc(): int;
}

/** @property-read string $name */
interface UnitEnum
{
    /** @return static[] */
    public static function cases();
}

/** @property-read int|string $value */
interface BackedEnum extends UnitEnum
{
    public static function from($value): static;
    public static function tryFrom($value): ?static;
}

interface Throwable extends Stringable
{
    public function getMessage(): string;
    public function getCode(): int;
    public function getFile(): string;
    public function getLine(): int;
    public function getTrace(): array;
    public function getPrevious(): ?Throwable;
    public function getTraceAsString(): string;
}

/** @complete */
class Exception implements Throwable
{
    protected string $message;
    protected int $code;
    protected string $file;
    protected int $line;

    public function __construct() {}
    public function __wakeup(): void {}
    public function __toString(): string {}
    public function getMessage(): string {}
    public function getCode(): int {}
    public function getFile(): string {}
    public function getLine(): int {}
    public function getTrace(): array {}
    public function getPrevious(): ?Throwable {}
    public function getTraceAsString(): string {}
}

/** @complete */
class Error implements Throwable
{
    protected string $message;
    protected int $code;
    protected string $file;
    protected int $line;

    public function __construct() {}
    public function __wakeup(): void {}
    public function __toString(): string {}
    public function getMessage(): string {}
    public function getCode(): int {}
    public function getFile(): string {}
    public function getLine(): int {}
    public function getTrace(): array {}
    public function getPrevious(): ?Throwable {}
    public function getTraceAsString(): string {}
}

/** @complete */
class ErrorException extends Exception
{
    protected int $severity;

    public function getSeverity(): int {}
}

/** @complete */ class LogicException extends Exception {}
/** @complete */ class BadFunctionCallException extends LogicException {}
/** @complete */ class BadMethodCallException extends BadFunctionCallException {}
/** @complete */ class DomainException extends LogicException {}
/** @complete */ class InvalidArgumentException extends LogicException {}
/** @complete */ class LengthException extends LogicException {}
/** @complete */ class OutOfRangeException extends LogicException {}
/** @complete */ class RuntimeException extends Exception {}
/** @complete */ class OutOfBoundsException extends RuntimeException {}
/** @complete */ class OverflowException extends RuntimeException {}
/** @complete */ class RangeException extends RuntimeException {}
/** @complete */ class UnderflowException extends RuntimeException {}
/** @complete */ class UnexpectedValueException extends RuntimeException {}
/** @complete */ class JsonException extends Exception {}
/** @complete */ class ReflectionException extends Exception {}
/** @complete */ class TypeError extends Error {}
/** @complete */ class ValueError extends Error {}
/** @complete */ class ArgumentCountError extends TypeError {}
/** @complete */ class ArithmeticError extends Error {}
/** @complete */ class AssertionError extends Error {}

class stdClass {}

final class Closure
{
    public static function fromCallable(): Closure {}
    public static function bind(): Closure {}
    public function bindTo(): Closure {}
    public function call(): mixed {}
}

/**
 * @template TKey
 * @template TValue
 * @implements Iterator<TKey, TValue>
 */
final class Generator implements Iterator
{
    /** @return TValue */
    public function send() {}
    public function getReturn(): mixed {}
}

/** @template TObject */
final class WeakReference
{
    /**
     * @template TGiven
     * @param TGiven $object
     * @return WeakReference<TGiven>
     */
    public static function create($object) {}
    /** @return TObject */
    public function get() {}
}

/**
 * @template TKey
 * @template TValue
 * @implements ArrayAccess<TKey, TValue>
 * @implements IteratorAggregate<TKey, TValue>
 */
final class WeakMap implements ArrayAccess, IteratorAggregate, Countable {}

/**
 * @template TKey
 * @template TValue
 * @implements SeekableIterator<TKey, TValue>
 * @implements ArrayAccess<TKey, TValue>
 */
class ArrayIterator implements SeekableIterator, ArrayAccess, Serializable, Countable
{
    /** @param array<TKey, TValue> $array */
    public function __construct($array = []) {}
    public function append(): void {}
    /** @return array<TKey, TValue> */
    public function getArrayCopy() {}
}

/**
 * @template TKey
 * @template TValue
 * @implements IteratorAggregate<TKey, TValue>
 * @implements ArrayAccess<TKey, TValue>
 */
class ArrayObject implements IteratorAggregate, ArrayAccess, Serializable, Countable
{
    /** @param array<TKey, TValue> $array */
    public function __construct($array = []) {}
    public function append(): void {}
    /** @return array<TKey, TValue> */
    public function getArrayCopy() {}
}

/**
 * @template TKey
 * @template TValue
 * @implements OuterIterator<TKey, TValue>
 */
class IteratorIterator implements OuterIterator
{
    /** @param Traversable<TKey, TValue> $iterator */
    public function __construct($iterator) {}
}

/**
 * @template TKey
 * @template TValue
 * @extends IteratorIterator<TKey, TValue>
 */
abstract class FilterIterator extends IteratorIterator
{
    abstract public function accept(): bool;
}

/**
 * @template TValue
 * @implements Iterator<int, TValue>
 * @implements ArrayAccess<int, TValue>
 */
class SplDoublyLinkedList implements Iterator, Countable, ArrayAccess, Serializable
{
    public function push(): void {}
    public function isEmpty(): bool {}
    /** @return TValue */
    public function pop() {}
    /** @return TValue */
    public function shift() {}
    /** @return TValue */
    public function top() {}
    /** @return TValue */
    public function bottom() {}
    /** @return TValue[] */
    public function toArray() {}
}

/**
 * @template TValue
 * @extends SplDoublyLinkedList<TValue>
 */
class SplQueue extends SplDoublyLinkedList
{
    public function enqueue(): void {}
    /** @return TValue */
    public function dequeue() {}
}

/**
 * @template TValue
 * @extends SplDoublyLinkedList<TValue>
 */
class SplStack extends SplDoublyLinkedList {}

/**
 * @template TValue
 * @implements IteratorAggregate<int, TValue>
 * @implements ArrayAccess<int, TValue>
 */
class SplFixedArray implements IteratorAggregate, ArrayAccess, Countable, JsonSerializable {}

/**
 * @template TValue
 * @implements Iterator<int, TValue>
 */
abstract class SplHeap implements Countable, Iterator
{
    abstract protected function compare(): int;
    /** @return TValue */
    public function extract() {}
    /** @return TValue */
    public function top() {}
}

/**
 * @template TObject
 * @template TValue
 * @implements Iterator<int, TObject>
 * @implements ArrayAccess<TObject, TValue>
 */
class SplObjectStorage implements Countable, Iterator, Serializable, ArrayAccess
{
    public function attach(): void {}
    public function detach(): void {}
    public function contains(): bool {}
    /** @return TValue */
    public function getInfo() {}
}

/** @template TObject */
class ReflectionClass
{
    /** @param class-string<TObject>|TObject $objectOrClass */
    public function __construct($objectOrClass) {}
    /** @return TObject */
    public function newInstance() {}
    /** @return TObject */
    public function newInstanceArgs() {}
    /** @return TObject */
    public function newInstanceWithoutConstructor() {}
    public function getParentClass(): ReflectionClass {}
    public function getConstructor(): ?ReflectionMethod {}
    public function getMethod(): ReflectionMethod {}
    /** @return ReflectionMethod[] */
    public function getMethods() {}
    public function getProperty(): ReflectionProperty {}
    /** @return ReflectionProperty[] */
    public function getProperties() {}
    /**
     * @template TAttribute
     * @param class-string<TAttribute> $name
     * @return ReflectionAttribute<TAttribute>[]
     */
    public function getAttributes($name = null) {}
}

class ReflectionObject extends ReflectionClass {}

/** @template TObject */
class ReflectionAttribute
{
    /** @return TObject */
    public function newInstance() {}
}

abstract class ReflectionFunctionAbstract
{
    /** @return ReflectionParameter[] */
    public function getParameters() {}
    public function getReturnType(): ?ReflectionType {}
}

class ReflectionFunction extends ReflectionFunctionAbstract {}

class ReflectionMethod extends ReflectionFunctionAbstract
{
    public function getDeclaringClass(): ReflectionClass {}
}

class ReflectionProperty
{
    public function getType(): ?ReflectionType {}
}

class ReflectionParameter
{
    public function getType(): ?ReflectionType {}
}

abstract class ReflectionType {}
