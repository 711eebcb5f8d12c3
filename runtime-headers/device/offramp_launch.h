// Launching a kernel: a `__global__` function, or the `run` of a struct that is local to the user's function.
#pragma once

#include "offramp_shape.h"
#include "offramp_spill.h"

#include <initializer_list>

namespace offramp {

namespace detail {

// Only this kind of cast takes the address of a restrict pointer.
template <class T> void *erased(T *pointer) { return (void *)pointer; }

// nvcc spells a kernel's parameter types at file scope, where the user's local and private types have no name. So only
// numbers keep theirs, and even the typedef that names a parameter's type must not be a member of a class about one.
template <class T> struct TravelsAs { using Type = T; };

template <size_t Size, size_t Align> struct TravelsAsWords { using Type = Words<Size, Align>; };

// How an argument of type A for a parameter of type P travels.
template <class P, class A, class = void> struct Carrier : TravelsAsWords<sizeof(P), alignof(P)> {
  static WordsOf<P> pack(const Value<P> &value) { return bit_cast<WordsOf<P>>(value); }
  OFFRAMP_D static P unpack(WordsOf<P> words) { return bit_cast<P>(words); }
};

template <class P, class A> struct Carrier<P, A, std::enable_if_t<std::is_arithmetic<P>::value>> : TravelsAs<P> {
  static P pack(P value) { return value; }
  OFFRAMP_D static P unpack(P value) { return value; }
};

template <class T, class A> struct Carrier<T *, A> : TravelsAs<void *> {
  static void *pack(T *pointer) { return erased(pointer); }
  OFFRAMP_D static T *unpack(void *pointer) { return static_cast<T *>(pointer); }
};

// A kernel's parameter drops the qualifier of a pointer that it refers to.
template <class T> struct Restricted { using Type = T; };
template <class T> struct Restricted<T *> { using Type = T *__restrict__; };
template <class R, class... P> struct Restricted<R (*)(P...)> { using Type = R (*)(P...); };

template <class T, class A> struct Carrier<T &, A> : TravelsAs<void *> {
  static void *pack(typename Restricted<T>::Type &object) { return erased(std::addressof(object)); }
  OFFRAMP_D static T &unpack(void *pointer) { return *static_cast<T *>(pointer); }
};

// A kernel's parameter that is `const` and `__restrict__` is what takes loads down the read-only path. g++ cannot take
// the address of a template's instance that has one, so only the device's pass sees the qualifier.
struct ReadOnlyPointer;

template <class Carried> struct Declared { using Type = Carried; };

template <> struct Declared<ReadOnlyPointer> {
#if OFFRAMP_HOST_PASS
  using Type = const void *;
#else
  using Type = const void *__restrict__;
#endif
};

template <class Carried> using Parameter = typename Declared<Carried>::Type;

template <class T, class A> struct Carrier<T *, ReadOnly<A>> : TravelsAs<ReadOnlyPointer> {
  static const void *pack(ReadOnly<A> argument) { return erased(argument.pointer); }
  OFFRAMP_D static T *unpack(const void *pointer) { return static_cast<T *>(const_cast<void *>(pointer)); }
};

template <class T, class A> struct Carrier<T &, ReadOnly<A>> : Carrier<T *, ReadOnly<A>> {
  OFFRAMP_D static T &unpack(const void *pointer) { return *Carrier<T *, ReadOnly<A>>::unpack(pointer); }
};

// Returns whether another launch must follow.
template <class... Packed> bool enqueue(Layout &layout, const void *kernel, Packed... packed) {
  void *arguments[] = {&packed..., nullptr};
  return layout.launch(kernel, arguments);
}

template <class... A> Layout lay_out(offramp_op *op, const Shape &shape, const void *kernel, A &...arguments) {
  Layout layout(op, shape, kernel);
  const int reserved[] = {(layout.reserve(arguments), 0)..., 0};
  (void)reserved, layout.fit(kernel);
  return layout;
}

template <class... A> void provide(Layout &layout, A &...arguments) {
  const int provided[] = {(layout.provide(arguments), 0)..., 0};
  (void)provided, (void)layout;
}

template <class... P> struct Parameters {
  template <class... A> static void launch(Layout layout, const void *kernel, A &...arguments) {
    do provide(layout, arguments...);
    while (enqueue(layout, kernel, Carrier<P, Plain<A>>::pack(arguments)...));
  }
};

template <class P, class A> using Travelling = Value<Parameter<typename Carrier<P, A>::Type>>;

// Stands in for a kernel whose arguments are in device memory.
template <class Kernel, class Signature, class Positions, class... A> struct Spilled;

template <class Kernel, class... P, size_t... Position, class... A>
struct Spilled<Kernel, void(P...), std::index_sequence<Position...>, A...> {
  using All = Fields<std::index_sequence<Position...>, Travelling<P, A>...>;

