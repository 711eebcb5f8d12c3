// The little that differs between CUDA, HIP and the simulator. The build defines OFFRAMP_CUDA or OFFRAMP_HIP, and
// OFFRAMP_SIM as well when the simulator stands in for that vendor.
#pragma once

#include "offramp_vendor.h"

#include <new>
#include <stdio.h>
#include <stdlib.h>
#include <type_traits>

#define OFFRAMP_HD __host__ __device__ inline
#define OFFRAMP_D __device__ inline

// Whether this pass of the compiler may name device built-ins. The simulator compiles both sides in one pass.
#if defined(OFFRAMP_SIM) || defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define OFFRAMP_DEVICE_PASS 1
#else
#define OFFRAMP_DEVICE_PASS 0
#endif

// Whether this pass may name host-only functions.
#if defined(OFFRAMP_SIM) || !OFFRAMP_DEVICE_PASS
#define OFFRAMP_HOST_PASS 1
#else
#define OFFRAMP_HOST_PASS 0
#endif

// Open the two bodies of a function that works differently on each side.
#ifdef OFFRAMP_SIM
#define OFFRAMP_ON_THE_DEVICE if (!__builtin_is_constant_evaluated() && offramp_sim::in_kernel())
#define OFFRAMP_ON_THE_HOST else
#else
#define OFFRAMP_ON_THE_DEVICE
#define OFFRAMP_ON_THE_HOST
#endif

// One expression for the device and one for the host.
#ifdef OFFRAMP_SIM
#define OFFRAMP_EITHER(device, host)                                                                                   \
  (!__builtin_is_constant_evaluated() && offramp_sim::in_kernel() ? (device) : (host))
#elif OFFRAMP_DEVICE_PASS
#define OFFRAMP_EITHER(device, host) (device)
#else
#define OFFRAMP_EITHER(device, host) (host)
#endif

// A thread usually makes one trip through a shared loop, so unrolling it would only cost registers.
#if OFFRAMP_DEVICE_PASS && !defined(OFFRAMP_SIM)
#define OFFRAMP_ROLLED _Pragma("unroll 1")
#define OFFRAMP_UNROLLED_BY_4 _Pragma("unroll 4")
#else
#define OFFRAMP_ROLLED
#define OFFRAMP_UNROLLED_BY_4
#endif

namespace offramp {

// Loop trips and element counts.
using Count = unsigned long long;

template <class T> using Plain = std::remove_cv_t<std::remove_reference_t<T>>;
template <class T> using Object = std::remove_reference_t<T>;
template <class T> using Same = T;
template <bool Holds> using When = std::integral_constant<bool, Holds>;

// For `decltype`. Clang does not let device code name `std::declval`.
template <class T> __host__ __device__ T &any();

// Room for a T that no constructor has filled.
template <size_t Size, size_t Align> struct Bytes {
  alignas(Align) unsigned char bytes[Size];
  template <class T> __host__ __device__ T &as() { return *reinterpret_cast<T *>(bytes); }
};
template <class T> using BytesOf = Bytes<sizeof(T), alignof(T)>;

// The bits of a T, for bit_cast alone to read. nvcc would move Bytes one at a time.
template <size_t Size, size_t Align> struct Words {
  using Narrow = std::conditional_t<Align == 1, unsigned char, unsigned short>;
  using Word = std::conditional_t<(Align < 4), Narrow, std::conditional_t<Align == 4, unsigned, unsigned long long>>;
  alignas(Align) Word words[Size / sizeof(Word)];
};
template <class T> using WordsOf = Words<sizeof(T), alignof(T)>;

template <class To, class From> OFFRAMP_HD To bit_cast(const From &from) {
  union Room {
    BytesOf<To> bytes;
    To value;
    __host__ __device__ Room() : bytes() {}
    __host__ __device__ ~Room() {}
  } to;
  __builtin_memcpy(&to.bytes, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return to.value;
}

OFFRAMP_HD bool on_device() { return OFFRAMP_EITHER(true, false); }

// The upper half of the full product.
OFFRAMP_D unsigned multiply_high(unsigned left, unsigned right) { return unsigned(Count(left) * right >> 32); }
OFFRAMP_D Count multiply_high(Count left, Count right) {
#ifdef OFFRAMP_SIM
  return Count(__uint128_t(left) * right >> 64);
#else
  return __umul64hi(left, right);
#endif
}

// Where a barrier stands. The simulator uses it to tell divergent barriers apart.
#ifdef OFFRAMP_SIM
using Site = offramp_sim::Site;
OFFRAMP_D void sync_team(Site site) { __syncthreads(site); }
#else
struct Site {
  __host__ __device__ static constexpr Site here() { return {}; }
};
OFFRAMP_D void sync_team(Site) { __syncthreads(); }
#endif

// Of a block that may have three dimensions. Warps are cut from its threads in this order.
OFFRAMP_D unsigned rank_in_block() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }
OFFRAMP_D unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }

