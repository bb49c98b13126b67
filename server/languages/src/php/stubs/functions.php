<?php

// The functions that hand on the elements of an array, or pass them to a callback.

/**
 * @template TKey
 * @template TValue
 * @template TResult
 * @param callable(TValue): TResult $callback
 * @param array<TKey, TValue> $array
 * @return array<TKey, TResult>
 */
function array_map($callback, $array, ...$arrays) {}

/**
 * @template TValue
 * @param TValue[] $array
 * @param callable(mixed, TValue): mixed $callback
 */
function array_reduce($array, $callback, $initial = null) {}

/**
 * @template TKey
 * @template TValue
 * @param array<TKey, TValue> $array
 * @return TKey[]
 */
function array_keys($array) {}

/**
 * @template TValue
 * @param TValue[] $array
 * @return TValue[][]
 */
function array_chunk($array, $length) {}

/**
 * @template TValue
 * @param TValue[] $values
 * @return TValue[]
 */
function array_combine($keys, $values) {}

/**
 * @template TValue
 * @param iterable<TValue> $iterator
 * @return TValue[]
 */
function iterator_to_array($iterator) {}

/**
 * @template TObject
 * @param TObject $object
 * @return class-string<TObject>
 */
function get_class($object) {}

/**
 * @template TResult
 * @param callable(): TResult $callback
 * @return TResult
 */
function call_user_func($callback, ...$args) {}

/**
 * @template TResult
 * @param callable(): TResult $callback
 * @return TResult
 */
function call_user_func_array($callback, $args) {}

function array_merge(...$arrays) {}
function array_merge_recursive(...$arrays) {}
function array_replace($array, ...$replacements) {}
function array_replace_recursive($array, ...$replacements) {}

/**
 * @template TValue
 * @param TValue[] $array
 * @return TValue[]
 */
function array_values($array) {}

/**
 * @template TValue
 * @param TValue[] $array
 * @return TValue[]
 */
function array_reverse($array) {}

/**
 * @template TValue
 * @param TValue[] $array
 * @return TValue[]
 */
function array_slice($array) {}

/**
 * @template TValue
 * @param TValue[] $array
 * @return TValue[]
 */
function array_unique($array) {}

/**
 * @template TValue
 * @param TValue[] $array
 * @return TValue[]
 */
function array_diff($array) {}

/**
 * @template TValue
 * @param TValue[] $array
 * @return TValue[]
 */
function array_diff_key($array) {}

/**
 * @template TValue
 * @param TValue[] $array
 * @return TValue[]
 */
function array_intersect($array) {}

/**
 * @template TValue
 * @param TValue[] $array
 * @return TValue[]
 */
function array_intersect_key($array) {}

/**
 * @template TValue
 * @param TValue[] $array
 * @return TValue[]
 */
function array_splice(&$array) {}

/**
 * @template TValue
 * @param TValue[] $array
 * @return TValue
 */
function array_pop(&$array) {}

/**
 * @template TValue
 * @param TValue[] $array
 * @return TValue
 */
function array_shift(&$array) {}

/**
 * @template TValue
 * @param TValue[] $array
 * @return TValue
 */
function reset(&$array) {}

/**
 * @template TValue
 * @param TValue[] $array
 * @return TValue
 */
function end(&$array) {}

/**
 * @template TValue
 * @param TValue[] $array
 * @return TValue
 */
function next(&$array) {}

/**
 * @template TValue
 * @param TValue[] $array
 * @return TValue
 */
function prev(&$array) {}

/**
 * @template TValue
 * @param TValue[] $array
 * @return TValue
 */
function current($array) {}

/**
 * @template TValue
 * @param TValue[] $array
 * @return TValue
 */
function array_first($array) {}

/**
 * @template TValue
 * @param TValue[] $array
 * @return TValue
 */
function array_last($array) {}

/**
 * @template TValue
 * @param TValue[] $array
 * @param callable(TValue): bool $callback
 * @return TValue[]
 */
function array_filter($array, $callback = null) {}

/**
 * @template TValue
 * @param TValue[] $array
 * @param callable(TValue): bool $callback
 * @return TValue
 */
function array_find($array, $callback) {}

/**
 * @template TValue
 * @param TValue[] $array
 * @param callable(TValue): bool $callback
 * @return bool
 */
function array_any($array, $callback) {}

/**
 * @template TValue
 * @param TValue[] $array
 * @param callable(TValue): bool $callback
 * @return bool
 */
function array_all($array, $callback) {}

/**
 * @template TValue
 * @param TValue[] $array
 * @param callable(TValue): void $callback
 */
function array_walk(&$array, $callback) {}

/**
 * @template TValue
 * @param TValue[] $array
 * @param callable(TValue, TValue): int $callback
 */
function usort(&$array, $callback) {}

/**
 * @template TValue
 * @param TValue[] $array
 * @param callable(TValue, TValue): int $callback
 */
function uasort(&$array, $callback) {}
