// How the Fortran host describes variables to a launcher: the procedures of the module offramp_fortran.
#include "fortran.h"

#include "../../include/omp.h"
#include "../../include/openacc.h"

namespace offramp_host {

// Where an intrinsic's result has allocated an array, gfortran 12 leaves the unit of its strides unset.
static void close_up(fortran::Argument &array) {
  for (long at = 0, bytes = array.element_bytes; at < array.rank; bytes *= array.extent[at++]) array.stride[at] = bytes;
}

fortran::Argument argument_of(const Described &described) {
  fortran::Argument argument{
      described.data, 0, long(described.element_bytes), described.rank, described.type & 0xff, {}, {}, {}};
  for (int at = 0; at < described.rank; at++) {
    argument.lower[at] = 1;
    // An empty array can have any extent below zero too, but only -1 in the last dimension can mean `*`.
    const bool may_be_open = at + 1 == described.rank && described.dim[at].extent == -1;
    argument.extent[at] = may_be_open ? -1 : std::max(described.dim[at].extent, 0L);
    argument.stride[at] = described.dim[at].stride;
  }
  if (argument.rank && argument.stride[0] == 0) close_up(argument);
  return argument;
}

long value_of(const Described &described) {
  const int type = described.type & 0xff;
  if (described.rank || (type != fortran::integer_type && type != fortran::logical_type))
    fail(routine("Fortran"), "a clause or a routine was given something other than an integer or a logical scalar");
  switch (described.element_bytes) {
  case 1: return *reinterpret_cast<const signed char *>(described.data);
  case 2: return *reinterpret_cast<const short *>(described.data);
  case 4: return *reinterpret_cast<const int *>(described.data);
  default: return *reinterpret_cast<const long *>(described.data);
  }
}

bool is_contiguous(const fortran::Argument &array) {
  if (std::find(array.extent, array.extent + array.rank, 0) != array.extent + array.rank) return true;
  long bytes = array.element_bytes;
  for (int at = 0; at < array.rank; bytes *= array.extent[at++])
    if (array.extent[at] != 1 && array.stride[at] != bytes) return false;
  return true;
}

} // namespace offramp_host

using namespace offramp_host;

extern "C" {

void offramp_pass(fortran::Argument *argument, const Described *object, const long *lower) {
  if (!object || !object->data) return;
  *argument = argument_of(*object);
  if (lower) std::copy_n(lower, argument->rank, argument->lower);
}

void offramp_pass_allocatable(fortran::Argument *argument, const Described *object, const long *lower) {
  offramp_pass(argument, object, lower);
  if (argument->data) close_up(*argument);
}

void offramp_pass_value(fortran::Argument *argument, const Described *value) { argument->value = value_of(*value); }

void offramp_locate(fortran::Argument *argument, long address, long bits, const Described *lower, const long *extent) {
  *argument = {reinterpret_cast<char *>(address), 0, bits / 8, lower ? lower->dim[0].extent : 0, 0, {}, {}, {}};
  for (long at = 0; at < argument->rank; at++) {
    argument->lower[at] = reinterpret_cast<const long *>(lower->data)[at];
    argument->extent[at] = extent[at];
    argument->stride[at] = argument->element_bytes;
  }
}

void offramp_step(fortran::Argument *argument, long dimension, long next) {
  argument->stride[dimension - 1] = reinterpret_cast<char *>(next) - argument->data;
}

// `value` counts the arguments and `rank` is the room for them. The launcher frees the memory.
void offramp_append(fortran::Argument *all, const fortran::Argument *trip, long count) {
  if (!all->data || all->value + count > all->rank) {
    all->rank = 2 * (all->value + count) + 1;
    all->data = static_cast<char *>(std::realloc(all->data, all->rank * sizeof *trip));
    if (!all->data) fail(routine("iterator"), "the host has no memory for the items");
  }
  std::copy_n(trip, count, reinterpret_cast<fortran::Argument *>(all->data) + all->value);
  all->value += count;
}

void offramp_fortran_check(const char *file, int line, const char *name, const fortran::Argument *argument, int type,
                           offramp_size element_bytes, int rank, int must_be_contiguous) {
  if (!argument->data) return;
  const Site site{file, line, "Fortran"};
  // In C++ a logical is an integer, and strings and C addresses are structures.
  const auto in_cxx = [](long own) -> long {
    if (own == fortran::logical_type) return fortran::integer_type;
    return own >= fortran::character_type ? long(fortran::derived_type) : own;
  };
  const long found = in_cxx(argument->type);
  // The dynamic type of a `class` object may extend the declared one.
  const bool has_type = found ? found == in_cxx(type) && size_t(argument->element_bytes) == element_bytes
                              : size_t(argument->element_bytes) >= element_bytes;
  if (!has_type || argument->rank != rank)
    fail(site,
         "gfortran gives '%s' another type, kind or rank than offramp did (%ld bytes and rank %ld, not %zu and %d)",
         name, argument->element_bytes, argument->rank, element_bytes, rank);
  if (must_be_contiguous && rank && (!is_contiguous(*argument) || size_t(argument->element_bytes) != element_bytes))
    fail(site, "'%s' must be contiguous here", name);
}

void offramp_fortran_unknown_procedure(const char *file, int line, const char *name) {
  fail({file, line, "Fortran"},
       "'%s' stands for a procedure that this file does not know on the device; it must be a public one with "
       "`routine seq` or `declare target`, which this file defines or uses",
       name);
}

// gfortran passes a `class(*)` object as its address and its vtable, which starts with the hash of its type.
void __offramp_fortran_MOD_offramp_pass_type(fortran::Argument *argument, const int *const *object) {
  argument->value = *object[1];
}

fortran::DeviceChoice offramp_fortran_follow_openmp(const char *file, int line, int may_be_openacc) {
  HostThread &thread = this_thread();
  const fortran::DeviceChoice before{thread.acc_type, thread.acc_device};
  const int wanted = omp_default_device();
  if (may_be_openacc && wanted == 0) return before;
  const bool is_host = wanted == omp_initial_device || wanted == omp_get_initial_device();
  const bool was_host = before.type == acc_device_host;
  if (may_be_openacc && (was_host ? !is_host : before.number != 0 && before.number != wanted))
    fail({file, line, "do concurrent"}, "OpenMP and OpenACC have been given different default devices");
  offramp_fortran_choose({is_host ? acc_device_host : acc_device_not_host, is_host ? before.number : wanted});
  return before;
}

void offramp_fortran_choose(fortran::DeviceChoice choice) {
  this_thread().acc_type = acc_device_t(choice.type);
  this_thread().acc_device = choice.number;
}

void offramp_fortran_current(const void *host, void *value, offramp_size bytes) {
  void *const object = const_cast<void *>(host);
  if (acc_get_device_type() == acc_device_host || !acc_is_present(object, bytes)) return;
  acc_wait_all();
  acc_memcpy_from_device(value, acc_deviceptr(object), bytes);
}
}