// ---- Warps ----

using LaneMask = unsigned long long;

#ifdef OFFRAMP_HIP
#if defined(__AMDGCN_WAVEFRONT_SIZE) && defined(__HIP_DEVICE_COMPILE__)
constexpr unsigned warp_size = __AMDGCN_WAVEFRONT_SIZE;
#elif defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
constexpr unsigned warp_size = 32;
#else
constexpr unsigned warp_size = 64;
#endif
// A wave's lanes come together again after a branch. The simulator must be told which those are.
OFFRAMP_D void rejoin(LaneMask mask) {
#ifdef OFFRAMP_SIM
  offramp_sim::lockstep(mask);
#endif
  (void)mask;
}
OFFRAMP_D unsigned shuffle_word(LaneMask mask, unsigned word, unsigned lane) {
  return rejoin(mask), __shfl(word, lane);
}
OFFRAMP_D unsigned shuffle_word_down(LaneMask mask, unsigned word, unsigned offset) {
  return rejoin(mask), __shfl_down(word, offset);
}
#else
constexpr unsigned warp_size = 32;
OFFRAMP_D unsigned shuffle_word(LaneMask mask, unsigned word, unsigned lane) { return __shfl_sync(mask, word, lane); }
OFFRAMP_D unsigned shuffle_word_down(LaneMask mask, unsigned word, unsigned offset) {
  return __shfl_down_sync(mask, word, offset);
}
#endif

OFFRAMP_D void sync_lanes(LaneMask mask) {
#ifndef OFFRAMP_HIP
  __syncwarp(mask);
#elif defined(OFFRAMP_SIM)
  offramp_sim::lockstep(mask);
#else
  (void)mask;
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
#endif
}

// Runs `body` for one lane of an AMD wave at a time, since a lane that spins would stall the lane that it waits for.
template <class Body> OFFRAMP_D void lane_by_lane(Body body) {
#ifdef OFFRAMP_HIP
#ifdef OFFRAMP_SIM
  // The simulator would take the votes of an inner round for those of the outer.
  if (offramp_sim::set_turn(true)) return body();
#endif
  // The vote on each round is what keeps the compiler from running the rounds as one.
  for (bool waits = true; const LaneMask waiting = __ballot(waits);) {
    if (rank_in_block() % warp_size != unsigned(__builtin_ctzll(waiting))) continue;
    body();
    waits = false;
  }
#ifdef OFFRAMP_SIM
  offramp_sim::set_turn(false);
#endif
#else
  body();
#endif
}

// Lets others run during a spin.
OFFRAMP_D void pause() {
#if defined(OFFRAMP_SIM) || __CUDA_ARCH__ >= 700
  __nanosleep(32);
#elif defined(__HIP_DEVICE_COMPILE__)
  __builtin_amdgcn_s_sleep(1);
#endif
}

// Stops the kernel, and the host reports it.
OFFRAMP_D void trap() {
#if defined(OFFRAMP_HIP) && !defined(OFFRAMP_SIM)
  __builtin_trap();
#else
  __trap();
#endif
}

// ---- A clock of fixed rate, which all of a device's threads share ----

