// OpenCL C's vector types and operators, in CUDA C++. Effects are compiled inside namespace cl,
// where these names hide CUDA's own. What OpenCL C rejects should not compile here either.
namespace cl {

#define BT_INLINE static __forceinline__
#define BT_FN __forceinline__ constexpr

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

template <bool B, class T = int> struct bt_enable {};
template <class T> struct bt_enable<true, T> { typedef T type; };
template <bool B, class T = int> using bt_if = typename bt_enable<B, T>::type;
template <class A, class B> constexpr bool bt_same = false;
template <class A> constexpr bool bt_same<A, A> = true;
template <class T> constexpr bool bt_real = bt_same<T, float> || bt_same<T, double>;
template <class T> constexpr bool bt_signed = T(-1) < T(0);
template <int Bytes> struct bt_ints;
template <> struct bt_ints<1> { typedef char s; typedef uchar u; };
template <> struct bt_ints<2> { typedef short s; typedef ushort u; };
template <> struct bt_ints<4> { typedef int s; typedef uint u; };
template <> struct bt_ints<8> { typedef long s; typedef ulong u; };
template <class T> using bt_mask = typename bt_ints<sizeof(T)>::s;
template <class T> using bt_unsigned = typename bt_ints<sizeof(T)>::u;

template <class T, int N> struct vec;
template <class T> struct bt_shape { typedef T lane; static constexpr int n = 1; };
template <class T, int N> struct bt_shape<vec<T, N>> { typedef T lane; static constexpr int n = N; };
template <class V> using bt_lane_of = typename bt_shape<V>::lane;
template <class V> constexpr int bt_n = bt_shape<V>::n;

// Component i of a vector; a scalar is the same in every component.
template <class T> BT_FN T bt_lane(T scalar, int) { return scalar; }
template <class T, int N> BT_FN T bt_lane(vec<T, N> v, int i) { return v[i]; }

// The vector {f(0), ..., f(N - 1)}, or the scalar f(0).
template <class T, int N, class F> BT_FN auto bt_build(F f) {
    if constexpr (N == 1) return T(f(0));
    else if constexpr (N == 2) return vec<T, 2>(T(f(0)), T(f(1)));
    else if constexpr (N == 3) return vec<T, 3>(T(f(0)), T(f(1)), T(f(2)));
    else return vec<T, 4>(T(f(0)), T(f(1)), T(f(2)), T(f(3)));
}

// A swizzle is a number whose digits are its components, counted from 1: .zyx is 321.
enum { bt_lo = -1, bt_hi = -2, bt_even = -3, bt_odd = -4 };
BT_FN int bt_digits(int swizzle, int n) {
    if (swizzle > 0) return swizzle;
    if (n == 2) return swizzle == bt_lo || swizzle == bt_even ? 1 : 2;
    return swizzle == bt_lo ? 12 : swizzle == bt_hi ? 34 : swizzle == bt_even ? 13 : 24;
}
BT_FN int bt_length(int digits) { return digits < 10 ? 1 : digits < 100 ? 2 : digits < 1000 ? 3 : 4; }
BT_FN int bt_digit(int digits, int i) {
    const int rest = bt_length(digits) - 1 - i;
    return digits / (rest == 3 ? 1000 : rest == 2 ? 100 : rest == 1 ? 10 : 1) % 10 - 1;
}
BT_FN bool bt_valid(int digits, int n, bool distinct) {
    for (int i = 0; i < bt_length(digits); ++i) {
        if (bt_digit(digits, i) >= n) return false;
        for (int k = 0; distinct && k < i; ++k) {
            if (bt_digit(digits, k) == bt_digit(digits, i)) return false;
        }
    }
    return true;
}

// A swizzle that is assigned to.
template <class V, int Digits> struct bt_target {
    V& whole;
    typedef decltype(+V().template get<Digits>()) Part;
    BT_FN Part operator=(Part part) {
        whole[bt_digit(Digits, 0)] = bt_lane(part, 0);
        if constexpr (Digits > 10) whole[bt_digit(Digits, 1)] = bt_lane(part, 1);
        if constexpr (Digits > 100) whole[bt_digit(Digits, 2)] = bt_lane(part, 2);
        if constexpr (Digits > 1000) whole[bt_digit(Digits, 3)] = bt_lane(part, 3);
        return part;
    }
    BT_FN Part value() const { return whole.template get<Digits>(); }
    BT_FN Part operator++() { return *this = value() + bt_lane_of<V>(1); }
    BT_FN Part operator--() { return *this = value() - bt_lane_of<V>(1); }
    BT_FN Part operator++(int) { return ++*this - bt_lane_of<V>(1); }
    BT_FN Part operator--(int) { return --*this + bt_lane_of<V>(1); }
#define BT_UPDATE(op) \
    template <class B> BT_FN auto operator op##=(B b) -> decltype(Part() op b) { return *this = value() op b; }
    BT_UPDATE(+) BT_UPDATE(-) BT_UPDATE(*) BT_UPDATE(/) BT_UPDATE(%)
    BT_UPDATE(&) BT_UPDATE(|) BT_UPDATE(^) BT_UPDATE(<<) BT_UPDATE(>>)
};

template <class T, int N> struct bt_storage;
template <class T> struct alignas(2 * sizeof(T)) bt_storage<T, 2> { T x, y; };
template <class T> struct alignas(4 * sizeof(T)) bt_storage<T, 3> { T x, y, z; };
template <class T> struct alignas(4 * sizeof(T)) bt_storage<T, 4> { T x, y, z, w; };

template <class T, int N> struct vec : bt_storage<T, N> {
    vec() = default;
    template <class S, bt_if<bt_n<S> == 1> = 0, class = decltype(T(S()) * S())>
    BT_FN vec(S scalar) : bt_storage<T, N>{} {
        this->x = this->y = T(scalar);
        if constexpr (N > 2) this->z = T(scalar);
        if constexpr (N > 3) this->w = T(scalar);
    }
    template <class... S, bt_if<sizeof...(S) == N && ((bt_n<S> == 1) && ...), char> = 0>
    BT_FN vec(S... scalars) : bt_storage<T, N>{T(scalars)...} {}
    template <class... Parts, bt_if<(sizeof...(Parts) > 1) && sizeof...(Parts) < N && (bt_n<Parts> + ... + 0) == N &&
                                    ((bt_n<Parts> == 1 || bt_same<bt_lane_of<Parts>, T>) && ...)> = 0>
    BT_FN vec(Parts... parts) : bt_storage<T, N>{} {
        int next = 0;
        (append(next, parts), ...);
    }

    BT_FN T operator[](int i) const {
        if constexpr (N > 3) if (i == 3) return this->w;
        if constexpr (N > 2) if (i == 2) return this->z;
        return i == 1 ? this->y : this->x;
    }
    BT_FN T& operator[](int i) {
        if constexpr (N > 3) if (i == 3) return this->w;
        if constexpr (N > 2) if (i == 2) return this->z;
        return i == 1 ? this->y : this->x;
    }

    template <int Swizzle> BT_FN const auto get() const {
        constexpr int digits = bt_digits(Swizzle, N);
        static_assert(Swizzle < 0 || bt_valid(digits, N, false), "the vector has no such component");
        if constexpr (digits < 10) return lane<digits>();
        else if constexpr (digits < 100) return vec<T, 2>(lane<digits / 10>(), lane<digits>());
        else if constexpr (digits < 1000) return vec<T, 3>(lane<digits / 100>(), lane<digits / 10>(), lane<digits>());
        else return vec<T, 4>(lane<digits / 1000>(), lane<digits / 100>(), lane<digits / 10>(), lane<digits>());
    }
    template <int Swizzle> BT_FN auto set() & {
        static_assert(bt_valid(bt_digits(Swizzle, N), N, true), "these components cannot be assigned");
        return bt_target<vec, bt_digits(Swizzle, N)>{*this};
    }

  private:
    template <int Digits> BT_FN T lane() const {
        if constexpr (Digits % 10 == 4 && N > 3) return this->w;
        else if constexpr (Digits % 10 == 3 && N > 2) return this->z;
        else return Digits % 10 == 2 ? this->y : this->x;
    }
    template <class Part> BT_FN void append(int& next, Part part) {
        (*this)[next++] = T(bt_lane(part, 0));
        if constexpr (bt_n<Part> > 1) (*this)[next++] = part.y;
        if constexpr (bt_n<Part> > 2) (*this)[next++] = part.z;
    }
};

// Lets a struct's field answer to the calls that a swizzle of the same name becomes.
#define BT_FIELD(name, lanes)                                                                  \
    template <int S, bt_if<S == lanes> = 0> BT_FN auto& get() { return name; }                 \
    template <int S, bt_if<S == lanes> = 0> BT_FN auto& get() const { return name; }           \
    template <int S, bt_if<S == lanes> = 0> BT_FN auto& set() { return name; }

#define BT_TYPES(T) typedef vec<T, 2> T##2; typedef vec<T, 3> T##3; typedef vec<T, 4> T##4;
BT_TYPES(char) BT_TYPES(uchar) BT_TYPES(short) BT_TYPES(ushort) BT_TYPES(int) BT_TYPES(uint)
BT_TYPES(long) BT_TYPES(ulong) BT_TYPES(float) BT_TYPES(double)

// An operator takes two vectors of one type, or a vector and a scalar of no higher rank.
template <class T> constexpr int bt_rank =
    bt_real<T> ? 100 + sizeof(T) : 2 * sizeof(T) + (bt_same<T, bt_unsigned<T>> ? 1 : 0);
template <class A, class B, bool = (bt_n<A> > 1), bool = (bt_n<B> > 1)> struct bt_operands {};
template <class V> struct bt_operands<V, V, true, true> { typedef V type; };
template <class V, class S> struct bt_operands<V, S, true, false>
    : bt_enable<bt_rank<S> <= bt_rank<bt_lane_of<V>>, V> {};
template <class S, class V> struct bt_operands<S, V, false, true> : bt_operands<V, S> {};

#define BT_BINARY(op, Lane, result, allowed)                                                   \
    template <class A, class B, class V = typename bt_operands<A, B>::type,                    \
              class T = bt_lane_of<V>, bt_if<allowed> = 0>                                     \
    BT_FN vec<Lane, bt_n<V>> operator op(A left, B right) {                                    \
        const V a = left, b = right;                                                           \
        const auto x = result(a.x op b.x), y = result(a.y op b.y);                             \
        if constexpr (bt_n<V> == 2) return {x, y};                                             \
        else if constexpr (bt_n<V> == 3) return {x, y, result(a.z op b.z)};                    \
        else return {x, y, result(a.z op b.z), result(a.w op b.w)};                            \
    }
#define BT_ASSIGN(op)                                                                          \
    template <class T, int N, class B>                                                         \
    BT_FN auto operator op##=(vec<T, N>& a, B b) -> decltype(a = a op b) { return a = a op b; }
#define BT_ARITHMETIC(op, allowed) BT_BINARY(op, T, +, allowed) BT_ASSIGN(op)
BT_ARITHMETIC(+, true) BT_ARITHMETIC(-, true) BT_ARITHMETIC(*, true) BT_ARITHMETIC(/, true)
BT_ARITHMETIC(%, !bt_real<T>) BT_ARITHMETIC(&, !bt_real<T>) BT_ARITHMETIC(|, !bt_real<T>)
BT_ARITHMETIC(^, !bt_real<T>)

// In a vector, true is -1.
#define BT_RELATION(op) BT_BINARY(op, bt_mask<T>, -(int), true)
BT_RELATION(==) BT_RELATION(!=) BT_RELATION(<) BT_RELATION(>) BT_RELATION(<=) BT_RELATION(>=)
BT_RELATION(&&) BT_RELATION(||)

#define BT_UNARY(op, Lane, result)                                                             \
    template <class T, int N> BT_FN vec<Lane, N> operator op(vec<T, N> a) {                    \
        return bt_build<Lane, N>([&](int i) { return result(op a[i]); });                      \
    }
BT_UNARY(+, T, +) BT_UNARY(-, T, +) BT_UNARY(~, T, +) BT_UNARY(!, bt_mask<T>, -(int))
template <class T, int N> BT_FN vec<T, N>& operator++(vec<T, N>& a) { return a += T(1); }
template <class T, int N> BT_FN vec<T, N>& operator--(vec<T, N>& a) { return a -= T(1); }
template <class T, int N> BT_FN vec<T, N> operator++(vec<T, N>& a, int) { return ++a - T(1); }
template <class T, int N> BT_FN vec<T, N> operator--(vec<T, N>& a, int) { return --a + T(1); }

// A shift counts modulo the width of what is shifted.
template <class C> struct bt_count { C count; };
template <class C> BT_FN bt_count<C> bt_shift(C count) { return {count}; }
#define BT_SHIFT(op)                                                                           \
    template <class T, int N, class C, bt_if<bt_n<C> == 1 || bt_n<C> == N> = 0>                \
    BT_FN vec<T, N> operator op(vec<T, N> a, C c) {                                            \
        return bt_build<T, N>([&](int i) { return a[i] op (bt_lane(c, i) & (8 * sizeof(T) - 1)); }); \
    }                                                                                          \
    template <class T, int N, class C>                                                         \
    BT_FN vec<T, N> operator op(vec<T, N> a, bt_count<C> c) { return a op c.count; }           \
    template <class T, class C, bt_if<bt_n<T> == 1> = 0>                                       \
    BT_FN auto operator op(T a, bt_count<C> c) { return a op (c.count & (8 * sizeof(+a) - 1)); } \
    template <class T, class C, bt_if<bt_n<T> == 1> = 0>                                       \
    BT_FN T& operator op##=(T& a, bt_count<C> c) { return a = T(a op c); }                     \
    BT_ASSIGN(op)
BT_SHIFT(<<) BT_SHIFT(>>)

// The ?: operator. A scalar condition evaluates one side; a vector's picks each component.
#define BT_CHOOSE(test, yes, no) bt_choose(test, [&] { return yes; }, [&] { return no; })
template <class C, class Yes, class No> BT_FN auto bt_choose(C test, Yes yes, No no) {
    if constexpr (bt_n<C> == 1) {
        return test ? yes() : no();
    } else {
        static_assert(!bt_real<bt_lane_of<C>>, "a condition must be an integer vector");
        const auto a = yes();
        const auto b = no();
        typedef bt_lane_of<decltype(true ? +a : +b)> T;
        static_assert(sizeof(T) == sizeof(test.x), "the condition and the values differ in size");
        return bt_build<T, bt_n<C>>([&](int i) {
            return bt_mask<T>(test[i]) < 0 ? T(bt_lane(a, i)) : T(bt_lane(b, i));
        });
    }
}

}  // namespace cl
