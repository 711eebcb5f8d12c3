//! One gang reads what another has written earlier in the same `parallel` region.
//!
//! OpenACC has no barrier between gang loops, so the result depends on how a compiler deals out their trips. offramp cuts
//! such a region into kernels, or gives it one gang, but other compilers need not.
//!
//! ```c
//! #pragma acc parallel
//! {
//! #pragma acc loop gang
//!   for (int i = 0; i < n; i++) a[i] = i;
//! #pragma acc loop gang
//!   for (int i = 1; i < n; i++) b[i] = a[i - 1];
//! }
//! ```
//!
//! Give each loop a `parallel` construct of its own.