  static __device__ void run(const All *all) {
    avoid_read_only_path(all);
    Kernel::run(Carrier<P, A>::unpack(static_cast<const Field<Position, Travelling<P, A>> &>(*all).value)...);
  }
};

// ---- Kernels in place ----
// nvcc refuses a local type as a kernel's template argument. So a tag at file scope names the kernel, and a friend
// function, which Key declares and Tie defines, leads from the tag to the local struct.

template <class Tag, class... Carried> struct Key { friend __device__ void run_tied(Key, Parameter<Carried>...); };

template <class Tag, class Kernel, class Signature, class... A> struct Tie;

template <class Tag, class Kernel, class... P, class... A> struct Tie<Tag, Kernel, void(P...), A...> {
  friend __device__ void run_tied(Key<Tag, typename Carrier<P, A>::Type...>,
                                  Parameter<typename Carrier<P, A>::Type>... carried) {
    Each{check_layout<P>(0)...};
    Kernel::run(Carrier<P, A>::unpack(carried)...);
  }
};

} // namespace detail

template <class Tag, int Threads, class... Carried>
__global__ void __launch_bounds__(Threads) kernel(detail::Parameter<Carried>... carried) {
  run_tied(detail::Key<Tag, Carried...>(), carried...);
}

template <class Tag, class... Carried> __global__ void unbounded_kernel(detail::Parameter<Carried>... carried) {
  run_tied(detail::Key<Tag, Carried...>(), carried...);
}

namespace detail {

template <class Tag, int Threads, class... Carried> struct Entry {
  static const void *handle() { return kernel_handle(kernel<Tag, Threads, Carried...>); }
};

template <class Tag, class... Carried> struct Entry<Tag, 0, Carried...> {
  static const void *handle() { return kernel_handle(unbounded_kernel<Tag, Carried...>); }
};

template <class Tag, class Kernel, int Threads, class... A, class... P> const void *tied_handle(void (*)(P...)) {
  (void)sizeof(Key<Tag, typename Carrier<P, A>::Type...>);
  (void)sizeof(Tie<Tag, Kernel, void(P...), A...>);
  return Entry<Tag, Threads, typename Carrier<P, A>::Type...>::handle();
}

template <class Tag, class Kernel, int Threads, class... P, class... A>
void launch_tied(std::false_type, offramp_op *op, const Shape &shape, void (*run)(P...), A &...arguments) {
  const void *handle = tied_handle<Tag, Kernel, Threads, Plain<A>...>(run);
  Parameters<P...>::launch(lay_out(op, shape, handle, arguments...), handle, arguments...);
}

template <class Tag, class Kernel, int Threads, class... P, class... A>
void launch_tied(std::true_type, offramp_op *op, const Shape &shape, void (*)(P...), A &...arguments) {
  using StandIn = Spilled<Kernel, void(P...), std::index_sequence_for<P...>, Plain<A>...>;
  using All = const typename StandIn::All;
  const void *handle = tied_handle<Tag, StandIn, Threads, ReadOnly<All>>(static_cast<void (*)(All *)>(nullptr));
  Layout layout = lay_out(op, shape, handle, arguments...);
  for (bool goes_on = true; goes_on;) {
    provide(layout, arguments...);
    All all{Carrier<P, Plain<A>>::pack(arguments)...};
    goes_on = enqueue(layout, handle, static_cast<const void *>(copied(op, "a kernel's arguments", &all)));
  }
}

template <class Tag, class Kernel, int Threads, class... P, class... A>
void launch_tied(offramp_op *op, const Shape &shape, void (*run)(P...), A &...arguments) {
  using Spills = When<exceed_parameter_room<Travelling<P, Plain<A>>...>()>;
  launch_tied<Tag, Kernel, Threads>(Spills(), op, shape, run, arguments...);
}

template <class P> using Passed = std::conditional_t<std::is_reference<P>::value, void *, P>;

// `void`, once the parameters' types are instantiated. If Clang 15 takes a kernel's address before that, the address
// does not link.
template <size_t...> struct Sizes { using Void = void; };
template <class... P> using IfComplete = typename Sizes<sizeof(Passed<P>)...>::Void;

template <class... P> const void *handle_of(void (*kernel)(P...)) {
  return kernel_handle(reinterpret_cast<void (*)(Passed<P>...)>(kernel));
}

inline bool needs_wide(const volatile void *, long) { return false; }
inline bool needs_wide(const Vote *vote, int) { return !vote->allows_narrow; }

// A local class or a closure says what stands for it. One that derives from it must not take that for its own.
template <class T, class = void> struct OwnName { using Type = void; };
template <class T> struct OwnName<T, std::conditional_t<true, void, typename T::OfframpName>> {
  using Type = typename T::OfframpName;
};

template <class T, class = typename OwnName<T>::Type> struct Nameable { using Type = T; };
template <class T> struct Name : Nameable<T> {};
template <class T, class Tag> struct Nameable<T, Types<T, Tag>> { using Type = Tag; };
template <template <class...> class Class, class... A> struct Nameable<Class<A...>, void> {
  using Type = Types<Template<Class>, typename Name<A>::Type...>;
};
template <class T> struct Name<const T> { using Type = const typename Name<T>::Type; };
template <class T> struct Name<T *> { using Type = typename Name<T>::Type *; };
template <class T> struct Name<T &> { using Type = typename Name<T>::Type &; };
template <class T> struct Name<T &&> { using Type = typename Name<T>::Type &&; };

} // namespace detail

// A type that tells T from every other, and that nvcc can spell at file scope.
template <class T> using Name = typename detail::Name<T>::Type;

// A lambda that only the host calls, with a tag that stands for its type.
template <class Tag, class Lambda> struct Named : Lambda {
  using OfframpName = Types<Named, Tag>;
  constexpr explicit Named(Lambda &&lambda) : Lambda(std::move(lambda)) {}
};
template <class Tag, class Lambda> constexpr Named<Tag, Lambda> named(Lambda lambda) {
  return Named<Tag, Lambda>(std::move(lambda));
}

// Launches `Kernel::run` with at most `Threads` threads a team, or as many as its registers allow if that is 0.
template <class Tag, class Kernel, int Threads, class... A>
void launch(offramp_op *op, const Shape &shape, A &&...arguments) {
  detail::launch_tied<Tag, Kernel, Threads>(op, shape, static_cast<decltype(Kernel::run) *>(nullptr), arguments...);
}

template <class... P, class... A>
detail::IfComplete<P...> launch(offramp_op *op, void (*kernel)(P...), const Shape &shape, A &&...arguments) {
  const void *handle = detail::handle_of(kernel);
  detail::Parameters<P...>::launch(detail::lay_out(op, shape, handle, arguments...), handle, arguments...);
}

// Launches the narrow version of a kernel, whose offsets have 32 bits, if all its arrays suit it and one grid holds all
// its trips. Otherwise it launches the general one.
template <class... Narrow, class... Wide, class... A>
detail::IfComplete<Narrow..., Wide...> launch(offramp_op *op, void (*narrow)(Narrow...), void (*wide)(Wide...),
                                              const Shape &shape, A &&...arguments) {
  for (bool objects : {detail::needs_wide(std::addressof(arguments), 0)...})
    if (objects) return launch(op, wide, shape, arguments...);
  const void *handle = detail::handle_of(narrow);
  const Layout layout = detail::lay_out(op, shape, handle, arguments...);
  for (bool is_flat : {std::is_base_of<NeedsFlatBlocks, Narrow>::value...})
    if (is_flat && !layout.has_flat_blocks()) return launch(op, wide, shape, arguments...);
  if (!layout.is_one_launch()) return launch(op, wide, shape, arguments...);
  detail::Parameters<Narrow...>::launch(layout, handle, arguments...);
}

} // namespace offramp
