// GCC's type-generic built-in functions, for nvcc's device pass, which drops calls of them. This is read before any
// other header and while the user's macros are in force, so it includes nothing and its names are reserved.
#pragma once
#pragma GCC system_header

// ---- Bit counts ----

#if __GNUC__ >= 14
template <class _Word> constexpr int __offramp_popcount(_Word __word) {
  return __builtin_popcountll(__word) + (sizeof(_Word) > 8 ? __builtin_popcountll((unsigned __int128)__word >> 64) : 0);
}

template <class _Word> constexpr int __offramp_ctz(_Word __word, int __if_zero = 0) {
  return __word ? __offramp_popcount(_Word(~__word & (__word - 1))) : __if_zero;
}

template <class _Word> constexpr int __offramp_clz(_Word __word, int __if_zero = 0) {
  const unsigned long long __high = (unsigned __int128)__word >> 64;
  if (__high) return __builtin_clzll(__high);
  return __word ? __builtin_clzll(__word) + 8 * int(sizeof(_Word)) - 64 : __if_zero;
}

#define __builtin_popcountg(...) ::__offramp_popcount(__VA_ARGS__)
#define __builtin_ctzg(...) ::__offramp_ctz(__VA_ARGS__)
#define __builtin_clzg(...) ::__offramp_clz(__VA_ARGS__)
#endif

// ---- Checked arithmetic, for operands of up to 64 bits ----

template <class _Result> constexpr bool __offramp_narrow(__int128 __exact, _Result *__to) {
  return (*__to = _Result(__exact)) != __exact;
}

template <class _Result> constexpr bool __offramp_multiply(__int128 __left, __int128 __right, _Result *__to) {
  // Only a product of two large unsigned numbers wraps, and it then seems to be negative.
  const __int128 __product = (unsigned __int128)__left * __right;
  return __offramp_narrow(__product, __to) || (__left > 0 && __right > 0 && __product < 0);
}

template <class _Word> constexpr __int128 __offramp_widen(_Word __word) { return __word; }

#define __builtin_add_overflow(__a, __b, __to) ::__offramp_narrow(::__offramp_widen(__a) + (__b), __to)
#define __builtin_sub_overflow(__a, __b, __to) ::__offramp_narrow(::__offramp_widen(__a) - (__b), __to)
#define __builtin_mul_overflow(...) ::__offramp_multiply(__VA_ARGS__)

// ---- `long double`, in which <random> works out some constants. To nvcc it is a `double`. ----

#define __builtin_logl(__x) __builtin_log(__x)

// ---- Atomics ----

#define __OFFRAMP_ATOMIC __attribute__((host, device, always_inline)) inline

