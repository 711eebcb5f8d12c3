// How the host's variables become a kernel's arguments.
#pragma once

#include "offramp_sections.h"
#include "offramp_view.h"

#include <memory>
#include <offramp.h>

// A variable of static storage, on whichever side the code runs. The runtime keeps its device address in `slot`.
#define OFFRAMP_ON_DEVICE(slot, variable) (*static_cast<offramp::Object<decltype(variable)> *>(slot))
#define OFFRAMP_GLOBAL(slot, variable) OFFRAMP_EITHER(OFFRAMP_ON_DEVICE(slot, variable), variable)

namespace offramp {

template <class T> struct Unrestricted { using Type = T; };
template <class T> struct Unrestricted<T *__restrict__> { using Type = T *; };

// The type of a private copy of a variable that is declared as T.
template <class T> using Value = typename Unrestricted<Plain<T>>::Type;

// The same, but as constant as T is.
template <class T> using Copy = std::conditional_t<std::is_const<Object<T>>::value, const Value<T>, Value<T>>;

template <class T> struct IsNoReference {
  static_assert(!std::is_reference<T>::value, "offramp: threads share this reference, so its type must show the `&`");
  using Type = T;
};

// The type of a variable that moves to memory that threads share.
template <class T> using NoReference = typename IsNoReference<T>::Type;

// What a tag lists of the templates around its kernel, besides their types.
template <class...> struct Types;
template <class T, T> struct Constant;
template <template <class...> class> struct Template;

// `offramp_closure.h` has these for a lambda, whose captures may lead to other data.
template <class T> struct IsClosure : std::false_type {};
template <class T> void map_captures(offramp_op *, unsigned, const T &) {}

template <class T> const T &for_device(offramp_op *, const T &value) { return value; }

// Evaluates an expression for each member of a pack.
struct Each {
  template <class... Zeros> OFFRAMP_HD explicit Each(Zeros...) {}
};

// The device's copy of a mapped object. The host must not read it.
template <class T> T &mapped(offramp_op *op, T &object) {
  return *static_cast<T *>(offramp_translate(op, (offramp_address)std::addressof(object), nullptr));
}

// The simulator has one address for a function on both sides, so a pointer that comes from the host gets a mark.
#ifdef OFFRAMP_SIM
constexpr Count host_function_mark = Count(1) << 62;
#else
constexpr Count host_function_mark = 0;
#endif

// A pointer into mapped data as the device sees it. With a `name`, it is an error if it points to none.
template <class T> T *translated(offramp_op *op, T *pointer, const char *name = nullptr) {
  // offramp_dispatch.h finds the device's function where it is called.
  if (std::is_function<T>::value) return (T *)(pointer ? Count(pointer) | host_function_mark : 0);
  return (T *)offramp_translate(op, (offramp_address)pointer, name);
}

template <class T, int Rank, class Length>
View<T, Rank, Length> translated(offramp_op *op, View<T, Rank, Length> view, const char *name = nullptr) {
  return view.at(translated(op, view.data, name));
}

// A device copy of `length` elements that lasts as long as the directive's work.
template <class T> T *copied(offramp_op *op, const char *name, T *first, long long length = 1) {
  return (T *)offramp_scratch(op, name, (offramp_address)first, sizeof(T) * (length > 0 ? length : 0));
}

// Device memory for a variable that the kernels of one directive share.
template <class T> T &scratch(offramp_op *op, const char *name) {
  return *static_cast<T *>(offramp_scratch(op, name, nullptr, sizeof(T)));
}

// The value that firstprivate copies start from: in the argument itself if it is small.
template <class T, bool Small = sizeof(T) <= 256> struct Initial {
  mutable BytesOf<T> bytes;
  Initial(offramp_op *op, const char *, const T &value) : bytes(bit_cast<BytesOf<T>>(for_device(op, value))) {}
  __device__ T &get() const { return bytes.template as<T>(); }
};

template <class T> struct Initial<T, false> {
  T *copy;
  Initial(offramp_op *op, const char *name, const T &value) {
    const T &prepared = for_device(op, value);
    copy = const_cast<T *>(copied(op, name, &prepared));
  }
  __device__ T &get() const { return *copy; }
};

// ---- The implicit rules, for a variable whose type only the compiler knows ----

template <class T, bool = IsClosure<T>::value> struct IsSmallClosure : std::false_type {};
template <class T>
struct IsSmallClosure<T, true> : When<sizeof(T) <= 1024 && std::is_trivially_destructible<T>::value> {};

template <class T> using IsScalar = When<std::is_scalar<Value<T>>::value || IsSmallClosure<Value<T>>::value>;

// A scalar, a pointer or a lambda is passed by value, and anything else is mapped.
template <class T> using Implicit = std::conditional_t<IsScalar<T>::value, Copy<T>, Object<T> &>;

template <class T> void map_implicit(offramp_op *op, unsigned flags, const char *name, T &object) {
  if (std::is_const<std::remove_all_extents_t<T>>::value) flags |= OFFRAMP_IF_CHANGED;
  offramp_item(op, flags | OFFRAMP_IMPLICIT, name, (offramp_address)std::addressof(object), sizeof(T));
}

template <class T> void map_unless_scalar(offramp_op *op, unsigned flags, const char *name, T &object) {
  if (!IsScalar<T>::value) map_implicit(op, flags, name, object);
  map_captures(op, flags, object);
}

template <class T> void map_unless_pointer(offramp_op *op, unsigned flags, const char *name, T &object) {
  if (!std::is_pointer<Value<T>>::value) map_implicit(op, flags, name, object);
  map_captures(op, flags, object);
}

namespace detail {
template <class T> T *implicit(offramp_op *op, T *pointer, std::true_type) { return translated(op, pointer); }
template <class T> Value<T> implicit(offramp_op *op, T &scalar, std::true_type) { return for_device(op, scalar); }
template <class T> T &implicit(offramp_op *op, T &object, std::false_type) { return mapped(op, object); }

template <class T> T &private_copy(offramp_op *op, const char *name, T &object, std::true_type) {
  const Value<T> value = implicit(op, object, std::true_type());
  return *static_cast<Value<T> *>(offramp_scratch(op, name, &value, sizeof value));
}
template <class T> T &private_copy(offramp_op *op, const char *, T &object, std::false_type) {
  return mapped(op, object);
}
} // namespace detail

template <class T> decltype(auto) implicit(offramp_op *op, T &variable) {
  return detail::implicit(op, variable, IsScalar<T>());
}

// The same for a variable that the region's threads write and share: a scalar has one copy in device memory.
template <class T> T &implicit_shared(offramp_op *op, const char *name, T &variable) {
  return detail::private_copy(op, name, variable, IsScalar<T>());
}

// A variable that a clause names with a section, or maps: a pointer is passed by value, anything else by reference.
template <class T> using Base = std::conditional_t<std::is_pointer<Value<T>>::value, Copy<T>, Object<T> &>;

template <class T> decltype(auto) base(offramp_op *op, T &variable) {
  return detail::implicit(op, variable, std::is_pointer<Value<T>>());
}

// ---- Resources that a launch fills in ----

template <class T> Slices<T> slices(Owner owner, long long length, Memory memory = Memory::any) {
  return {Count(length > 0 ? length : 0), owner, memory, 0, ~0u, 0, nullptr};
}

template <class Storage> TeamStorage<Storage> team_storage() { return {slices<Storage>(Owner::team, 1)}; }

// For a reduction into `target`, which is on the device.
template <class T> Total<Plain<T>> total(T &target) { return {const_cast<Plain<T> *>(&target), nullptr, false, {}}; }

template <class T> void expect_result(offramp_op *op, T &variable) {
  offramp_expect_result(op, std::addressof(variable), sizeof(T));
}

// For a reduction into a variable of the host's.
template <class T> Total<Plain<T>> total(offramp_op *op, T &variable) {
  void *result = offramp_result(op, std::addressof(variable));
  if (!result) return total(mapped(op, variable));
  return {static_cast<Plain<T> *>(result), nullptr, true, bit_cast<ResultWords>(const_cast<Plain<T> &>(variable))};
}

// The base of an argument that has a say in which version of a kernel is launched.
struct Vote {
  bool allows_narrow;
};

// An array whose elements the narrow version loads `whole`.
template <class T> struct Aligned : Vote {
  T *pointer;

  operator T *() const { return pointer; }
};

template <class T> Aligned<T> aligned(T *pointer) {
  return {{reinterpret_cast<size_t>(pointer) % sizeof(T) == 0}, pointer};
}

// Marks a pointer or an array that nothing writes during the kernel, which lets loads take the read-only path.
template <class T> struct ReadOnly { T *pointer; };

template <class T> ReadOnly<T> read_only(T *pointer) { return {pointer}; }

} // namespace offramp
