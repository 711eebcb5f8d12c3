// The host runtime as the launchers of a Fortran file see it.
#pragma once

#include "offramp.h"

namespace fortran {

constexpr int max_rank = 15;

// What the Fortran host says of one variable or value. It is `offramp_argument` of the module offramp_fortran.
struct Argument {
  char *data; // Null if it is absent, not allocated or not associated.
  long value, element_bytes, rank;
  long type; // As in ISO_Fortran_binding.h, without the kind; 0 if only the address is known.
  long lower[max_rank], extent[max_rank], stride[max_rank]; // Strides are in bytes.
};

enum TypeCode { integer_type = 1, logical_type, real_type, complex_type, character_type, derived_type };

// One dimension of gfortran's own descriptor, which allocatable and pointer arrays have.
struct Dimension {
  long stride, lower, upper;
};

// An entry of a data clause.
struct Item {
  const char *name = nullptr;
  const Argument *whole = nullptr, *section = nullptr;
  char *holder = nullptr, *descriptor = nullptr;
  offramp_mapper mapper = nullptr;
  unsigned flags = 0;
  bool is_update = false, yields = false, is_assumed_size = false, is_complete = false, is_extended = false;

  Item part(const Argument &argument) { return section = &argument, *this; }
  // It is an allocatable or pointer component of `object`, and is attached there.
  Item component_of(const Argument &object, long offset) {
    return holder = object.data, descriptor = holder + offset, *this;
  }
  Item with_mapper(offramp_mapper of_element) { return mapper = of_element, *this; }
  // Its dynamic type may have more bytes than the mapper knows of.
  Item extended() { return is_extended = true, *this; }
  Item implicit() { return flags |= OFFRAMP_IMPLICIT, *this; }
  // If a listed entry meets it, that entry alone says what is copied.
  Item unless_listed() { return yields = true, *this; }
  Item assumed_size() { return is_assumed_size = true, *this; }
  // No other name has more of its storage.
  Item complete() { return is_complete = true, *this; }
  Item for_update() { return is_update = true, *this; }
};

// What is done for the target of an allocatable or pointer module variable.
enum Duty {
  follow,           // It is on the device whenever it is allocated.
  borrow,           // Kernels that call procedures map it.
  attach_if_present // Such kernels only attach it.
};

// The device type and number that a thread's OpenACC directives use.
struct DeviceChoice {
  int type, number;
};

} // namespace fortran

extern "C" {

void offramp_fortran_item(offramp_op *op, unsigned flags, const fortran::Item *item);
// Lists what the allocatable or pointer at `descriptor` holds.
void offramp_fortran_target(offramp_op *op, unsigned flags, const char *name, void *descriptor, int rank,
                            offramp_size element_bytes, int is_allocatable, offramp_mapper mapper);
// Lists a section of that, or with no descriptor of an array that lies in the object.
void offramp_fortran_part(offramp_op *op, unsigned flags, const char *name, const fortran::Argument *section,
                          void *descriptor, int rank, offramp_mapper mapper);
// Leaves `op`, which may be null, open until the host calls offramp_close.
void offramp_fortran_keep(offramp_op *op);

// Called during static initialisation, or as a procedure starts.
void offramp_fortran_register(int duty, const char *name, void *descriptor, int rank, offramp_size element_bytes,
                              int is_allocatable);
// The variable ends, and with it what following it has put on the device.
void offramp_fortran_forget(void *descriptor);
// Catches up with the allocations of the variables that are followed.
void offramp_fortran_follow();
// Lists the targets that device procedures may reach.
void offramp_fortran_globals(offramp_op *op);

// Fails unless the argument is what the launcher was written for.
void offramp_fortran_check(const char *file, int line, const char *name, const fortran::Argument *argument, int type,
                           offramp_size element_bytes, int rank, int must_be_contiguous);
void offramp_fortran_unknown_procedure(const char *file, int line, const char *name);
// Gives OpenACC the default device of OpenMP, and returns what it had. With `may_be_openacc`, only if one was chosen.
fortran::DeviceChoice offramp_fortran_follow_openmp(const char *file, int line, int may_be_openacc);
void offramp_fortran_choose(fortran::DeviceChoice choice);
// Overwrites `value` with the device's copy of the scalar at `host`, if there is one.
void offramp_fortran_current(const void *host, void *value, offramp_size bytes);
}
