// What the simulator offers to kernels beyond the vendors' built-ins, and what those built-ins rest on.
#pragma once

#include <stddef.h>
#include <type_traits>
#include <utility>

namespace offramp_sim {

bool in_kernel();

// Whether `pointer` is into the calling thread's private memory, where a GPU has no atomics.
bool is_local(const volatile void *pointer);
unsigned long long nanoseconds();
bool is_shared(const volatile void *pointer);

// A place in the source. Threads meet at a barrier only if they name the same site, so a wrapper should take
// `Site site = Site::here()` and pass it on; one that does not makes all its callers look alike.
struct Site {
  const char *file;
  int line;
  static constexpr Site here(const char *in_file = __builtin_FILE(), int at_line = __builtin_LINE()) {
    return {in_file, at_line};
  }
};

// The running block's memory for `key`, poisoned when the block first asks for it.
void *static_shared(const void *key, size_t bytes, size_t align);
void *dynamic_shared();

// Waits for the lanes in `mask` that have not returned, and orders their memory accesses, as an AMD wave does unasked.
void lockstep(unsigned long long mask);

// Notes whether this lane runs while the rest of its wave waits at a vote, and returns what was noted before.
bool set_turn(bool has_turn);

namespace detail {

struct Index {
  unsigned x, y, z;
};

enum class Shuffle { Index, Up, Down, Xor };

// Returns how many threads passed a true predicate.
int barrier(bool predicate, Site site);
void sync_lanes(unsigned mask);
unsigned long long shuffle(Shuffle kind, unsigned long long mask, unsigned long long bits, int operand, int width);
unsigned long long ballot(unsigned long long mask, bool predicate);
unsigned long long active_lanes();
void fence_block();
void fence_device();
void sleep();
[[noreturn]] void trap();
// Stops if the address is in memory that the host shares, where gfx90a's floating-point atomics do nothing.
void require_coarse_grained(const void *address);

struct Parameter {
  size_t size, align;
};

using Entry = void (*)();
using Invoker = void (*)(Entry entry, void *const *arguments);

// `parameters` ends with an entry of size 0.
const void *register_kernel(Entry entry, Invoker invoker, const Parameter *parameters);

// A GPU copies arguments as bytes and runs no constructor or destructor. The C++ ABI passes a class that has those by
// address, so the address of a plain copy stands in for it.
template <class T> struct Argument {
  struct Bytes {
    alignas(T) char bytes[sizeof(T)];
  };
  static constexpr bool by_value =
      __has_trivial_copy(T) && std::is_trivially_destructible<T>::value &&
      (std::is_trivially_move_constructible<T>::value || !std::is_move_constructible<T>::value);
  using Copy = std::conditional_t<by_value, T, Bytes>;
  using Passed = std::conditional_t<by_value, T, Bytes &&>;
};

template <class Indices, class... P> struct Call;
template <size_t... I, class... P> struct Call<std::index_sequence<I...>, P...> {
  __attribute__((no_sanitize("thread"))) static void invoke(Entry entry, void *const *arguments) {
    (void)arguments;
    reinterpret_cast<void (*)(typename Argument<P>::Passed...)>(entry)(
        typename Argument<P>::Copy(*static_cast<const typename Argument<P>::Copy *>(arguments[I]))...);
  }
};

} // namespace detail

// What the launch and function-attribute calls know a kernel by.
template <class... P> const void *kernel_handle(void (*kernel)(P...)) {
  static constexpr detail::Parameter parameters[] = {{sizeof(P), alignof(P)}..., {0, 0}};
  return detail::register_kernel(reinterpret_cast<detail::Entry>(kernel),
                                 detail::Call<std::index_sequence_for<P...>, P...>::invoke, parameters);
}

} // namespace offramp_sim
