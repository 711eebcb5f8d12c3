// Storage whose size or place is settled at launch, and private copies of array sections.
#pragma once

#include "offramp_reduce.h"
#include "offramp_view.h"

namespace offramp {

enum class Owner : unsigned char { team, worker, thread };
enum class Memory : unsigned char { any, shared_or_none, global };

// A kernel's parameter: room for `length` elements for each owner. A team's or worker's is in dynamic shared memory if
// the chip has enough; the rest is in global memory.
template <class T> struct Slices {
  Count length;
  Owner owner;
  Memory memory;
  unsigned lanes;
  unsigned shared_offset;
  size_t stride;
  unsigned char *global;

  // Null if it had to be in shared memory, and did not fit.
  __device__ T *mine() const {
    const unsigned group = owner == Owner::team ? blockDim.x : owner == Owner::worker ? lanes : 1;
    const size_t within_team = threadIdx.x / group * stride;
    if (shared_offset != ~0u) return reinterpret_cast<T *>(dynamic_shared() + shared_offset + within_team);
    if (!global) return nullptr;
    return reinterpret_cast<T *>(global + size_t(blockIdx.x) * (blockDim.x / group) * stride + within_team);
  }
};

// Static shared memory that variables may take; the primitives need some of the 48 KiB too.
constexpr size_t static_shared_budget = 44 * 1024;

// A kernel's parameter for the variables of a team whose total size only the compiler knows.
template <class Storage> struct TeamStorage {
  using IsStatic = When<sizeof(Storage) <= static_shared_budget>;
  Slices<Storage> slices;

  __device__ Storage &get() const { return get(IsStatic()); }

private:
  __device__ Storage &get(std::true_type) const { return shared<Storage, Storage>(); }
  __device__ Storage &get(std::false_type) const { return *slices.mine(); }
};

// A variable of a function's sequential code: the team's if it calls as one, else the thread's own.
template <class T, class Tag> struct CallersVariable {
  BytesOf<T> own;
  __device__ T &get(const Callers &callers) { return callers.size() > 1 ? shared<T, Tag>() : own.template as<T>(); }
};

// An array of run-time length in device code whose length the host cannot work out.
template <class T> class HeapArray {
  T *elements;

public:
  __device__ explicit HeapArray(Count length) : elements(static_cast<T *>(malloc(length * sizeof(T) + 1))) {
    if (elements) return;
    printf("offramp: the device heap has no room for an array of %llu bytes\n", length * sizeof(T));
    trap();
  }
  HeapArray(const HeapArray &) = delete;
  __device__ ~HeapArray() { free(elements); }
  __device__ T *mine() const { return elements; }
};

// ---- Copying ----

// The group for a thread that works on its own.
struct Alone {
  __device__ unsigned rank() const { return 0; }
  __device__ unsigned size() const { return 1; }
  __device__ void barrier(Site = Site::here()) const {}
};

template <class T> using Leaf = std::remove_cv_t<std::remove_all_extents_t<T>>;
template <class T> OFFRAMP_HD Leaf<T> *leaves(T *elements) { return (Leaf<T> *)elements; }
template <class T> OFFRAMP_HD Count leaf_count(T *, Count length) { return length * (sizeof(T) / sizeof(Leaf<T>)); }

// Constructs `length` elements as copies, the group's threads sharing the work.
template <class Group, class T, class From>
OFFRAMP_D void copy_elements(const Group &group, T *to, From *from, Count length) {
  for (Count k = group.rank(); k < leaf_count(to, length); k += group.size())
    new (leaves(to) + k) Leaf<T>(leaves(from)[k]);
}

template <class Group, class T, class From> OFFRAMP_D void copy_variable(const Group &group, T &to, const From &from) {
  copy_elements(group, __builtin_addressof(to), __builtin_addressof(from), 1);
}

// Runs the default constructor of each.
template <class Group, class T> OFFRAMP_D void construct(const Group &group, T *first, Count length) {
  for (Count k = group.rank(); k < leaf_count(first, length); k += group.size()) new (leaves(first) + k) Leaf<T>;
}

// Value-initialises a variable, even an array, from its leaf number `first` on.
template <class T> OFFRAMP_D void clear(T &variable, Count first = 0) {
  for (Count k = first; k < leaf_count(&variable, 1); k++) new (leaves(&variable) + k) Leaf<T>();
}

// Initialises an array as a list of its first elements does.
template <class T, size_t Length, size_t Given> OFFRAMP_D void start_with(T (&array)[Length], T (&first)[Given]) {
  static_assert(Given <= Length, "too many initialisers");
  copy_elements(Alone(), array, first, Given);
  clear(array, leaf_count(first, Given));
}

// Lets a variable be initialised where it lies, with no temporary on the stack.
template <class T> struct InPlace { Plain<T> value; };

// Assigns a variable, even an array.
template <class T, class From> OFFRAMP_HD void assign(T &to, From &from) {
  for (Count k = 0; k < leaf_count(&to, 1); k++) leaves(&to)[k] = leaves(&from)[k];
}

// What stands for a pointer whose section from `lower` now lives at `copy`. Unless `lower` is 0, that must be
// in global memory; see `Shifted`.
template <class T> OFFRAMP_HD T *rebased(T *copy, long long lower) { return copy - lower; }

// The same for a `Base` that may be an array.
template <class Base, class T, std::enable_if_t<std::is_array<Base>::value, int> = 0>
OFFRAMP_HD Base &rebased_as(T *copy, long long lower) {
  return *reinterpret_cast<Base *>(copy - lower);
}
template <class Base, class T, std::enable_if_t<!std::is_array<Base>::value, int> = 0>
OFFRAMP_HD T *rebased_as(T *copy, long long lower) {
  return copy - lower;
}

// ---- Reductions over sections ----

template <class T> struct Section {
  T *first;
  Count length;

  __device__ Count count() const { return leaf_count(first, length); }

  // Gives `copy` the operator's initial value. The group's threads share the work.
  template <class Op, class Group> __device__ T *start(const Group &group, T *copy) const {
    for (Count k = group.rank(); k < count(); k += group.size()) leaves(copy)[k] = initial<Op>(leaves(first)[k]);
    return copy;
  }

  // Combines one copy, which the group's threads share, into the section.
  template <class Op, class Group> __device__ void merge(const Group &group, T *copy) const {
    for (Count k = group.rank(); k < count(); k += group.size()) {
      const Leaf<T> value = leaves(copy)[k], untouched = initial<Op>(leaves(first)[k]);
      if (!same_bytes(value, untouched)) accumulate<Op>(leaves(first)[k], value);
    }
  }

  // Combines the copies that each of the group's threads has into the section.
  template <class Op, class Group> __device__ void reduce(const Group &group, T *copy, Site site = Site::here()) const {
    for (Count k = 0; k < count(); k++) reduce_into<Op>(group, leaves(first)[k], leaves(copy)[k], site);
  }

private:
  OFFRAMP_D static bool same_bytes(const Leaf<T> &left, const Leaf<T> &right) {
    using Word = detail::WordFor<Leaf<T>>;
    return std::is_arithmetic<Leaf<T>>::value && sizeof left <= 8 && bit_cast<Word>(left) == bit_cast<Word>(right);
  }
};

template <class T> OFFRAMP_HD Section<T> section(T *base, long long lower, long long length) {
  return {base + lower, Count(length > 0 ? length : 0)};
}

template <class T, class Rest>
OFFRAMP_HD Section<T> section(PartlyPrivate<T, Rest> base, long long lower, long long length) {
  return section(&base[lower], 0, length);
}
template <class T> OFFRAMP_HD Section<T> section(Shifted<T> base, long long lower, long long length) {
  return section(base.first, lower - base.lower, length);
}

// What a subscript of an array or a pointer gives.
template <class T> using Pointee = Object<decltype(any<T>()[0])>;

} // namespace offramp
