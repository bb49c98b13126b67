// The part of the standard library that carries a project's types, for machines without TypeScript.

interface Object {
  constructor: Function;
  toString(): string;
  valueOf(): Object;
  hasOwnProperty(key: PropertyKey): boolean;
}
interface ObjectConstructor {
  keys(of: object): string[];
  values<T>(of: { [key: string]: T }): T[];
  entries<T>(of: { [key: string]: T }): [string, T][];
  fromEntries<T>(entries: Iterable<[PropertyKey, T]>): { [key: string]: T };
  assign<T, A>(target: T, first: A): T & A;
  assign<T, A, B>(target: T, first: A, second: B): T & A & B;
  freeze<T>(value: T): T;
  seal<T>(value: T): T;
  create(prototype: object | null): any;
}
declare var Object: ObjectConstructor;

interface Function {}
interface CallableFunction extends Function {
  call<A extends any[], R>(this: (...given: A) => R, self: unknown, ...given: A): R;
  apply<A extends any[], R>(this: (...given: A) => R, self: unknown, given?: A): R;
  bind<T>(this: T, self: unknown): T;
}

interface String {
  length: number;
  split(separator: unknown): string[];
  slice(start?: number, end?: number): string;
  replace(pattern: unknown, replacement: string | ((found: string) => string)): string;
  trim(): string;
  toLowerCase(): string;
  toUpperCase(): string;
}
interface Number {}
interface Boolean {}
interface RegExp {}
interface Date {}
interface Error {
  name: string;
  message: string;
  stack?: string;
}
interface ErrorConstructor {
  new (message?: string): Error;
}
interface Library {}
declare var Date: { new (...given: any[]): Date } & Library;
declare var Error: ErrorConstructor;
declare var TypeError: ErrorConstructor;
declare var RangeError: ErrorConstructor;
declare var console: Library;
declare var process: Library;
declare var document: Library;
declare var JSON: Library;
declare var Math: Library;
declare var Number: Library;
declare var Reflect: Library;
declare var String: Library;
declare var Symbol: Library;
declare function setTimeout(run: () => void, delay?: number): Library;

type IteratorResult<T> = { done?: boolean; value: T };
interface Iterator<T> {
  next(): IteratorResult<T>;
}
interface Iterable<T> {
  [Symbol.iterator](): Iterator<T>;
}
interface IterableIterator<T> extends Iterator<T>, Iterable<T> {}
interface Generator<T> extends IterableIterator<T> {}
interface AsyncIterator<T> {
  next(): Promise<IteratorResult<T>>;
}
interface AsyncIterable<T> {
  [Symbol.asyncIterator](): AsyncIterator<T>;
}
interface AsyncIterableIterator<T> extends AsyncIterator<T>, AsyncIterable<T> {}
interface AsyncGenerator<T> extends AsyncIterableIterator<T> {}

interface ArrayLike<T> {
  length: number;
  [index: number]: T;
}
interface ReadonlyArray<T> {}
interface Array<T> extends Iterable<T> {
  length: number;
  at(index: number): T;
  pop(): T;
  shift(): T;
  push(...items: T[]): number;
  unshift(...items: T[]): number;
  includes(item: T): boolean;
  indexOf(item: T): number;
  join(separator?: string): string;
  concat(...items: (T | T[])[]): T[];
  slice(start?: number, end?: number): T[];
  splice(start: number, count?: number, ...items: T[]): T[];
  reverse(): T[];
  toReversed(): T[];
  sort(order?: (left: T, right: T) => number): T[];
  toSorted(order?: (left: T, right: T) => number): T[];
  flat(): (T extends (infer Inner)[] ? Inner : T)[];
  forEach(visit: (item: T, index: number, all: T[]) => void): void;
  map<U>(change: (item: T, index: number, all: T[]) => U): U[];
  flatMap<U>(change: (item: T, index: number, all: T[]) => U | U[]): U[];
  filter<S extends T>(test: (item: T, index: number, all: T[]) => item is S): S[];
  filter(test: (item: T, index: number, all: T[]) => unknown): T[];
  find<S extends T>(test: (item: T, index: number, all: T[]) => item is S): S;
  find(test: (item: T, index: number, all: T[]) => unknown): T;
  findLast(test: (item: T, index: number, all: T[]) => unknown): T;
  findIndex(test: (item: T, index: number, all: T[]) => unknown): number;
  some(test: (item: T, index: number, all: T[]) => unknown): boolean;
  every(test: (item: T, index: number, all: T[]) => unknown): boolean;
  reduce(fold: (sum: T, item: T, index: number) => T): T;
  reduce<U>(fold: (sum: U, item: T, index: number) => U, start: U): U;
  entries(): IterableIterator<[number, T]>;
  values(): IterableIterator<T>;
}
interface ArrayConstructor {
  new <T>(length?: number): T[];
  isArray(value: unknown): value is any[];
  of<T>(...items: T[]): T[];
  from<T>(items: Iterable<T>): T[];
  from<T, U>(items: Iterable<T>, change: (item: T, index: number) => U): U[];
}
declare var Array: ArrayConstructor;

