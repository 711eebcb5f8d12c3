//! What is known about the routines of system headers.

use std::cell::RefCell;
use std::collections::HashMap;

use crate::syntax::Number;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Routine {
    /// Its result depends on its arguments alone.
    Pure,
    /// Runs on the device, and writes memory or prints.
    Impure,
    /// offramp's device library has it under this name.
    Supplied {
        name: &'static str,
        is_pure: bool,
    },
    /// Tells teams apart.
    TeamQuery(&'static str),
    ThreadNumber,
    ThreadCount,
    InParallel,
    HostOnly,
    Unknown,
}

const MATH: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 expm1 fabs \
    fdim floor fma fmax fmin fmod hypot ilogb j0 j1 jn ldexp lgamma llrint llround log log10 log1p log2 logb lrint lround \
    nan nearbyint nextafter pow remainder rint round rsqrt scalbn sin sinh sqrt tan tanh tgamma trunc y0 y1 yn \
    cabs cacos cacosh carg casin casinh catan catanh ccos ccosh cexp cimag clog conj cpow creal csin csinh csqrt ctan ctanh";
/// These names mean something only in `std`.
const STANDARD: &str = "gcd lcm min max clamp real imag norm arg polar proj move forward get size data begin end empty \
    make_pair make_tuple";
const LIMITS: &str = "min max lowest epsilon infinity quiet_NaN denorm_min";
const PURE: &str = "abs labs llabs isnan isinf isfinite signbit \
    CMPLX CMPLXF INT32_C INT64_C UINT32_C UINT64_C __builtin_expect __builtin_clz __builtin_clzl __builtin_clzll \
    __builtin_ctz __builtin_ctzl __builtin_ctzll __builtin_popcount __builtin_popcountl __builtin_popcountll __builtin_ffs \
    __builtin_ffsl __builtin_ffsll __builtin_parity __builtin_bswap16 __builtin_bswap32 __builtin_bswap64";
const IMPURE: &str = "printf assert malloc free memcpy memset sincos sincosf frexp frexpf modf modff remquo remquof \
    add_overflow sub_overflow mul_overflow";
/// What follows `__atomic_` in the built-in functions that `offramp_gcc_builtins.h` gives nvcc.
const ATOMIC: &str = "load load_n store store_n exchange exchange_n compare_exchange compare_exchange_n thread_fence \
    fetch_add fetch_sub fetch_and fetch_or fetch_xor add_fetch sub_fetch and_fetch or_fetch xor_fetch";
const SUPPLIED_PURE: &str = "memcmp strlen strcmp omp_is_initial_device omp_get_dynamic omp_get_max_teams omp_get_teams_thread_limit omp_get_device_num acc_on_device \
    omp_get_default_device omp_get_num_devices omp_get_initial_device omp_get_nested omp_get_max_active_levels \
    omp_get_supported_active_levels omp_get_cancellation omp_get_wtick \
    llvm_omp_target_dynamic_shared_alloc isnormal fpclassify isgreater isgreaterequal isless islessequal islessgreater \
    isunordered";
const SUPPLIED_IMPURE: &str = "swap abort memmove omp_alloc omp_calloc omp_aligned_alloc omp_aligned_calloc omp_free \
    omp_init_allocator omp_destroy_allocator omp_get_wtime omp_init_lock omp_init_lock_with_hint omp_destroy_lock \
    omp_set_lock omp_unset_lock omp_test_lock omp_init_nest_lock omp_init_nest_lock_with_hint omp_destroy_nest_lock \
    omp_set_nest_lock omp_unset_nest_lock omp_test_nest_lock";
const TEAM_QUERIES: &str =
    "omp_get_team_num omp_get_num_teams omp_get_thread_limit omp_get_max_threads omp_get_num_procs";
/// How the symbols start that g++ calls for arithmetic, and for `new`, `delete`, atomics, unwinding and failure.
const ARITHMETIC: &str = "__muldc3 __mulsc3 __divdc3 __divsc3 __divti3 __udivti3 __modti3 __umodti3 __popcount __powi __float \
    __fix __extendhf __truncsfhf __truncdfhf __isnan __isinf __finite __signbit __fpclassify";
const SUPPORT: &str = "_Znw _Zna _Zdl _Zda __atomic_ __sync_ _Unwind_Resume __cxa_call_ __cxa_throw_bad __cxa_pure_virtual \
    _ZSt9terminatev __assert_fail __stack_chk_fail memchr";
const HOST_ONLY: &str = "fopen fclose fread fwrite fprintf fputs fputc fgets fflush fscanf scanf sscanf sprintf snprintf puts \
    putchar perror exit _exit atexit getenv system rand srand random srandom drand48 lrand48 erand48 rand_r time clock \
    gettimeofday clock_gettime sleep usleep calloc realloc posix_memalign aligned_alloc qsort bsearch atoi atof atol strtol \
    strtod strcpy strncpy strcat strdup strncmp strchr strstr toupper tolower isalpha isdigit cout cerr cin endl \
    to_string make_shared make_unique sort stable_sort now setjmp longjmp alloca";

/// How the result of a pure routine may lead back to its arguments.
pub enum Returns {
    Value,
    Reference,
    Pointer,
}

pub fn result_of(name: &str) -> Returns {
    match name {
        "min" | "max" | "clamp" | "move" | "forward" | "get" => Returns::Reference,
        "data" | "begin" | "end" => Returns::Pointer,
        _ => Returns::Value,
    }
}

pub fn applies_operators(name: &str) -> bool {
    matches!(name, "min" | "max" | "clamp")
}

/// Whether a pure routine's result has the type of its arguments.
pub fn keeps_type(name: &str) -> bool {
    matches!(name, "abs" | "min" | "max" | "clamp" | "gcd" | "lcm")
}

/// The type of a pure routine's result, if that is an integer whatever its arguments are.
pub fn number_of(name: &str) -> Option<Number> {
    let is_builtin = |stem| name.strip_prefix("__builtin_").is_some_and(|rest| rest.starts_with(stem));
    match name {
        "labs" | "llabs" | "lrint" | "llrint" | "lround" | "llround" => Some(Number::integer(8, true)),
        "ilogb" | "isnan" | "isinf" | "isfinite" | "signbit" => Some(Number::INT),
        _ => ["popcount", "clz", "ctz", "ffs", "parity"].iter().any(is_builtin).then_some(Number::INT),
    }
}

/// Classes of the standard library that keep nothing on the heap.
pub const DEVICE_CLASSES: [&str; 7] = ["array", "atomic", "atomic_ref", "complex", "pair", "span", "tuple"];

fn find(list: &'static str, name: &str) -> Option<&'static str> {
    list.split_whitespace().find(|&entry| entry == name)
}

impl Routine {
    /// The routine `std::name`.
    pub fn standard(name: &str) -> Self {
        if find(STANDARD, name).is_some() { Self::Pure } else { Self::named(name) }
    }

    /// A member of `std::numeric_limits`.
    pub fn limit(name: &str) -> Self {
        if find(LIMITS, name).is_some() { Self::Pure } else { Self::Unknown }
    }

    /// A member function of a class of the standard library.
    pub fn method(class: &str, name: &str, arguments: usize) -> Self {
        match (class, name, arguments) {
            ("array" | "span", "size" | "empty", 0) | ("complex", "real" | "imag", 0) => Self::Pure,
            _ if DEVICE_CLASSES.contains(&class) => Self::Unknown,
            _ => Self::HostOnly,
        }
    }

    /// A routine whose name C, OpenMP or OpenACC reserves.
    pub fn named(name: &str) -> Self {
        thread_local!(static KNOWN: RefCell<HashMap<Box<str>, Routine>> = RefCell::default());
        KNOWN.with_borrow_mut(|known| match known.get(name) {
            Some(&routine) => routine,
            None => *known.entry(name.into()).or_insert(Self::look_up(name)),
        })
    }

    /// What the linker knows by this name, outside the user's code.
    pub fn of_symbol(symbol: &str) -> Self {
        let has_prefix = |list: &str| list.split_whitespace().any(|prefix| symbol.starts_with(prefix));
        let is_failure = symbol.starts_with("_ZSt")
            && ["__throw_", "__glibcxx_assert_fail"].iter().any(|name| symbol.contains(name));
        match symbol {
            _ if has_prefix(ARITHMETIC) => Self::Pure,
            _ if is_failure || has_prefix(SUPPORT) => Self::Impure,
            _ => Self::named(symbol),
        }
    }

    fn look_up(name: &str) -> Self {
        let plain = name.strip_prefix("__builtin_").unwrap_or(name);
        let is_math = |name| find(MATH, name).is_some();
        if is_math(plain) || plain.strip_suffix('f').is_some_and(is_math) || find(PURE, name).is_some() {
            return Self::Pure;
        }
        let supplied = |list, is_pure| find(list, name).map(|name| Self::Supplied { name, is_pure });
        let known = supplied(SUPPLIED_PURE, true).or_else(|| supplied(SUPPLIED_IMPURE, false));
        known.or_else(|| find(TEAM_QUERIES, name).map(Self::TeamQuery)).unwrap_or_else(|| match name {
            "omp_get_thread_num" => Self::ThreadNumber,
            "omp_get_num_threads" => Self::ThreadCount,
            "omp_in_parallel" => Self::InParallel,
            _ if name.strip_prefix("__atomic_").is_some_and(|rest| find(ATOMIC, rest).is_some()) => Self::Impure,
            _ if find(IMPURE, plain).is_some() => Self::Impure,
            _ if find(HOST_ONLY, name).is_some() || plain.strip_suffix('l').is_some_and(is_math) => Self::HostOnly,
            _ if ["omp_", "acc_", "MPI_", "pthread_"].iter().any(|prefix| name.starts_with(prefix)) => Self::HostOnly,
            _ => Self::Unknown,
        })
    }

    pub fn is_pure(self) -> bool {
        !matches!(self, Self::Impure | Self::Supplied { is_pure: false, .. } | Self::HostOnly | Self::Unknown)
    }

    pub fn asks_for_thread(self) -> bool {
        matches!(self, Self::ThreadNumber | Self::ThreadCount | Self::InParallel)
    }
}
