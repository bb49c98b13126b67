// What the compiler's own headers declare, with the sizes of a 64-bit Unix.
typedef unsigned long size_t, uintptr_t, uint64_t, uintmax_t;
typedef long ssize_t, ptrdiff_t, intptr_t, int64_t, intmax_t;
typedef unsigned uint32_t;
typedef int int32_t;
typedef unsigned short uint16_t;
typedef short int16_t;
typedef unsigned char uint8_t;
typedef signed char int8_t;
typedef struct {} va_list;
namespace std {}

#define NULL nullptr
#define __FILE__ ""
#define __func__ ""
#define __LINE__ 1
#define bool _Bool
#define true 1
#define false 0
#define va_start(list, last)
#define va_copy(to, from)
#define va_end(list)
#define va_arg(list, type) (*(type *)(list))

// GoogleTest's, for machines without it.
namespace testing {
struct Test { virtual void SetUp(); virtual void TearDown(); };
template <class T> struct TestWithParam : Test { static const T& GetParam(); };
}
#define TEST(suite, name) void suite##name()
#define TEST_F(fixture, name) struct fixture##name : fixture {}; void fixture##name::TestBody()
#define TEST_P(fixture, name) TEST_F(fixture, name)
#define TYPED_TEST(fixture, name) TEST_F(fixture, name)
