/* The host runtime as translated code sees it. Valid C89 with GNU extensions, and C++. It includes no system header,
 * so that the user's feature macros still come first.
 *
 * A directive is one offramp_op: begin it, describe its clauses, run it, end it. Any failure stops the program with a
 * message that names the directive's file and line, and the variable if there is one. */
#ifndef OFFRAMP_H
#define OFFRAMP_H

#ifdef __cplusplus
extern "C" {
#endif

typedef __SIZE_TYPE__ offramp_size;
typedef __INT64_TYPE__ offramp_int;
typedef const volatile void *offramp_address;
typedef struct offramp_op offramp_op;

/* ---- Beginning and ending ---- */

enum offramp_model { OFFRAMP_OPENMP, OFFRAMP_OPENACC };

/* `name` is the kernel's for a compute construct, else the directive's. The strings must outlive the program. */
offramp_op *offramp_begin(int model, const char *file, int line, const char *name);

/* Undoes offramp_enter if it ran, waits for the work unless it is asynchronous, and frees `op`. */
void offramp_end(offramp_op *op);

/* ---- Clauses that say where and when. They come before any other call on `op`. ---- */

/* With a false condition a compute construct runs on the host and any other directive moves no data. */
void offramp_if(offramp_op *op, int condition);
void offramp_device(offramp_op *op, int device);
/* `queue` may be acc_async_noval or acc_async_sync. */
void offramp_async(offramp_op *op, offramp_int queue);
/* The work of `op` starts after what is now in the queue, or in all queues. */
void offramp_wait_queue(offramp_op *op, offramp_int queue);
void offramp_wait_all(offramp_op *op);
/* `awaited` promises that this thread calls offramp_taskwait before the next barrier. Without that promise, work is
 * deferred only outside host parallel regions, and only if the host library's waits lead to offramp_taskwait. */
void offramp_nowait(offramp_op *op, int awaited);
/* The same, for a caller that answers for those waits. */
void offramp_defer(offramp_op *op, int awaited);
void offramp_depend(offramp_op *op, int writes, offramp_address address);

/* Whether the directive acts on a device. If not, the work that `op` waits for is complete on return, and every call
 * below that moves data does nothing. */
int offramp_offloads(offramp_op *op);

/* Waits for the deferred OpenMP work that this host thread started. */
void offramp_taskwait(void);

/* ---- Data clauses: a list of items ---- */

enum offramp_flags {
  OFFRAMP_ALLOC = 0, /* Also `release` on the way out. */
  OFFRAMP_TO = 1,
  OFFRAMP_FROM = 2,
  OFFRAMP_TOFROM = 3,
  OFFRAMP_ALWAYS = 1 << 2,
  OFFRAMP_PRESENT = 1 << 3,     /* It is an error if the item is absent. */
  OFFRAMP_IF_PRESENT = 1 << 4,  /* An absent item is skipped: no_create, if_present. */
  OFFRAMP_DELETE = 1 << 5,      /* The dynamic reference count drops to zero: delete, finalize. */
  OFFRAMP_ZERO = 1 << 6,        /* New device memory is cleared. */
  OFFRAMP_IMPLICIT = 1 << 7,    /* No clause names the item. If part of it is present or listed, that part serves. */
  OFFRAMP_ATTACH_ONLY = 1 << 8, /* The item is a pointer to attach or detach. */
  OFFRAMP_HOLDER = 1 << 9,      /* The item's base pointer is a member that gets device storage too if it has none. */
  OFFRAMP_IF_CHANGED = 1 << 10  /* The item is copied back only if it differs, since it may be in read-only memory. */
};

/* Starts an item: the object at `address`. A pointer named here must last until offramp_end, since it is attached if it
 * gets device storage meanwhile. `name` must outlive the program. */
void offramp_item(offramp_op *op, unsigned flags, const char *name, offramp_address address, offramp_size bytes);

/* Narrows the last item to a section. `is_pointer` says that what the item is so far holds pointers to follow, not
 * arrays. A `length` of OFFRAMP_TO_END takes the rest of an array. Sections must be contiguous, except in updates and
 * where pointers are followed. */
void offramp_section(offramp_op *op, int is_pointer, offramp_size element_bytes, offramp_int lower, offramp_int length,
                     offramp_int stride);
#define OFFRAMP_TO_END (-__INT64_MAX__ - 1)

/* The object that offramp_item named is a member or element of the one at `container`. Items of one container share
 * one allocation, at their host offsets. `pointer`, if not null, is the pointer that holds `container`. */
void offramp_within(offramp_op *op, offramp_address container, offramp_address pointer);

/* Each element of the last item is mapped by `mapper`, which lists items of its own. */
typedef void (*offramp_mapper)(offramp_op *op, void *element);
void offramp_use_mapper(offramp_op *op, offramp_mapper mapper, offramp_size element_bytes);

/* Whether a kernel could not follow the pointer: it is not null, and leads to host memory that is not present. */
int offramp_is_unmapped(offramp_op *op, offramp_address pointer);

/* ---- Running a directive ---- */

/* Maps the items until offramp_end. */
void offramp_enter(offramp_op *op);
/* The same for a compute construct, whose copies nothing waits for before its kernels. They are in `file`, if any. */
void offramp_enter_region(offramp_op *op, const void *file);
void offramp_enter_data(offramp_op *op);
void offramp_exit_data(offramp_op *op);
void offramp_update(offramp_op *op);

/* The device address for a pointer's value or a variable's address, by the items of `op` first and the present table
 * second. It may lie outside the mapped section, as `a` does for `a[5:10]`. With no match it is `host` itself, or an
 * error that names `required` if that is not null. */
void *offramp_translate(offramp_op *op, offramp_address host, const char *required);

/* The device allocation that offramp_translate finds for `host`. False if there is none. */
int offramp_extent(offramp_op *op, offramp_address host, void **device_begin, void **device_end);

/* The same for a pointer that the device holds. Returns the host's pointer that corresponds to it, or null. */
void *offramp_device_extent(offramp_op *op, offramp_address device, void **device_begin, void **device_end);

/* Waits for the work of `op` so far, and copies bytes from the device. False if they are neither in mapped data nor in
 * the scratch memory of `op`. */
int offramp_fetch(offramp_op *op, void *host, offramp_address device, offramp_size bytes);

/* ---- Variables of static storage that live on the device ---- */

/* Marks a function that runs before the program's static constructors. CUDA's own library starts at priority 150. */
#define OFFRAMP_EARLY __attribute__((__constructor__(160)))

enum offramp_residence {
  OFFRAMP_RESIDENT,      /* On every device for the whole run, starting with the value that it has now. */
  OFFRAMP_RESIDENT_HERE, /* The same, seen from a file that does not define it: the value comes from the one that does.
                          */
  OFFRAMP_LINKED,        /* On a device while a clause maps it. */
  OFFRAMP_BORROWED,      /* Linked, and mapped for a kernel's duration by offramp_borrow_globals. */
  OFFRAMP_RESIDENT_SOON  /* Resident, in a file whose constructors have yet to run. Until it is registered as resident,
                          * a device's copy follows the host's value, unless the program has changed that copy. */
};

/* Called during static initialisation, by each file that knows the variable. `bytes` is 0 where the type is incomplete.
 * `slot`, if not null, is a `__constant__ void *` that holds the device address whenever a kernel runs. */
void offramp_register_global(int residence, const char *name, offramp_address host, offramp_size bytes,
                             const void *slot);

/* Adds an implicit tofrom item for the borrowed global at `slot`, or for all of them if `slot` is null. */
void offramp_borrow_globals(offramp_op *op, const void *slot);

/* Called during static initialisation for `requires unified_shared_memory`. */
void offramp_require_unified_memory(const char *file, int line);

/* ---- Kernels ---- */

/* What the clauses ask for; 0 leaves the choice to the launch. */
typedef struct offramp_request {
  offramp_int teams, thread_limit, threads, workers, lanes, dynamic_shared_bytes;
} offramp_request;

enum offramp_size_clause {
  OFFRAMP_TEAMS,
  OFFRAMP_THREAD_LIMIT,
  OFFRAMP_THREADS,
  OFFRAMP_WORKERS,
  OFFRAMP_LANES,
  OFFRAMP_DYNAMIC_SHARED
};

/* The largest value counts. One that is not positive is an error, except for no dynamic shared memory. */
void offramp_ask(offramp_op *op, int clause, offramp_int value);

/* The clauses, completed from the environment and from omp_set_num_teams and its kin. */
offramp_request offramp_requested(offramp_op *op);

typedef struct offramp_limits {
  int device, warp_size, multiprocessors, threads_per_multiprocessor;
  int threads_per_block;            /* For this kernel, given its registers. */
  offramp_size static_shared_bytes; /* What this kernel declares. */
  offramp_size shared_bytes;        /* Static and dynamic together, with the opt-in. */
  offramp_size memory_bytes;
} offramp_limits;

/* Asks the driver once for each kernel and device. */
offramp_limits offramp_limits_of(offramp_op *op, const void *kernel);

/* How many teams of this size the device runs at once. Asks the driver once for each size. */
unsigned offramp_resident_teams(offramp_op *op, const void *kernel, unsigned threads,
                                offramp_size dynamic_shared_bytes);

/* Called after the last item and before offramp_enter, for a listed variable that the one kernel of `op` only reduces
 * into. The runtime may then leave it unmapped. */
void offramp_expect_result(offramp_op *op, offramp_address host, offramp_size bytes);
#define OFFRAMP_RESULT_BYTES 16

/* Null if the variable is mapped after all. Otherwise the kernel must store its final value here. */
void *offramp_result(offramp_op *op, offramp_address host);

/* Pooled device memory that lasts until the work of `op` is complete. It starts as a copy of `host`, as it is now, if
 * that is not null. */
void *offramp_scratch(offramp_op *op, const char *name, offramp_address host, offramp_size bytes);

/* The same for the next launch alone. A region that launches in a loop gets its earlier memory back. */
void *offramp_launch_scratch(offramp_op *op, const char *name, offramp_size bytes);

/* A device counter that belongs to the stream of `op`. It is zero when a kernel starts, and the kernel leaves it so. */
unsigned *offramp_ticket(offramp_op *op);

/* Each file has one in constant memory, whose address stands for the file. The runtime fills it, and the file's slots,
 * at the file's first region on a device. */
typedef struct offramp_device_state {
  unsigned *locks; /* The device's one table of OFFRAMP_LOCKS words, all zero while no lock is held. */
  /* Null, or a table of OFFRAMP_PAGE_WORDS words that lists pages of coarse-grained memory. Each group of pages takes
   * the next word, in laps around the table. A word has a bit for each page, and the number of the lap above those. */
  const unsigned *coarse_pages;
  int number, count;
} offramp_device_state;
#define OFFRAMP_LOCKS 1024
#define OFFRAMP_PAGE_BYTES 4096
#define OFFRAMP_PAGES_PER_WORD 16
#define OFFRAMP_PAGE_WORDS (1 << 20)

/* Called during static initialisation by a file that other files' kernels may call. Such files open together. */
void offramp_register_linked_file(const void *file);

/* Says which file a slot is in, before offramp_register_global names it. Otherwise it waits for no region. */
void offramp_place_slot(const void *file, const void *slot);

/* Called during static initialisation by a file whose device functions recurse, to give threads a deeper stack. */
void offramp_expect_recursion(void);

/* A table of where the host's image starts and ends, then of the functions that device code may get pointers to. */
extern const char offramp_image_start[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
extern const char offramp_image_end[] __asm__("_end") __attribute__((visibility("hidden")));
#define OFFRAMP_HOST_CODE(slot, ...)                                                                                   \
  static const void *const offramp_host_code[] = {offramp_image_start, offramp_image_end, __VA_ARGS__};                \
  offramp_register_global(OFFRAMP_RESIDENT, "the table of functions", offramp_host_code, sizeof offramp_host_code, slot)

/* Chooses between the bodies that a function has for the two sides. Device code has 1 in its place. */
#define OFFRAMP_IN_KERNEL 0
#define OFFRAMP_HOST_ONLY __builtin_trap()

/* Stands before a region whose template g++ did not instantiate. It is not defined, so that an instance cannot link. */
int offramp_never_instantiated(void);

typedef struct offramp_dimensions {
  unsigned x, y, z;
} offramp_dimensions;

/* Queues the kernel, opting in to large dynamic shared memory if need be. The arguments are copied before it returns.
 * `name` and `line` are what the profile shows: one OpenACC `kernels` directive launches several. A null
 * name stands for the directive's own. */
void offramp_launch(offramp_op *op, const char *name, int line, const void *kernel, offramp_dimensions grid,
                    offramp_dimensions block, offramp_size dynamic_shared_bytes, void **arguments);

__attribute__((noreturn, format(printf, 2, 3))) void offramp_fail(offramp_op *op, const char *format, ...);

/* ---- The host version of a region ---- */

/* Whether the clauses ask for a team of this number. If so, omp_get_team_num answers with it on this thread until the
 * next call. */
int offramp_next_host_team(offramp_op *op, int team);

/* Host memory that lasts until offramp_end. It starts as a copy of `original` if that is not null. */
void *offramp_host_copy(offramp_op *op, offramp_address original, offramp_size bytes);

#ifdef __cplusplus
}
#endif

#include "offramp_clauses.h"

#endif