namespace __offramp_atomic {

template <class _Tp> struct _Bare { using _Type = _Tp; };
template <class _Tp> struct _Bare<const _Tp> : _Bare<_Tp> {};
template <class _Tp> struct _Bare<volatile _Tp> : _Bare<_Tp> {};
template <class _Tp> struct _Bare<const volatile _Tp> : _Bare<_Tp> {};
template <class _Tp> using _Value = typename _Bare<_Tp>::_Type;
using _Bits = unsigned long long;

__OFFRAMP_ATOMIC void __fence(int __order) {
  if (__order != __ATOMIC_RELAXED) asm volatile("membar.gl;" ::: "memory");
}

template <int _Size> __OFFRAMP_ATOMIC _Bits __read(const volatile void *__at) {
  // Larger objects take a library on the host, which the device lacks.
  if (_Size > 8) asm("trap;");
  if (_Size == 1) return *(const volatile unsigned char *)__at;
  if (_Size == 2) return *(const volatile unsigned short *)__at;
  return _Size == 4 ? *(const volatile unsigned *)__at : *(const volatile _Bits *)__at;
}

// The hardware has no atomics on a thread's own memory.
__OFFRAMP_ATOMIC bool __is_own(const volatile void *__at) {
  unsigned __answer;
  asm("{ .reg .pred p; isspacep.local p, %1; selp.u32 %0, 1, 0, p; }" : "=r"(__answer) : "l"(__at));
  return __answer;
}

// Returns what was there.
template <int _Size> __OFFRAMP_ATOMIC _Bits __swap_if(volatile void *__at, _Bits __expected, _Bits __wanted) {
  _Bits __seen = __expected;
  if (__is_own(__at)) {
    __seen = __read<_Size>(__at);
    if (__seen == __expected) __builtin_memcpy((void *)__at, &__wanted, _Size < 8 ? _Size : 8);
  } else if (_Size == 8) {
    asm volatile("atom.cas.b64 %0, [%1], %2, %3;"
                 : "=l"(__seen)
                 : "l"(__at), "l"(__expected), "l"(__wanted)
                 : "memory");
  } else {
    const _Bits __home = (_Bits)__at & ~_Bits(3);
    const unsigned __shift = 8 * ((_Bits)__at & 3), __mask = (_Size < 4 ? (1u << 8 * (_Size & 3)) - 1 : ~0u) << __shift;
    unsigned __word = _Size < 4 ? *(volatile unsigned *)__home : 0, __old;
    do {
      __old = (__word & ~__mask) | unsigned(__expected) << __shift;
      const unsigned __new = (__word & ~__mask) | unsigned(__wanted) << __shift;
      asm volatile("atom.cas.b32 %0, [%1], %2, %3;" : "=r"(__word) : "l"(__home), "r"(__old), "r"(__new) : "memory");
    } while (__word != __old && (__word & __mask) == (__old & __mask));
    __seen = (__word & __mask) >> __shift;
  }
  return __seen;
}

template <class _Tp> __OFFRAMP_ATOMIC _Bits __bits(const _Tp &__value) {
  _Bits __all = 0;
  __builtin_memcpy(&__all, (const void *)&__value, sizeof(_Tp) < 8 ? sizeof(_Tp) : 8);
  return __all;
}

template <class _Tp> __OFFRAMP_ATOMIC void __put(_Tp *__to, _Bits __all) {
  __builtin_memcpy((void *)__to, &__all, sizeof(_Tp) < 8 ? sizeof(_Tp) : 8);
}

// `=` gives the operand.
template <char _Operator, int _Size> __OFFRAMP_ATOMIC _Bits __apply(_Bits __old, _Bits __operand) {
  const _Bits __new = _Operator == '+'   ? __old + __operand
                      : _Operator == '-' ? __old - __operand
                      : _Operator == '&' ? __old & __operand
                      : _Operator == '|' ? __old | __operand
                      : _Operator == '^' ? __old ^ __operand
                                         : __operand;
  return _Size < 8 ? __new & ((_Bits(1) << 8 * (_Size & 7)) - 1) : __new;
}

// Returns what was there.
template <char _Operator, int _Size>
__OFFRAMP_ATOMIC _Bits __update(volatile void *__at, _Bits __operand, int __order) {
  const bool __adds = (_Operator == '+' || _Operator == '-') && (_Size == 4 || _Size == 8) && !__is_own(__at);
  const _Bits __step = _Operator == '+' ? __operand : -__operand;
  _Bits __seen;
  __fence(__order);
  if (__adds && _Size == 8) {
    asm volatile("atom.add.u64 %0, [%1], %2;" : "=l"(__seen) : "l"(__at), "l"(__step) : "memory");
  } else if (__adds) {
    unsigned __word;
    asm volatile("atom.add.u32 %0, [%1], %2;" : "=r"(__word) : "l"(__at), "r"(unsigned(__step)) : "memory");
    __seen = __word;
  } else {
    __seen = __read<_Size>(__at);
    for (_Bits __old = ~__seen; __seen != __old;) {
      __old = __seen;
      __seen = __swap_if<_Size>(__at, __old, __apply<_Operator, _Size>(__old, __operand));
    }
  }
  __fence(__order);
  return __seen;
}

template <class _Tp, class _Up> __OFFRAMP_ATOMIC void __load(_Tp *__at, _Up *__to, int __order) {
  __fence(__order == __ATOMIC_SEQ_CST ? __order : __ATOMIC_RELAXED);
  __put(__to, __read<sizeof(_Tp)>(__at));
  __fence(__order);
}

template <class _Tp> __OFFRAMP_ATOMIC _Value<_Tp> __load_n(_Tp *__at, int __order) {
  _Value<_Tp> __value;
  return __offramp_atomic::__load(__at, &__value, __order), __value;
}

template <class _Tp, class _Up> __OFFRAMP_ATOMIC void __store(_Tp *__at, _Up *__from, int __order) {
  __update<'=', sizeof(_Tp)>(__at, __bits(*__from), __order);
}

template <class _Tp, class _Up, class _Vp>
__OFFRAMP_ATOMIC void __exchange(_Tp *__at, _Up *__from, _Vp *__to, int __order) {
  __put(__to, __update<'=', sizeof(_Tp)>(__at, __bits(*__from), __order));
}

// As in GCC, a pointer moves by bytes.
template <char _Operator, bool _GivesNew, class _Tp, class _Up>
__OFFRAMP_ATOMIC _Value<_Tp> __fetch(_Tp *__at, _Up __operand, int __order) {
  const _Bits __old = __update<_Operator, sizeof(_Tp)>(__at, __bits((_Value<_Tp>)__operand), __order);
  _Value<_Tp> __value;
  __put(&__value, _GivesNew ? __apply<_Operator, sizeof(_Tp)>(__old, __bits((_Value<_Tp>)__operand)) : __old);
  return __value;
}

template <class _Tp, class _Up, class _Vp>
__OFFRAMP_ATOMIC bool __compare(_Tp *__at, _Up *__expected, _Vp *__wanted, bool, int __order, int __on_failure) {
  const _Bits __old = __bits(*__expected);
  __fence(__order | __on_failure);
  const _Bits __seen = __swap_if<sizeof(_Tp)>(__at, __old, __bits(*__wanted));
  __fence(__order | __on_failure);
  if (__seen != __old) __put(__expected, __seen);
  return __seen == __old;
}

template <class _Tp, class _Up>
__OFFRAMP_ATOMIC bool __compare_n(_Tp *__at, _Up *__expected, _Value<_Tp> __wanted, bool, int __order,
                                  int __on_failure) {
  return __offramp_atomic::__compare(__at, __expected, &__wanted, false, __order, __on_failure);
}

} // namespace __offramp_atomic

