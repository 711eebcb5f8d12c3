// The Fortran bindings of the OpenACC routines that take arrays, and of the OpenMP routines that concern devices.
// The former start with `ofr_`, since openacc_lib.h must fit them in 72 columns. The latter have the names that
// gfortran's own omp_lib calls, and hide the host library's.
#include "fortran.h"

#include "../../include/omp.h"
#include "../../include/openacc.h"

namespace offramp_host {
namespace {

// The bytes of `array`, unless `length` gives their number.
size_t bytes_of(const char *name, const Described &array, const Described *length) {
  offramp_fortran_follow();
  if (length) return value_of(*length);
  const fortran::Argument argument = argument_of(array);
  if (is_assumed_size(argument) || !is_contiguous(argument))
    fail(routine(name), "the array must be contiguous and of known size");
  size_t bytes = argument.element_bytes;
  for (int at = 0; at < argument.rank; at++) bytes *= argument.extent[at];
  return bytes;
}

int queue_of(const Described *queue) { return queue ? value_of(*queue) : int(acc_async_sync); }

// -1 means none in both languages.
int from_one(int index) { return index < 0 ? index : index + 1; }

void copy_text(const char *text, const Described &into) {
  const size_t length = text ? std::min(std::strlen(text), into.element_bytes) : 0;
  std::fill(std::copy_n(text, length, into.data), into.data + into.element_bytes, ' ');
}

} // namespace
} // namespace offramp_host

using namespace offramp_host;

extern "C" {

// `name_async(a, async)` gives its queue where `name_async(a, len, async)` has the length.
#define DATA_ROUTINE(name)                                                                                             \
  void ofr_##name(const Described *array, const Described *length) {                                                   \
    acc_##name(array->data, bytes_of("acc_" #name, *array, length));                                                   \
  }                                                                                                                    \
  void ofr_##name##_async(const Described *array, const Described *length, const Described *queue) {                   \
    if (!length && !queue) fail(routine("acc_" #name "_async"), "the queue is missing");                               \
    acc_##name##_async(array->data, bytes_of("acc_" #name, *array, queue ? length : nullptr),                          \
                       value_of(queue ? *queue : *length));                                                            \
  }
DATA_ROUTINE(copyin)
DATA_ROUTINE(create)
DATA_ROUTINE(copyout)
DATA_ROUTINE(copyout_finalize)
DATA_ROUTINE(delete)
DATA_ROUTINE(delete_finalize)
DATA_ROUTINE(update_device)
DATA_ROUTINE(update_self)
#undef DATA_ROUTINE

int ofr_is_present(const Described *array, const Described *length) {
  return acc_is_present(array->data, bytes_of("acc_is_present", *array, length)) != 0;
}

void *ofr_malloc(const Described *bytes) { return acc_malloc(value_of(*bytes)); }
void ofr_unmap_data(const Described *array) { acc_unmap_data(array->data); }

void ofr_map_data(const Described *array, void *device, const Described *bytes) {
  acc_map_data(array->data, device, value_of(*bytes));
}

void *ofr_deviceptr(const Described *array) {
  offramp_fortran_follow();
  return acc_deviceptr(array->data);
}

void ofr_memcpy_to_device(void *device, const Described *array, const Described *bytes, const Described *queue) {
  acc_memcpy_to_device_async(device, array->data, bytes_of("acc_memcpy_to_device", *array, bytes), queue_of(queue));
}

void ofr_memcpy_from_device(const Described *array, void *device, const Described *bytes, const Described *queue) {
  acc_memcpy_from_device_async(array->data, device, bytes_of("acc_memcpy_from_device", *array, bytes), queue_of(queue));
}

void ofr_memcpy_device(void *to, void *from, const Described *bytes, const Described *queue) {
  acc_memcpy_device_async(to, from, value_of(*bytes), queue_of(queue));
}

void ofr_memcpy_d2d(const Described *to, const Described *from, const Described *bytes, int to_device, int from_device,
                    const Described *queue) {
  const size_t count = bytes_of("acc_memcpy_d2d", *from, bytes);
  acc_memcpy_d2d_async(to->data, from->data, count, to_device, from_device, queue_of(queue));
}

int ofr_on_device(acc_device_t type) { return acc_on_device(type) != 0; }
int ofr_async_test(int queue) { return acc_async_test(queue) != 0; }
int ofr_async_test_all() { return acc_async_test_all() != 0; }
int ofr_async_test_device(int queue, int device) { return acc_async_test_device(queue, device) != 0; }
int ofr_async_test_all_device(int device) { return acc_async_test_all_device(device) != 0; }
void ofr_wait_on(int awaited, int queue, int device) { acc_wait_device_async(awaited, queue, device); }
int ofr_wait_any(int count, int *queues) { return from_one(acc_wait_any(count, queues)); }

int ofr_wait_any_device(int count, int *queues, int device) {
  return from_one(acc_wait_any_device(count, queues, device));
}

void ofr_get_property_string(int device, acc_device_t type, acc_device_property_t property, const Described *text) {
  copy_text(acc_get_property_string(device, type, property), *text);
}

#define QUERY(name)                                                                                                    \
  int name##_() { return name(); }
QUERY(omp_get_num_devices)
QUERY(omp_get_default_device)
QUERY(omp_get_initial_device)
QUERY(omp_get_device_num)
QUERY(omp_is_initial_device)
QUERY(omp_get_num_teams)
QUERY(omp_get_team_num)
QUERY(omp_get_max_teams)
QUERY(omp_get_teams_thread_limit)
#undef QUERY

#define SETTING(name)                                                                                                  \
  void name##_(const int *value) { name(*value); }                                                                     \
  void name##_8_(const long *value) { name(int(*value)); }
SETTING(omp_set_default_device)
SETTING(omp_set_num_teams)
SETTING(omp_set_teams_thread_limit)
#undef SETTING

int omp_target_memcpy_async_(void *to, const void *from, size_t bytes, size_t to_offset, size_t from_offset,
                             int to_device, int from_device, int count, omp_depend_t *dependences) {
  return omp_target_memcpy_async(to, from, bytes, to_offset, from_offset, to_device, from_device, count, dependences);
}

int omp_target_memcpy_rect_async_(void *to, const void *from, size_t element_bytes, int rank, const size_t *volume,
                                  const size_t *to_offsets, const size_t *from_offsets, const size_t *to_extents,
                                  const size_t *from_extents, int to_device, int from_device, int count,
                                  omp_depend_t *dependences) {
  return omp_target_memcpy_rect_async(to, from, element_bytes, rank, volume, to_offsets, from_offsets, to_extents,
                                      from_extents, to_device, from_device, count, dependences);
}

double omp_get_wtime_() { return omp_get_wtime(); }
double omp_get_wtick_() { return omp_get_wtick(); }
int omp_pause_resource_(const omp_pause_resource_t *kind, const int *device) {
  return omp_pause_resource(*kind, *device);
}
int omp_pause_resource_all_(const omp_pause_resource_t *kind) { return omp_pause_resource_all(*kind); }
}
