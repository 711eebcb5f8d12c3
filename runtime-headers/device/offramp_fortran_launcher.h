// What a launcher makes of the arguments that the Fortran host gives it.
#pragma once

#include "offramp_fortran_arrays.h"
#include "offramp_fortran_intrinsics.h"
#include "offramp_fortran_views.h"

#include <memory>
#include <vector>

namespace fortran {

template <class T>
constexpr TypeCode type_code = is_real<T>                     ? real_type
                               : std::is_integral<T>::value   ? integer_type
                               : offramp::IsComplex<T>::value ? complex_type
                                                              : derived_type;

// The entries that an iterator makes, and the arguments that they point to.
struct Items {
  std::unique_ptr<void, void (*)(void *)> arguments;
  std::vector<Item> all;
};

// While it lasts, the OpenACC directive that stands for a `do concurrent` runs on OpenMP's default device.
class DefaultDevice {
public:
  DefaultDevice(const char *file, int line, bool may_be_openacc)
      : before(offramp_fortran_follow_openmp(file, line, may_be_openacc)) {}
  DefaultDevice(const DefaultDevice &) = delete;
  ~DefaultDevice() { offramp_fortran_choose(before); }

private:
  DeviceChoice before;
};

// Each accessor checks that gfortran and offramp agree on the variable's type.
class Arguments {
public:
  Arguments(Argument *list, const char *file, int line) : list(list), file(file), line(line) {
    offramp_fortran_follow();
  }

  const Argument &operator[](int at) const { return list[at]; }
  bool exists(int at) const { return list[at].data; }
  long value(int at) const { return list[at].value; }
  long lower(int at, int dimension) const { return exists(at) ? list[at].lower[dimension] : 1; }
  long extent(int at, int dimension) const { return exists(at) ? count(list[at].extent[dimension]) : 0; }
  long length(int at) const { return exists(at) ? list[at].element_bytes : 0; }
  char &start(int at) const { return exists(at) ? *list[at].data : nothing<char>(); }

  template <class T> T &scalar(int at, const char *name) const {
    return exists(at) ? *data<T>(at, name, 0, false) : nothing<T>();
  }

  // The value that the device would see.
  template <class T> T current(int at, const char *name) const {
    T value = scalar<T>(at, name);
    if (exists(at)) offramp_fortran_current(list[at].data, &value, sizeof value);
    return value;
  }

  template <class T> T *elements(int at, const char *name, int rank) const { return data<T>(at, name, rank, true); }

  // Becomes the `Array` or the `Strided` that it initialises.
  struct AnyArray {
    const Arguments &arguments;
    int at;
    const char *name;
    long lower[max_rank];

    // With these lower bounds, for an array that the host passes without its own.
    template <class... Lower> AnyArray from(Lower... given) const { return {arguments, at, name, {long(given)...}}; }
    // Tells the plan that the declarations give the two one shape.
    template <class Other> AnyArray like(const Other &) const { return *this; }

    template <class T, class Layout> operator Captured<T, Layout>() const {
      constexpr bool is_contiguous = Captured<T, Layout>::is_contiguous;
      Placement<Layout::rank> placement;
      placement.first = reinterpret_cast<char *>(arguments.data<T>(at, name, Layout::rank, is_contiguous));
      long bytes = sizeof(T);
      for (int dimension = 0; dimension < Layout::rank; bytes *= placement.extent[dimension++]) {
        placement.lower[dimension] = lower[dimension];
        placement.extent[dimension] = arguments.extent(at, dimension);
        placement.bytes[dimension] = is_contiguous || !placement.first ? bytes : arguments[at].stride[dimension];
      }
      return Captured<T, Layout>(placement);
    }
  };

  AnyArray array(int at, const char *name) const {
    AnyArray found = {*this, at, name, {}};
    for (int dimension = 0; dimension < max_rank; dimension++)
      found.lower[dimension] = exists(at) && dimension < list[at].rank ? lower(at, dimension) : 1;
    return found;
  }

  // Which of these device procedures, counted from 1, the host's address of a procedure stands for.
  template <class... Address> int procedure(int at, const char *name, Address... addresses) const {
    const long known[] = {0, addresses...};
    const long *const found = std::find(known, std::end(known), value(at));
    if (found == std::end(known)) offramp_fortran_unknown_procedure(file, line, name);
    return int(found - known);
  }

  DefaultDevice default_device(bool may_be_openacc) const { return {file, line, may_be_openacc}; }

  Item item(int at, const char *name) const { return {name, &list[at]}; }

  // `item_of` is given the `count` arguments of each trip.
  template <class Function> Items each(int at, int count, Function item_of) const {
    Items items = {{list[at].data, free}, {}};
    for (long first = 0; first < list[at].value; first += count)
      items.all.push_back(item_of(Arguments(reinterpret_cast<Argument *>(list[at].data) + first, file, line)));
    return items;
  }

