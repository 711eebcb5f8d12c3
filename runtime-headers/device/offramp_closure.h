// A lambda that a template hands to device code. Compilers lay out captures as they please, and nvcc cannot name a
// lambda's type in a kernel's. So the captures travel in a struct, from which each side makes the lambda again.
#pragma once

#include "offramp_arguments.h"

#include <cstring>
#include <utility>

namespace offramp {

// ---- Captures. `get` is what the lambda sees, and `to_device` makes that valid in a kernel. ----

namespace detail {

template <class T> void translate_in_place(offramp_op *, T &) {}
template <class T> void translate_in_place(offramp_op *op, T *&pointer) { pointer = translated(op, pointer); }

template <class T> struct Stored {
  mutable T value;
  // nvcc binds no `const T &` to a restrict pointer.
  template <class Original> explicit Stored(const Original &original) : value(original) {}
};

template <class T, size_t Length> struct Stored<T[Length]> {
  mutable T value[Length];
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
  void to_device(offramp_op *op) {
    using detail::translate_in_place;
    translate_in_place(op, this->value);
  }
};

// What the lambda may change must be on the device. Anything else is copied there if it is not.
template <class T, bool Changes> struct ByReference {
  static constexpr bool is_small = !Changes && IsScalar<T>::value;
  const char *name;
  T *address;
  mutable std::conditional_t<is_small, Value<T>, char> copy;

  OFFRAMP_HD T &get() const { return is_small && !address ? *(T *)&copy : *address; }
  void map(offramp_op *op, unsigned flags) const {
    if (Changes) map_implicit(op, flags | OFFRAMP_TOFROM, name, *address);
    map_captures(op, flags, *address);
  }
  void to_device(offramp_op *op) {
    void *begin, *end;
    const bool is_rebuilt = !Changes && (std::is_pointer<Value<T>>::value || IsClosure<Value<T>>::value);
    if (Changes || (!is_rebuilt && offramp_extent(op, (offramp_address)address, &begin, &end)))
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
template <class T> ByCopy<Value<T>> by_mutable_copy(T &&value) { return ByCopy<Value<T>>(value); }

template <bool Changes, class T> ByReference<T, Changes> by_reference(const char *name, T &object) {
  return {name, std::addressof(object), {}};
}

namespace detail {

template <size_t Index, class Capture> struct Slot { Capture capture; };

template <size_t Index, class Capture> const Capture &slot(const Slot<Index, Capture> &);

template <class Indices, class... C> struct Captures;

template <size_t... Index, class... C> struct Captures<std::index_sequence<Index...>, C...> : Slot<Index, C>... {
  explicit Captures(C... each) : Slot<Index, C>{std::move(each)}... {}

  template <class Maker> OFFRAMP_HD auto lambda() const { return Maker::with(Slot<Index, C>::capture.get()...); }

  void map(offramp_op *op, unsigned flags) const {
    const int each[] = {(Slot<Index, C>::capture.map(op, flags), 0)..., 0};
    (void)each, (void)op, (void)flags;
  }
  void to_device(offramp_op *op) {
    const int each[] = {(Slot<Index, C>::capture.to_device(op), 0)..., 0};
    (void)each, (void)op;
  }
};

} // namespace detail

template <class... C> auto captures(C... each) {
  return detail::Captures<std::index_sequence_for<C...>, C...>(std::move(each)...);
}

template <class Captures, size_t Index> using Captured = decltype(detail::slot<Index>(std::declval<Captures>()).get());

// ---- The closure ----

// `Maker::with` takes the captures and returns the lambda. `Tag` stands for this type in the names of kernels.
template <class Tag, class Maker, class Captures> struct Closure {
  using OfframpName = Types<Closure, Tag>;
  Captures captures;

  template <class... A> OFFRAMP_HD decltype(auto) operator()(A &&...arguments) const {
    return captures.template lambda<Maker>()(static_cast<A &&>(arguments)...);
  }
  friend void translate_in_place(offramp_op *op, Closure &closure) { closure.captures.to_device(op); }
};

template <class Tag, class Maker, class Captures> Closure<Tag, Maker, Captures> closure(Captures &captures) {
  return {std::move(captures)};
}

template <class... P> struct IsClosure<Closure<P...>> : std::true_type {};

template <class... P> void map_captures(offramp_op *op, unsigned flags, const Closure<P...> &closure) {
  closure.captures.map(op, flags);
}

template <class... P> Closure<P...> for_device(offramp_op *op, const Closure<P...> &original) {
  Closure<P...> closure = original;
  closure.captures.to_device(op);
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
