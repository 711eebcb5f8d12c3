// A lambda that device code gets a copy of. Compilers lay out captures as they please, and nvcc cannot name a
// lambda's type in a kernel's. So the captures travel in a struct, from which each side makes the lambda again, and the
// closure's type holds only a tag that stands for both.
#pragma once

#include "offramp_arguments.h"
#include "offramp_library.h"

#include <cstring>
#include <utility>

namespace offramp {

// ---- Captures. `get` is what the lambda sees. `to_device` makes a copy of `original` valid in a kernel. ----

enum class Written { no, unless_pointer, yes };

namespace detail {

template <class T, Written How>
using IsWritten = When<How == Written::yes || (How == Written::unless_pointer && !std::is_pointer<Value<T>>::value)>;

template <class T> void translate_in_place(offramp_op *, T &, const T &) {}
template <class T> void translate_in_place(offramp_op *op, T *&pointer, T *const &) {
  pointer = translated(op, pointer);
}

// Whether any of it is. Its address alone would also find a neighbour that ends there.
template <class T> bool is_present(offramp_op *op, T *object) {
  void *begin, *end;
  if (!offramp_extent(op, (offramp_address)object, &begin, &end)) return false;
  const size_t first = (size_t)translated(op, object);
  return first < (size_t)end && first + sizeof(T) > (size_t)begin;
}

template <class T> struct Stored {
  T value;
  // nvcc binds no `const T &` to a restrict pointer.
  template <class Original> explicit Stored(const Original &original) : value(original) {}
};

template <class T, size_t Length> struct Stored<T[Length]> {
  T value[Length];
  explicit Stored(const T (&original)[Length]) {
    static_assert(std::is_trivially_copyable<T>::value, "offramp: this lambda cannot copy an array of such objects");
    std::memcpy(value, original, sizeof value);
  }
};

} // namespace detail

template <class T> struct ByCopy : detail::Stored<Value<T>> {
  using detail::Stored<Value<T>>::Stored;
  OFFRAMP_HD T &get() const { return const_cast<T &>(this->value); }
  void map(offramp_op *op, unsigned flags) const { map_captures(op, flags, this->value); }
  void to_device(offramp_op *op, const ByCopy &original) {
    using detail::translate_in_place;
    translate_in_place(op, this->value, original.value);
  }
};

// A copy that a `mutable` lambda changes. It is mapped, so that threads share it and the host's lambda gets it back.
template <class T> struct State : detail::Stored<T> {
  static_assert(!std::is_pointer<T>::value,
                "offramp: device code cannot call a lambda that changes its copy of a pointer");
  const char *name;
  T *on_device = nullptr;

  template <class Original>
  State(const char *name, const Original &original) : detail::Stored<T>(original), name(name) {}
  OFFRAMP_HD T &get() const { return on_device ? *on_device : const_cast<T &>(this->value); }
  void map(offramp_op *op, unsigned flags) const {
    map_implicit(op, flags | OFFRAMP_TOFROM, name, const_cast<T &>(this->value));
  }
  void to_device(offramp_op *op, const State &original) {
    T *const home = const_cast<T *>(std::addressof(original.value));
    if (detail::is_present(op, home)) on_device = translated(op, home, name);
  }
};

// What the lambda may change must be on the device. Anything else is copied there if it is not.
template <class T, bool Changes> struct ByReference {
  static constexpr bool is_closure = IsClosure<Value<T>>::value;
  static constexpr bool is_small = !Changes && std::is_scalar<Value<T>>::value;
  const char *name;
  T *address;
  mutable std::conditional_t<is_small, Value<T>, char> copy;

  OFFRAMP_HD T &get() const { return is_small && !address ? *(T *)&copy : *address; }
  void map(offramp_op *op, unsigned flags) const {
    if (Changes && !is_closure) map_implicit(op, flags | OFFRAMP_TOFROM, name, *address);
    map_captures(op, flags, *address);
  }
  void to_device(offramp_op *op, const ByReference &) {
    const bool holds_addresses = is_closure || (!Changes && std::is_pointer<Value<T>>::value);
    if (!holds_addresses && (Changes || detail::is_present(op, address)))
      address = translated(op, address, name);
    else
      carry(op, When<is_small>());
  }

private:
  void carry(offramp_op *op, std::true_type) {
    copy = detail::implicit(op, const_cast<Value<T> &>(*address), std::true_type());
    address = nullptr;
  }
  void carry(offramp_op *op, std::false_type) {
    const auto &object = for_device(op, *address);
    address = const_cast<T *>(copied(op, name, std::addressof(object)));
  }
};

template <class T> ByCopy<const Value<T>> by_copy(T &&value) { return ByCopy<const Value<T>>(value); }

namespace detail {
template <class T, class Original> ByCopy<T> mutable_copy(const char *, Original &value, std::false_type) {
  return ByCopy<T>(value);
}
template <class T, class Original> State<T> mutable_copy(const char *name, Original &value, std::true_type) {
  return {name, value};
}
} // namespace detail

// A closure looks after its own state.
template <Written How, class T> auto by_mutable_copy(const char *name, T &&value) {
  constexpr bool is_state = detail::IsWritten<T, How>::value && !IsClosure<Value<T>>::value;
  return detail::mutable_copy<Value<T>>(name, value, When<is_state>());
}

template <Written How, class T>
ByReference<T, detail::IsWritten<T, How>::value> by_reference(const char *name, T &object) {
  return {name, std::addressof(object), {}};
}

namespace detail {

template <size_t Index, class Capture> struct Slot { Capture capture; };

template <size_t Index, class Capture> const Capture &slot(const Slot<Index, Capture> &own) { return own.capture; }

template <class Indices, class... C> struct Captures;

template <size_t... Index, class... C> struct Captures<std::index_sequence<Index...>, C...> : Slot<Index, C>... {
  explicit Captures(C... each) : Slot<Index, C>{std::move(each)}... {}

  template <class Maker> OFFRAMP_HD auto lambda() const { return Maker::with(Slot<Index, C>::capture.get()...); }

  void map(offramp_op *op, unsigned flags) const {
    const int each[] = {(Slot<Index, C>::capture.map(op, flags), 0)..., 0};
    (void)each, (void)op, (void)flags;
  }
  void to_device(offramp_op *op, const Captures &original) {
    const int each[] = {(Slot<Index, C>::capture.to_device(op, slot<Index>(original)), 0)..., 0};
    (void)each, (void)op, (void)original;
  }
};

} // namespace detail

template <class... C> auto captures(C... each) {
  return detail::Captures<std::index_sequence_for<C...>, C...>(std::move(each)...);
}

template <class Captures, size_t Index> using Captured = decltype(detail::slot<Index>(std::declval<Captures>()).get());

// ---- The closure ----

namespace detail {

// `Maker::with` takes the captures and returns the lambda.
template <class Maker, class Held> struct Parts {
  using Captures = Held;
  OFFRAMP_HD static auto lambda(const Held &captures) { return captures.template lambda<Maker>(); }
};

// A friend function leads from the tag to the parts, which may be local to a function.
template <class Tag> struct ClosureKey { friend __host__ __device__ auto parts_of(ClosureKey); };
template <class Tag, class Own> struct ClosureTie {
  friend __host__ __device__ auto parts_of(ClosureKey<Tag>) { return Own(); }
};
template <class Tag> using PartsOf = decltype(parts_of(ClosureKey<Tag>()));

template <class Tag, size_t Size, size_t Align> struct ClosureBytes {
#if defined(__NVCC__) && defined(__CUDA_ARCH__)
  mutable Words<Size, Align> bytes;
#else
  mutable Bytes<Size, Align> bytes;
#endif
  template <class T = Tag> OFFRAMP_HD typename PartsOf<T>::Captures &captures() const {
    OFFRAMP_EITHER(void(check_layout<typename PartsOf<T>::Captures>(0)), void());
    return *reinterpret_cast<typename PartsOf<T>::Captures *>(&bytes);
  }
};

template <class Tag, size_t Size, size_t Align, bool IsTrivial> struct Holder : ClosureBytes<Tag, Size, Align> {
  template <class Captures> Holder(int, Captures &own) {
    ::new (static_cast<void *>(&this->bytes)) Captures(std::move(own));
  }
};

template <class Tag, size_t Size, size_t Align>
struct Holder<Tag, Size, Align, false> : Holder<Tag, Size, Align, true> {
  using Holder<Tag, Size, Align, true>::Holder;
  OFFRAMP_HD Holder(const Holder &other) : Holder<Tag, Size, Align, true>(other) {
    using Captures = typename PartsOf<Tag>::Captures;
    ::new (static_cast<void *>(&this->bytes)) Captures(static_cast<const Captures &>(other.captures()));
  }
  OFFRAMP_HD ~Holder() {
    using Captures = typename PartsOf<Tag>::Captures;
    this->captures().~Captures();
  }
};

// `void` for a lambda whose call is a template.
template <class Lambda, class = void> struct SignatureOf { using Type = void; };
template <class R, class L, class... A> R (*signature(R (L::*)(A...) const))(A...);
template <class R, class L, class... A> R (*signature(R (L::*)(A...)))(A...);
template <class Lambda> struct SignatureOf<Lambda, decltype(void(signature(&Lambda::operator())))> {
  using Type = std::remove_pointer_t<decltype(signature(&Lambda::operator()))>;
};

template <class Tag, class Held, class Signature> struct Callable : Held {
  using Held::Held;
  template <class... A, class T = Tag>
  OFFRAMP_HD auto operator()(A &&...arguments) const
      -> decltype(PartsOf<T>::lambda(any<typename PartsOf<T>::Captures>())(static_cast<A &&>(arguments)...)) {
    return PartsOf<T>::lambda(this->captures())(static_cast<A &&>(arguments)...);
  }
};

// Libraries read a lambda's parameters from the type of its call.
template <class Tag, class Held, class R, class... A> struct Callable<Tag, Held, R(A...)> : Held {
  using Held::Held;
  OFFRAMP_HD R operator()(A... arguments) const {
    return PartsOf<Tag>::lambda(this->captures())(static_cast<A &&>(arguments)...);
  }
};

} // namespace detail

template <class Tag, class Held, class Signature> struct Closure : detail::Callable<Tag, Held, Signature> {
  using OfframpName = Types<Closure, Tag>;
  using detail::Callable<Tag, Held, Signature>::Callable;

  friend void translate_in_place(offramp_op *op, Closure &closure, const Closure &original) {
    closure.captures().to_device(op, original.captures());
  }
};

template <class Tag, class Maker, bool HasSignature = true, class Captures, class Own = detail::Parts<Maker, Captures>,
          size_t = sizeof(detail::ClosureKey<Tag>) + sizeof(detail::ClosureTie<Tag, Own>)>
auto closure(Captures &captures) {
  constexpr bool is_trivial =
      std::is_trivially_copy_constructible<Captures>::value && std::is_trivially_destructible<Captures>::value;
  using Lambda = std::conditional_t<HasSignature, decltype(Own::lambda(captures)), void>;
  using Held = detail::Holder<Tag, sizeof(Captures), alignof(Captures), is_trivial>;
  return Closure<Tag, Held, typename detail::SignatureOf<Lambda>::Type>(0, captures);
}

template <class... P> struct IsClosure<Closure<P...>> : std::true_type {};

template <class... P> void map_captures(offramp_op *op, unsigned flags, const Closure<P...> &closure) {
  closure.captures().map(op, flags);
}

template <class... P> Closure<P...> for_device(offramp_op *op, const Closure<P...> &original) {
  Closure<P...> closure = original;
  closure.captures().to_device(op, original.captures());
  return closure;
}

// A closure that a clause maps holds the host's addresses, so a kernel gets another copy.
template <class... P> const Closure<P...> &mapped(offramp_op *op, const Closure<P...> &original) {
  const Closure<P...> closure = for_device(op, original);
  return *copied(op, "lambda", &closure);
}

template <class... P> Closure<P...> &mapped(offramp_op *op, Closure<P...> &original) {
  return const_cast<Closure<P...> &>(mapped(op, static_cast<const Closure<P...> &>(original)));
}

} // namespace offramp