interface ReadonlyMap<K, V> extends Iterable<[K, V]> {
  get(key: K): V;
  has(key: K): boolean;
  keys(): IterableIterator<K>;
  values(): IterableIterator<V>;
  entries(): IterableIterator<[K, V]>;
  forEach(visit: (value: V, key: K) => void): void;
}
interface Map<K, V> extends ReadonlyMap<K, V> {
  set(key: K, value: V): this;
  delete(key: K): boolean;
}
declare var Map: { new <K = any, V = any>(entries?: Iterable<[K, V]>): Map<K, V> };
interface WeakMap<K, V> {
  get(key: K): V;
  set(key: K, value: V): this;
}
declare var WeakMap: { new <K = any, V = any>(): WeakMap<K, V> };
interface ReadonlySet<T> extends Iterable<T> {
  has(item: T): boolean;
  keys(): IterableIterator<T>;
  values(): IterableIterator<T>;
  forEach(visit: (item: T) => void): void;
}
interface Set<T> extends ReadonlySet<T> {
  add(item: T): this;
  delete(item: T): boolean;
}
declare var Set: { new <T = any>(items?: Iterable<T>): Set<T> };
interface WeakRef<T> {
  deref(): T;
}
declare var WeakRef: { new <T>(target: T): WeakRef<T> };

interface PromiseLike<T> {
  then<U = T>(next?: (value: T) => U | PromiseLike<U>, failed?: (reason: any) => unknown): Promise<U>;
}
interface Promise<T> extends PromiseLike<T> {
  catch<U = never>(failed: (reason: any) => U | PromiseLike<U>): Promise<T | U>;
  finally(run: () => void): Promise<T>;
}
interface PromiseConstructor {
  new <T>(start: (resolve: (value: T | PromiseLike<T>) => void, reject: (reason?: any) => void) => void): Promise<T>;
  resolve<T>(value?: T): Promise<Awaited<T>>;
  reject(reason?: unknown): Promise<never>;
  all<T extends unknown[]>(values: T): Promise<{ [K in keyof T]: Awaited<T[K]> }>;
  race<T>(values: Iterable<T>): Promise<Awaited<T>>;
}
declare var Promise: PromiseConstructor;

type PropertyKey = string | number | symbol;
type Partial<T> = { [K in keyof T]?: T[K] };
type Required<T> = { [K in keyof T]-?: T[K] };
type Pick<T, Keys extends keyof T> = { [K in Keys]: T[K] };
type Omit<T, Keys> = Pick<T, Exclude<keyof T, Keys>>;
type Record<Keys, V> = { [K in Keys]: V };
type Exclude<T, U> = T extends U ? never : T;
type Extract<T, U> = T extends U ? T : never;
type Parameters<F> = F extends (...given: infer A) => any ? A : never;
type ReturnType<F> = F extends (...given: any[]) => infer R ? R : never;
type InstanceType<C> = C extends new (...given: any[]) => infer R ? R : never;

// The graph works these out itself.
type Awaited<T> = T;
type NoInfer<T> = T;
type NonNullable<T> = T;
type Readonly<T> = T;
