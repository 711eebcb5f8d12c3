// The routines of omp.h that concern devices. They hide the host library's, which knows nothing of ours.
#include "op.h"

#include "../../include/omp.h"

#include <cerrno>
#include <climits>
#include <ctime>

// libomp has this entry point too.
extern "C" void GOMP_taskwait() __attribute__((weak));

using namespace offramp_host;

// Calls the host library's routine `name`, or gives `otherwise` if there is none.
#define HOST_LIBRARY(name, otherwise, ...)                                                                             \
  [&] {                                                                                                                \
    static const auto hidden = reinterpret_cast<decltype(&name)>(host_library_routine(#name));                         \
    return hidden ? hidden(__VA_ARGS__) : otherwise;                                                                   \
  }()

namespace {

// The team that the host version of a region is running. Threads that it starts have none, and take the latest.
struct HostTeam {
  int number, count;
};
thread_local HostTeam own_team;
std::atomic<HostTeam> latest_team{HostTeam{}};

HostTeam host_team() {
  return own_team.count || HOST_LIBRARY(omp_get_thread_num, 0) == 0 ? own_team : latest_team.load();
}
std::atomic<int> chosen_teams, chosen_thread_limit;

bool is_host(int number) { return number == omp_initial_device || number == device_count(); }

bool is_valid(const char *name, int number) {
  if (number == omp_invalid_device) fail(routine(name), "the device is omp_invalid_device");
  return number >= omp_initial_device && number <= device_count();
}

double seconds(const timespec &time) { return time.tv_sec + time.tv_nsec * 1e-9; }

// One side of a rectangular copy.
struct Side {
  Address start;
  const size_t *offsets, *dimensions;

  size_t pitch(size_t element_bytes, int dimension, int rank) const {
    while (++dimension < rank) element_bytes *= dimensions[dimension];
    return element_bytes;
  }
};

class Copier {
public:
  Copier(const char *name, int to, int from)
      : op(OFFRAMP_OPENMP, name,
           !is_host(from) ? from
           : !is_host(to) ? to
                          : omp_initial_device),
        peer(to), move(is_host(from) ? Move::ToDevice
                       : is_host(to) ? Move::ToHost
                       : to == from  ? Move::OnDevice
                                     : Move::ToPeer) {}

  void copy_rows(Address to, Address from, size_t bytes, size_t rows = 1, size_t to_pitch = 0, size_t from_pitch = 0) {
    if (offramp_offloads(op))
      return op->work.add({move, op->site.name, to, from, bytes, nullptr, rows, to_pitch, from_pitch, peer});
    for (size_t row = 0; bytes && row < rows; row++)
      std::memmove(pointer_to(to + row * to_pitch), pointer_to(from + row * from_pitch), bytes);
  }

  void copy_box(Side to, Side from, size_t element_bytes, const size_t *volume, int dimension, int rank) {
    const size_t to_pitch = to.pitch(element_bytes, dimension, rank);
    const size_t from_pitch = from.pitch(element_bytes, dimension, rank);
    to.start += to.offsets[dimension] * to_pitch;
    from.start += from.offsets[dimension] * from_pitch;
    if (dimension == rank - 1) return copy_rows(to.start, from.start, volume[dimension] * element_bytes);
    if (dimension == rank - 2)
      return copy_rows(to.start + to.offsets[rank - 1] * element_bytes,
                       from.start + from.offsets[rank - 1] * element_bytes, volume[rank - 1] * element_bytes,
                       volume[dimension], to_pitch, from_pitch);
    for (size_t index = 0; index < volume[dimension]; index++, to.start += to_pitch, from.start += from_pitch)
      copy_box(to, from, element_bytes, volume, dimension + 1, rank);
  }

private:
  const RoutineOp op;
  const int peer;
  const Move move;
};

// Depend objects are the host library's own, so a copy that has any waits for all sibling tasks.
void await_depend_objects(int count) {
  if (count <= 0) return;
  if (GOMP_taskwait) GOMP_taskwait();
  offramp_taskwait();
}

int pause_host(omp_pause_resource_t kind) { return HOST_LIBRARY(omp_pause_resource_all, 0, kind); }

} // namespace

int omp_get_num_devices() noexcept { return device_count(); }
int omp_get_default_device() noexcept { return omp_default_device(); }
void omp_set_default_device(int device_num) noexcept { set_omp_default_device(device_num); }
int omp_get_initial_device() noexcept { return device_count(); }
int omp_get_device_num() noexcept { return device_count(); }
int omp_is_initial_device() noexcept { return true; }

int omp_pause_resource(omp_pause_resource_t kind, int device_num) noexcept {
  if (!is_valid(__func__, device_num)) return EINVAL;
  if (is_host(device_num)) return pause_host(kind);
  if (Device *device = opened_device(device_num)) device->pool.reclaim(routine(__func__));
  return 0;
}

int omp_pause_resource_all(omp_pause_resource_t kind) noexcept {
  for (int number = 0; number < device_count(); number++) omp_pause_resource(kind, number);
  return pause_host(kind);
}

int offramp_next_host_team(offramp_op *op, int team) {
  const int teams = std::max<offramp_int>(offramp_requested(op).teams, 1);
  latest_team = own_team = {team, team < teams ? teams : 0};
  return team < teams;
}

int omp_get_num_teams() noexcept { return host_team().count ? host_team().count : HOST_LIBRARY(omp_get_num_teams, 1); }
int omp_get_team_num() noexcept { return host_team().count ? host_team().number : HOST_LIBRARY(omp_get_team_num, 0); }

void omp_set_num_teams(int num_teams) noexcept {
  if (num_teams < 1) return;
  chosen_teams = num_teams;
  HOST_LIBRARY(omp_set_num_teams, void(), num_teams);
}

void omp_set_teams_thread_limit(int thread_limit) noexcept {
  if (thread_limit < 1) return;
  chosen_thread_limit = thread_limit;
  HOST_LIBRARY(omp_set_teams_thread_limit, void(), thread_limit);
}

int omp_get_max_teams() noexcept { return chosen_teams ? chosen_teams.load() : environment().teams; }

int omp_get_teams_thread_limit() noexcept {
  return chosen_thread_limit ? chosen_thread_limit.load() : environment().teams_thread_limit;
}

// Weak, because programs that are built without OpenMP often define these two themselves.
__attribute__((weak)) double omp_get_wtime() noexcept {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return seconds(now);
}

__attribute__((weak)) double omp_get_wtick() noexcept {
  timespec tick;
  clock_getres(CLOCK_MONOTONIC, &tick);
  return seconds(tick);
}

void *llvm_omp_target_dynamic_shared_alloc() noexcept { return nullptr; }

void *omp_target_alloc(size_t size, int device_num) noexcept {
  if (!is_valid(__func__, device_num) || !size) return nullptr;
  if (is_host(device_num)) return std::malloc(size);
  return open_device(routine(__func__), device_num).allocate(routine(__func__), size);
}

void omp_target_free(void *device_ptr, int device_num) noexcept {
  if (!device_ptr) return;
  if (is_host(device_num)) return std::free(device_ptr);
  if (!open_device(routine(__func__), device_num).free(device_ptr))
    fail(routine(__func__), "%p is not memory that omp_target_alloc gave for device %d", device_ptr, device_num);
}

void *omp_get_mapped_ptr(const void *ptr, int device_num) noexcept {
  if (!is_valid(__func__, device_num) || !ptr) return nullptr;
  if (is_host(device_num)) return const_cast<void *>(ptr);
  const RoutineOp op(OFFRAMP_OPENMP, __func__, device_num);
  return present_address(*op, {address_of(ptr), address_of(ptr)});
}

int omp_target_is_present(const void *ptr, int device_num) noexcept {
  return omp_get_mapped_ptr(ptr, device_num) != nullptr;
}

int omp_target_is_accessible(const void *ptr, size_t, int device_num) noexcept {
  if (!is_valid(__func__, device_num)) return false;
  if (ManagedHeap::owns(address_of(ptr))) return true;
  return is_host(device_num) || open_device(routine(__func__), device_num).reaches_host_memory(routine(__func__));
}

int omp_target_associate_ptr(const void *host_ptr, const void *device_ptr, size_t size, size_t device_offset,
                             int device_num) noexcept {
  if (!is_valid(__func__, device_num) || is_host(device_num) || !host_ptr || !device_ptr || !size) return EINVAL;
  const RoutineOp op(OFFRAMP_OPENMP, __func__, device_num);
  const Range host{address_of(host_ptr), address_of(host_ptr) + size};
  return complete_items(*op) && associate(*op, host, address_of(device_ptr) + device_offset) ? 0 : EINVAL;
}

int omp_target_disassociate_ptr(const void *ptr, int device_num) noexcept {
  if (!is_valid(__func__, device_num) || is_host(device_num)) return EINVAL;
  const RoutineOp op(OFFRAMP_OPENMP, __func__, device_num);
  return complete_items(*op) && disassociate(*op, address_of(ptr)) ? 0 : EINVAL;
}

int omp_target_memcpy(void *dst, const void *src, size_t length, size_t dst_offset, size_t src_offset,
                      int dst_device_num, int src_device_num) noexcept {
  if (!is_valid(__func__, dst_device_num) || !is_valid(__func__, src_device_num)) return EINVAL;
  if (length && (!dst || !src)) return EINVAL;
  Copier(__func__, dst_device_num, src_device_num)
      .copy_rows(address_of(dst) + dst_offset, address_of(src) + src_offset, length);
  return 0;
}

int omp_target_memcpy_rect(void *dst, const void *src, size_t element_size, int num_dims, const size_t *volume,
                           const size_t *dst_offsets, const size_t *src_offsets, const size_t *dst_dimensions,
                           const size_t *src_dimensions, int dst_device_num, int src_device_num) noexcept {
  if (!dst && !src) return INT_MAX; // How many dimensions are supported.
  if (!is_valid(__func__, dst_device_num) || !is_valid(__func__, src_device_num)) return EINVAL;
  if (!dst || !src || num_dims < 1 || !volume || !dst_offsets || !src_offsets || !dst_dimensions || !src_dimensions)
    return EINVAL;
  for (int inner = 1; inner < num_dims; inner++)
    if (volume[inner] > dst_dimensions[inner] || volume[inner] > src_dimensions[inner]) return EINVAL;
  Copier(__func__, dst_device_num, src_device_num)
      .copy_box({address_of(dst), dst_offsets, dst_dimensions}, {address_of(src), src_offsets, src_dimensions},
                element_size, volume, 0, num_dims);
  return 0;
}

int omp_target_memcpy_async(void *dst, const void *src, size_t length, size_t dst_offset, size_t src_offset,
                            int dst_device_num, int src_device_num, int depobj_count, omp_depend_t *) noexcept {
  await_depend_objects(depobj_count);
  return omp_target_memcpy(dst, src, length, dst_offset, src_offset, dst_device_num, src_device_num);
}

int omp_target_memcpy_rect_async(void *dst, const void *src, size_t element_size, int num_dims, const size_t *volume,
                                 const size_t *dst_offsets, const size_t *src_offsets, const size_t *dst_dimensions,
                                 const size_t *src_dimensions, int dst_device_num, int src_device_num, int depobj_count,
                                 omp_depend_t *) noexcept {
  await_depend_objects(depobj_count);
  return omp_target_memcpy_rect(dst, src, element_size, num_dims, volume, dst_offsets, src_offsets, dst_dimensions,
                                src_dimensions, dst_device_num, src_device_num);
}