#if defined(__gfx900__) || defined(__gfx906__) || defined(__gfx908__) || defined(__gfx90a__)
constexpr double clock_period = 40e-9;
#elif defined(__HIP_DEVICE_COMPILE__)
constexpr double clock_period = 10e-9;
#else
constexpr double clock_period = 1e-9;
#endif

OFFRAMP_D Count clock_ticks() {
  Count ticks = 0;
#ifdef OFFRAMP_SIM
  ticks = offramp_sim::nanoseconds();
#elif defined(__CUDA_ARCH__)
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ticks));
#elif defined(__GFX11__) || defined(__GFX12__) || defined(__gfx1100__) || defined(__gfx1101__) || defined(__gfx1102__)
  asm volatile("s_sendmsg_rtn_b64 %0, 0x83\n s_waitcnt lgkmcnt(0)" : "=s"(ticks));
#elif defined(__HIP_DEVICE_COMPILE__)
  ticks = __builtin_amdgcn_s_memrealtime();
#endif
  return ticks;
}

// ---- Memory ----

// For a pointer that may lead to shared or to global memory. nvcc 13.0 crashes when it tries to work out which.
template <class T> OFFRAMP_D T *anywhere(T *pointer) {
#ifdef __CUDA_ARCH__
  asm("" : "+l"(pointer));
#endif
  return pointer;
}

// For an integer that a loop only reads. nvcc would otherwise work it out again on each trip.
template <class T> OFFRAMP_D T in_register(T value) {
#if defined(__CUDA_ARCH__) && !defined(OFFRAMP_HIP)
  auto low = unsigned(value);
  asm("" : "+r"(low));
  if (sizeof(T) == sizeof low) return T(low);
#endif
  return value;
}

// Keeps nvcc from finding that these `__restrict__` pointers are never written through. It would then take the
// read-only path even for a load that only may be theirs, as in `c ? x[i] : y[j]`.
OFFRAMP_D void avoid_read_only_path() {}
template <class T, class... Rest> OFFRAMP_D void avoid_read_only_path(T *pointer, Rest *...rest) {
#if defined(__CUDA_ARCH__) && !defined(OFFRAMP_HIP)
  asm volatile("" : : "l"(pointer) : "memory");
#endif
  (void)pointer, avoid_read_only_path(rest...);
}

// Whether only this thread can reach `address`. The hardware has no atomics there.
OFFRAMP_D bool is_private(const void *address) {
#if OFFRAMP_DEVICE_PASS && !defined(OFFRAMP_HIP)
  return __isLocal(address);
#elif OFFRAMP_DEVICE_PASS
  return __builtin_amdgcn_is_private(address);
#else
  return (void)address, false;
#endif
}

// An integer as it is now in memory, past any cache that other teams do not see.
template <class Word> OFFRAMP_D Word load_relaxed(const Word *address) {
#ifdef __NVCC__
  return *static_cast<const volatile Word *>(address);
#else
  return __atomic_load_n(address, __ATOMIC_RELAXED);
#endif
}

// The team's variable of static shared memory that `Tag` names. It starts undefined.
template <class T, class Tag> OFFRAMP_D T &shared() {
#ifdef OFFRAMP_SIM
  static const char key = 0;
  return *static_cast<T *>(offramp_sim::static_shared(&key, sizeof(T), alignof(T)));
#else
  // An array may be read as wider vectors.
  __shared__ Bytes<sizeof(T), (std::is_array<T>::value && alignof(T) < 16 && sizeof(T) >= 16 ? 16 : alignof(T))> room;
  return room.template as<T>();
#endif
}

OFFRAMP_D unsigned char *dynamic_shared() {
#ifdef OFFRAMP_SIM
  return static_cast<unsigned char *>(offramp_sim::dynamic_shared());
#else
  extern __shared__ __attribute__((aligned(16))) unsigned char offramp_dynamic_shared[];
  return offramp_dynamic_shared;
#endif
}

// What the runtime API knows a kernel by.
template <class... Parameters> const void *kernel_handle(void (*kernel)(Parameters...)) {
#ifdef OFFRAMP_SIM
  return offramp_sim::kernel_handle(kernel);
#else
  return reinterpret_cast<const void *>(kernel);
#endif
}

} // namespace offramp