  // ---- use_device and its kin ----

  char *bytes(int at, const char *name) const {
    const Argument &own = list[at];
    offramp_fortran_check(file, line, name, &own, own.type, own.element_bytes, own.rank, true);
    return own.data;
  }
  char *address_in(int at) const { return exists(at) ? *reinterpret_cast<char **>(list[at].data) : nullptr; }

  // Leaves in the argument what the host needs to aim a pointer at the device's copy.
  void expose(int at, char *device) const {
    constexpr long assumed_extent = 1L << 30;
    Argument &own = list[at];
    if (!own.data) own = {};
    own.data = device;
    own.value = 1;
    for (int dimension = 0; dimension < own.rank; own.value *= own.extent[dimension++])
      if (own.extent[dimension] < 0) own.extent[dimension] = assumed_extent;
  }

private:
  Argument *list;
  const char *file;
  int line;

  // Stands in for a scalar that does not exist, which no valid region uses.
  template <class T> static T &nothing() {
    static T stand_in;
    return stand_in;
  }

  template <class T> T *data(int at, const char *name, int rank, bool must_be_contiguous) const {
    offramp_fortran_check(file, line, name, &list[at], type_code<T>, sizeof(T), rank, must_be_contiguous);
    return reinterpret_cast<T *>(list[at].data);
  }
};

// In a data clause, it keeps the construct open until the host ends it.
struct DataRegion {
  bool is_listed = false;

  // Where an `if` clause is false no item is listed, but the host still ends the construct.
  ~DataRegion() {
    if (!is_listed) offramp_fortran_keep(nullptr);
  }
};

// In a data clause, it stands for what device procedures may reach through allocatable and pointer module variables.
struct Globals {};

// In a data clause, it is device memory. Its host memory is never touched, and only gives it an address.
struct Scratch {
  size_t bytes;
  std::unique_ptr<char[]> memory;

  explicit Scratch(size_t size) : bytes(size + 1), memory(new char[bytes]) {}
  char *data() const { return memory.get(); }
};

// ---- For mappers ----

inline void map_element(offramp_op *op, unsigned flags, const char *name, void *first, size_t bytes,
                        size_t element_bytes = 0, offramp_mapper mapper = nullptr) {
  offramp_item(op, flags, name, first, bytes);
  if (mapper) offramp_use_mapper(op, mapper, element_bytes);
}

inline void map_target(offramp_op *op, unsigned flags, const char *name, void *pointer, int rank, size_t element_bytes,
                       offramp_mapper mapper) {
  offramp_fortran_target(op, flags, name, pointer, rank, element_bytes, false, mapper);
}

inline void map_allocatable(offramp_op *op, unsigned flags, const char *name, void *descriptor, int rank,
                            size_t element_bytes, offramp_mapper mapper) {
  offramp_fortran_target(op, flags, name, descriptor, rank, element_bytes, true, mapper);
}

// `descriptor`, if not null, is that of the array that `part` is a section of.
template <class T, int Rank>
void map_part(offramp_op *op, unsigned flags, const char *name, const Section<T, Rank> &part, void *descriptor,
              int rank, offramp_mapper mapper) {
  Argument section = {reinterpret_cast<char *>(part.data), 0, sizeof(T), Rank, 0, {}, {}, {}};
  for (int at = 0; at < Rank; at++) section.extent[at] = part.extents[at], section.stride[at] = part.strides[at];
  offramp_fortran_part(op, flags, name, &section, descriptor, rank, mapper);
}

// ---- Initialisers that tell the runtime of module variables and common blocks ----

inline int register_resident(const char *name, void *variable, size_t bytes) {
  return offramp_register_global(OFFRAMP_RESIDENT, name, variable, bytes, nullptr), 0;
}

#define OFFRAMP_DUTY(function, duty)                                                                                   \
  inline int function(const char *name, void *descriptor, int rank, size_t element_bytes, bool is_allocatable) {       \
    return offramp_fortran_register(duty, name, descriptor, rank, element_bytes, is_allocatable), 0;                   \
  }
OFFRAMP_DUTY(register_tracked, follow)
OFFRAMP_DUTY(register_mapped, borrow)
OFFRAMP_DUTY(register_attached, attach_if_present)
#undef OFFRAMP_DUTY

// For a local variable, whose descriptor ends with its procedure.
inline void track_allocation(bool starts, const char *name, void *descriptor, int rank, size_t element_bytes) {
  starts ? offramp_fortran_register(follow, name, descriptor, rank, element_bytes, true)
         : offramp_fortran_forget(descriptor);
}

} // namespace fortran