#undef __OFFRAMP_ATOMIC

#define __atomic_thread_fence(...) ::__offramp_atomic::__fence(__VA_ARGS__)
#define __atomic_load(...) ::__offramp_atomic::__load(__VA_ARGS__)
#define __atomic_load_n(...) ::__offramp_atomic::__load_n(__VA_ARGS__)
#define __atomic_store(...) ::__offramp_atomic::__store(__VA_ARGS__)
#define __atomic_store_n(...) void(::__offramp_atomic::__fetch<'=', false>(__VA_ARGS__))
#define __atomic_exchange(...) ::__offramp_atomic::__exchange(__VA_ARGS__)
#define __atomic_exchange_n(...) (::__offramp_atomic::__fetch<'=', false>(__VA_ARGS__))
#define __atomic_compare_exchange(...) ::__offramp_atomic::__compare(__VA_ARGS__)
#define __atomic_compare_exchange_n(...) ::__offramp_atomic::__compare_n(__VA_ARGS__)
#define __atomic_fetch_add(...) (::__offramp_atomic::__fetch<'+', false>(__VA_ARGS__))
#define __atomic_add_fetch(...) (::__offramp_atomic::__fetch<'+', true>(__VA_ARGS__))
#define __atomic_fetch_sub(...) (::__offramp_atomic::__fetch<'-', false>(__VA_ARGS__))
#define __atomic_sub_fetch(...) (::__offramp_atomic::__fetch<'-', true>(__VA_ARGS__))
#define __atomic_fetch_and(...) (::__offramp_atomic::__fetch<'&', false>(__VA_ARGS__))
#define __atomic_and_fetch(...) (::__offramp_atomic::__fetch<'&', true>(__VA_ARGS__))
#define __atomic_fetch_or(...) (::__offramp_atomic::__fetch<'|', false>(__VA_ARGS__))
#define __atomic_or_fetch(...) (::__offramp_atomic::__fetch<'|', true>(__VA_ARGS__))
#define __atomic_fetch_xor(...) (::__offramp_atomic::__fetch<'^', false>(__VA_ARGS__))
#define __atomic_xor_fetch(...) (::__offramp_atomic::__fetch<'^', true>(__VA_ARGS__))
