// The parts of the standard library that carry a project's types, choose among its overloads, or that
// it derives from. A `value_type` is what a list in braces holds.
namespace std {
using ::size_t; using ::ptrdiff_t; using ::uintptr_t; using ::intptr_t;
using ::int8_t; using ::int16_t; using ::int32_t; using ::int64_t;
using ::uint8_t; using ::uint16_t; using ::uint32_t; using ::uint64_t;
typedef decltype(nullptr) nullptr_t;

template <class T> T&& move(T&& value);
template <class T> T&& forward(T&& value);
template <class T> T&& declval();
template <class T> T* addressof(T& value);
template <class T> const T& as_const(T& value);
template <class T, class U> T exchange(T& value, U&& next);
template <class T> const T& min(const T& a, const T& b);
template <class T> const T& max(const T& a, const T& b);
template <class I> I next(I at, long count = 1);
template <class I> I prev(I at, long count = 1);
template <class I, class T> I find(I first, I last, const T& value);
template <class I, class F> I find_if(I first, I last, F test);
template <class I, class F> I find_if_not(I first, I last, F test);
template <class I, class... A> I lower_bound(I first, I last, A... rest);
template <class I, class... A> I upper_bound(I first, I last, A... rest);
template <class I, class... A> I min_element(I first, I last, A... rest);
template <class I, class... A> I max_element(I first, I last, A... rest);
template <class C> typename C::iterator begin(C& container);
template <class C> typename C::iterator end(C& container);

template <bool B, class T = void> struct enable_if { typedef T type; };
template <bool B, class T = void> using enable_if_t = T;
template <class T> struct decay { typedef T type; };
template <class T> struct remove_reference { typedef T type; };
template <class T> struct remove_const { typedef T type; };
template <class T> struct remove_cv { typedef T type; };
template <class T> using decay_t = T;
template <class T> using remove_reference_t = T;
template <class T, T V> struct integral_constant { static const T value; };
typedef integral_constant<bool, true> true_type;
typedef integral_constant<bool, false> false_type;
template <class T> struct numeric_limits { static T min(); static T max(); static T lowest(); static T epsilon(); };

template <class A, class B> struct pair { template <class C, class D> pair(const pair<C, D>& other); A first; B second; };
template <class A, class B> pair<A, B> make_pair(A first, B second);
template <class... T> struct tuple {};
template <class F> struct function { template <class G, class = enable_if_t<true>> function(G callable); };
template <class T> struct reference_wrapper { reference_wrapper(T& value); T& get() const; operator T&() const; };
template <class T> reference_wrapper<T> ref(T& value);
template <class T> reference_wrapper<const T> cref(const T& value);

template <class T> struct __pointer {
  typedef T element_type;
  T* get() const; T* release(); T* operator->() const; T& operator*() const; T& operator[](size_t index) const;
};
template <class T, class D = void> struct unique_ptr : __pointer<T> {
  unique_ptr(nullptr_t); template <class U, class E, class = enable_if_t<true>> unique_ptr(unique_ptr<U, E>&& other);
};
template <class T> struct shared_ptr : __pointer<T> {
  shared_ptr(nullptr_t);
  template <class U, class = enable_if_t<true>> shared_ptr(const shared_ptr<U>& other);
  template <class U, class E, class = enable_if_t<true>> shared_ptr(unique_ptr<U, E>&& other);
};
template <class T> struct weak_ptr { weak_ptr(const shared_ptr<T>& other); shared_ptr<T> lock() const; };
template <class T> struct enable_shared_from_this { shared_ptr<T> shared_from_this(); weak_ptr<T> weak_from_this(); };
template <class T, class... A> unique_ptr<T> make_unique(A&&... arguments);
template <class T, class... A> shared_ptr<T> make_shared(A&&... arguments);
template <class T, class U> shared_ptr<T> static_pointer_cast(const shared_ptr<U>& from);
template <class T, class U> shared_ptr<T> dynamic_pointer_cast(const shared_ptr<U>& from);
template <class T, class U> shared_ptr<T> const_pointer_cast(const shared_ptr<U>& from);
template <class T> struct optional : __pointer<T> {
  template <class U, class = enable_if_t<true>> optional(U&& value);
  T& value(); template <class U> T value_or(U&& other) const; template <class... A> T& emplace(A&&... arguments);
};
template <class T, class E> struct expected : optional<T> { E& error(); };
template <class T> struct atomic {
  template <class... A> T load(A... order) const; template <class... A> T exchange(A... rest);
  template <class... A> T fetch_add(A... rest); operator T() const; T operator->() const;
};
template <class T> struct future { T get(); };

template <class T> struct __iterator : __pointer<T> {
  typedef T value_type;
  template <class U, class = enable_if_t<true>> __iterator(const __iterator<U>& other);
  __iterator operator+(long count) const; __iterator operator-(long count) const; __iterator base() const;
};
template <class T> struct __reverse : __iterator<T> {};
template <class T> struct __range {
  typedef T& reference; typedef const T& const_reference; typedef size_t size_type;
  typedef __iterator<T> iterator; typedef __iterator<const T> const_iterator;
  typedef __reverse<T> reverse_iterator; typedef __reverse<const T> const_reverse_iterator;
  iterator begin(); const_iterator begin() const; const_iterator cbegin() const;
  iterator end(); const_iterator end() const; const_iterator cend() const;
  reverse_iterator rbegin(); const_reverse_iterator rbegin() const; const_reverse_iterator crbegin() const;
  reverse_iterator rend(); const_reverse_iterator rend() const; const_reverse_iterator crend() const;
  size_t size() const; bool empty() const;
  template <class... A> iterator erase(A... what);
};
template <class T> struct __sequence : __range<T> {
  T& operator[](size_t index); T& at(size_t index); T& front(); T& back(); T& top(); T* data();
  const T& operator[](size_t index) const; const T& at(size_t index) const;
  const T& front() const; const T& back() const; const T& top() const; const T* data() const;
  void push_back(const T& value); void push_front(const T& value); void push(const T& value);
  template <class... A> T& emplace_back(A&&... arguments); template <class... A> T& emplace_front(A&&... arguments);
  template <class... A> __iterator<T> insert(A&&... what); template <class... A> __iterator<T> emplace(A&&... what);
  size_t capacity() const;
};
template <class T> struct __sorted : __range<T> {
  template <class K> __iterator<T> find(const K& key) const; template <class K> size_t count(const K& key) const;
  template <class K> __iterator<T> lower_bound(const K& key) const;
  template <class K> __iterator<T> upper_bound(const K& key) const;
  template <class K> pair<__iterator<T>, __iterator<T>> equal_range(const K& key) const;
  template <class... A> pair<__iterator<T>, bool> insert(A&&... what);
  template <class... A> pair<__iterator<T>, bool> emplace(A&&... what);
  template <class... A> pair<__iterator<T>, bool> try_emplace(A&&... what);
};
template <class K, class V> struct __table : __sorted<pair<const K, V>> {
  typedef K key_type; typedef V mapped_type;
  V& operator[](const K& key); V& at(const K& key); const V& at(const K& key) const;
};
template <class T> struct initializer_list : __range<const T> { typedef T value_type; };
template <class T, class A = void> struct vector : __sequence<T> { typedef T value_type; };
template <class T, class A = void> struct deque : __sequence<T> { typedef T value_type; };
template <class T, class A = void> struct list : __sequence<T> { typedef T value_type; };
template <class T, class A = void> struct forward_list : __sequence<T> { typedef T value_type; };
template <class T, class C = void> struct stack : __sequence<T> { typedef T value_type; };
template <class T, class C = void> struct queue : __sequence<T> { typedef T value_type; };
template <class T, class C = void, class L = void> struct priority_queue : __sequence<T> { typedef T value_type; };
template <class T, size_t N> struct array : __sequence<T> { typedef T value_type; };
template <class T> struct span : __sequence<T> { typedef T value_type; template <class R, class = enable_if_t<true>> span(R&& range); };
template <class T, class L = void> struct set : __sorted<const T> { typedef T value_type; };
template <class T, class L = void> struct multiset : __sorted<const T> { typedef T value_type; };
template <class T, class H = void> struct unordered_set : __sorted<const T> { typedef T value_type; };
template <class K, class V, class L = void> struct map : __table<K, V> { typedef pair<const K, V> value_type; };
template <class K, class V, class L = void> struct multimap : __table<K, V> { typedef pair<const K, V> value_type; };
template <class K, class V, class H = void> struct unordered_map : __table<K, V> { typedef pair<const K, V> value_type; };

template <class C> struct basic_string_view : __sequence<const C> {
  basic_string_view(const C* text);
  size_t length() const; template <class... A> basic_string_view substr(A... range) const;
};
template <class C> struct basic_string : __sequence<C> {
  typedef C value_type;
  static const size_t npos;
  basic_string(const C* text); operator basic_string_view<C>() const;
  const C* c_str() const; size_t length() const;
  template <class... A> basic_string substr(A... range) const; template <class... A> basic_string& append(A... more);
  template <class... A> size_t find(A... what) const; template <class... A> size_t rfind(A... what) const;
  template <class T> basic_string operator+(const T& more) const;
};
typedef basic_string<char> string;
typedef basic_string<wchar_t> wstring;
typedef basic_string_view<char> string_view;
template <class T> string to_string(T number);

struct ostream { template <class T> ostream& operator<<(const T& value); };
struct istream {};
struct iostream : istream, ostream {};
struct ostringstream : ostream { string str() const; };
struct istringstream : istream { string str() const; };
struct stringstream : iostream { string str() const; };
struct ofstream : ostream {};
struct ifstream : istream {};
struct fstream : iostream {};
extern ostream cout, cerr, clog;
extern istream cin;

struct exception { virtual const char* what() const; };
struct logic_error : exception {};
struct runtime_error : exception {};
struct invalid_argument : logic_error {};
struct out_of_range : logic_error {};
}
