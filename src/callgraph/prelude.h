// The start of the probe. It includes nothing, since the user's macros must come before every header.
#line 1 "offramp-prelude"
// g++ would inline these even without optimising, and they would be missing from the graph.
#define always_inline unused
#define __always_inline__ __unused__

#define OFFRAMP_IN_KERNEL 0
#define OFFRAMP_HOST_ONLY __builtin_unreachable()

namespace offramp_probe {

constexpr bool either(bool value) { return value; }
constexpr bool side() { return true; }
constexpr void branch() {}

template <class T> struct Object { using Type = T; };
template <class T> struct Object<const T> : Object<T> {};
template <class T> struct Object<T &> : Object<T> {};
template <class T, decltype(sizeof 0) N> struct Object<T[N]> : Object<T> {};
template <class T, decltype(sizeof 0) N> struct Object<const T[N]> : Object<T> {};
template <class T> using Plain = typename Object<T>::Type;

template <class T> auto element(T &array, int) -> decltype(array[0]) { return array[0]; }
template <class T> T &element(T &object, long) { return object; }

// Each is nothing for a type that does not allow it.
#define OFFRAMP_USE(name, ...)                                                                                         \
  template <class A, class T = Plain<A>, class = decltype(void(__VA_ARGS__))> void name(A &, int) {                    \
    (void)(__VA_ARGS__);                                                                                               \
  }                                                                                                                    \
  template <class A> void name(A &, long) {}
#define OFFRAMP_OWN (*(T *)8)
#define OFFRAMP_OTHER (*(const T *)8)

OFFRAMP_USE(make, T())
OFFRAMP_USE(from_number, T(1))
OFFRAMP_USE(copy, T(OFFRAMP_OTHER))
OFFRAMP_USE(copy_changeable, T(OFFRAMP_OWN))
OFFRAMP_USE(move, T((T &&) OFFRAMP_OWN))
OFFRAMP_USE(assign, OFFRAMP_OWN = OFFRAMP_OTHER)
OFFRAMP_USE(move_assign, OFFRAMP_OWN = (T &&) OFFRAMP_OWN)
OFFRAMP_USE(add, OFFRAMP_OWN += OFFRAMP_OTHER)
OFFRAMP_USE(multiply, OFFRAMP_OWN *= OFFRAMP_OTHER)
OFFRAMP_USE(bit_and, OFFRAMP_OWN &= OFFRAMP_OTHER)
OFFRAMP_USE(bit_or, OFFRAMP_OWN |= OFFRAMP_OTHER)
OFFRAMP_USE(bit_xor, OFFRAMP_OWN ^= OFFRAMP_OTHER)
OFFRAMP_USE(all_of, T(OFFRAMP_OTHER &&OFFRAMP_OTHER))
OFFRAMP_USE(any_of, T(OFFRAMP_OTHER || OFFRAMP_OTHER))
OFFRAMP_USE(compare, OFFRAMP_OTHER < OFFRAMP_OTHER)

template <class T, class = T *> void hand_on(int) { move(OFFRAMP_OWN, 0); }
template <class Reference> void hand_on(long) {}

#undef OFFRAMP_USE
#undef OFFRAMP_OWN
#undef OFFRAMP_OTHER

} // namespace offramp_probe
