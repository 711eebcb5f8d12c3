//! The flags for each kind of file. The compiler commands and the written Makefile both come from here.
//!
//! The runtime's own folders and the chips are left to the callers, which spell them differently.

use super::arguments::{Arguments, Kind, has_prefix, wraps_integers};
use super::error::{Error, Result};
use super::process::shell_word;
use super::runtime;
use super::target::{Arch, Backend, Target, Vendor};
use crate::semantics::Memory;
use crate::source::Language;

/// OpenMP 5.0 and OpenACC 2.7, whichever compiler comes next, so that all of them take the translator's branches.
const OPENMP_VERSION: &str = "-D_OPENMP=201811";
const OPENACC_VERSION: &str = "-D_OPENACC=201811";

/// Emitted device code uses extensions, and neither `ld -r` nor a device link can take link-time optimisation.
const NOT_FOR_DEVICE: &str = "-pedantic --pedantic -Wpedantic -Werror=pedantic -flto -ffat-lto";
const C_ONLY: &str = "-fgnu89-inline -fno-gnu89-inline -fhosted -ffreestanding -fplan9-extensions -fcond-mismatch \
    -fallow-parameterless -fexcess-precision -fno-asm -Wimplicit-function -Wimplicit-int -Wstrict-prototypes \
    -Wmissing-prototypes -Wold-style-de -Wnested-externs -Wbad-function-cast -Wdeclaration-after-statement \
    -Wjump-misses-init -Wpointer-sign -Wc++-compat -Wtraditional";
/// What the C++ for a Fortran source takes of that source's flags.
const FROM_FORTRAN: &str = "-O -g -m -fPI -fpic -fpie -ffp-contract -ffast-math -fwrapv";
/// Tuning for gcc's optimiser, which Clang rejects.
const GCC_ONLY: &str = "-ftree- -fno-tree- -fipa- -fno-ipa- -floop- -fgraphite -fopt-info -fvect- -fsimd- -fcx- \
    -fdump- -fsched -fgcse -fprefetch- -funroll-all-loops -fpeel-loops -fvar-tracking -fno-var-tracking \
    -fconserve-stack -fdevirtualize- -fpredictive- -fsplit-loops -fsplit-paths -fmodulo- -fira- -fno-gnu-unique \
    -fconstexpr-ops- -fconstexpr-loop- -malign-data -mavx256- -mno-avx256- --param";
/// Clang rejects these for a GPU.
const HOST_ONLY: &str = "-mcmodel -fcf-protection -fstack-protector -fstack-clash -pg";
/// They make code count into host memory, which a simulated kernel may not touch.
const INSTRUMENTING: &str = "-fsanitize --coverage -ftest-coverage -fprofile-arcs -fprofile-generate \
    -finstrument-functions -pg";
/// These change layouts or values, and would reach only nvcc's host half.
const NOT_FOR_NVCC: &str = "-fshort-enums -fshort-wchar -fpack-struct -fsingle-precision-constant";
/// This changes values, and Clang ignores it.
const NOT_FOR_HIPCC: &str = "-fsingle-precision-constant";
const OTHER_CHAR: &str =
    if std::ffi::c_char::MIN == 0 { "-fsigned-char -fno-unsigned-char" } else { "-funsigned-char -fno-signed-char" };
/// What the simulator needs to read the PTX in an object and to name its lines. None changes an instruction. The
/// machine code needs no lines, and CUDA 12.0's ptxas crashes on some.
const READABLE_PTX: [&str; 3] = ["--no-compress", "-lineinfo", "-Xptxas=-suppress-debug-info"];

/// nvcc only warns of a call of the host's function from one for both sides, and drops the code around it.
const ALL_CALLS: [&str; 2] = ["-Werror", "cross-execution-space-call"];
/// The same, but so that `offramp_host_instances.h` can excuse some. The other number is the same message with no place.
const CALLS_BY_PLACE: [&str; 2] = ["-diag-error=20011", "-diag-suppress=20014"];
/// They add code or write files, and change no call of the user's.
const NOT_FOR_PROBE: &str =
    "-O -g -flto -ffat-lto -save-temps -fdump- -fstack-usage -fprofile- -masm -fno-pic -fno-PIC -mcmodel -W -pedantic";

fn words<const N: usize>(words: [&str; N]) -> [String; N] {
    words.map(str::to_owned)
}

/// `-D` and `-U` for the user's code, in order.
pub fn macros(arguments: &Arguments) -> Vec<String> {
    let models = arguments.models();
    let mut flags = Vec::new();
    if models.openmp {
        flags.extend(words(["-U_OPENMP", OPENMP_VERSION]));
    }
    if models.openacc {
        flags.push(OPENACC_VERSION.into());
    }
    flags.extend(arguments.macros.iter().cloned());
    flags
}

pub fn search_paths(arguments: &Arguments) -> impl Iterator<Item = String> {
    arguments.search.iter().flat_map(|(search, dir)| words([search.flag(), dir]))
}

/// A translated file includes these itself.
pub fn forced_includes(arguments: &Arguments) -> impl Iterator<Item = String> {
    arguments.forced_includes.iter().flat_map(|file| words(["-include", file]))
}

pub fn language_name(language: Language) -> &'static str {
    match language {
        Language::C => "c",
        Language::Cxx => "c++",
        Language::Fortran => "f95-cpp-input",
    }
}

/// For the host compiler.
pub fn host(arguments: &Arguments, language: Language) -> Vec<String> {
    let mut flags = Vec::from_iter(arguments.standard(language).map(|standard| format!("-std={standard}")));
    flags.extend(arguments.models().openmp.then(|| "-fopenmp".into()));
    flags.extend(arguments.flags.iter().cloned());
    // Allocations are redirected in machine code.
    flags.extend((arguments.foreign.memory() == Memory::Managed).then(|| "-fno-lto".into()));
    flags.extend(arguments.fortran_flags.iter().filter(|_| language == Language::Fortran).cloned());
    flags.extend(macros(arguments));
    flags.extend(search_paths(arguments));
    flags
}

/// A device file's flags in gcc's terms.
struct Device {
    standard: String,
    flags: Vec<String>,
    macros: Vec<String>,
}

/// For the compiler of device files: nvcc, hipcc, or g++ for the simulator. `own` are flags for the host compiler.
pub fn device(arguments: &Arguments, target: &Target, source: &Kind, own: Vec<String>) -> Result<Vec<String>> {
    // The device file of a C or Fortran source is not the user's code, and holds the macros that it needs.
    let is_whole = matches!(source, Kind::Directives(Language::Cxx) | Kind::Device);
    let is_kept = |flag: &&String| {
        // The user's warnings were chosen for their own code, and their errors for their own compiler.
        let is_warning = flag.starts_with("-W") && !flag.starts_with("-Wa,");
        let is_foreign = (is_warning && !is_whole) || (flag.starts_with("-Werror") && target.uses_toolkit());
        let is_foreign =
            is_foreign || (*source == Kind::Directives(Language::Fortran) && !has_prefix(flag, FROM_FORTRAN));
        !is_foreign && !has_prefix(flag, NOT_FOR_DEVICE) && !has_prefix(flag, C_ONLY)
    };
    let mut device = Device {
        standard: device_standard(arguments.standard(Language::Cxx).filter(|_| is_whole)),
        flags: arguments.flags.iter().filter(is_kept).cloned().chain(search_paths(arguments)).collect(),
        macros: if is_whole { macros(arguments) } else { Vec::new() },
    };
    let has_openmp = *source != Kind::Directives(Language::C) && arguments.models().openmp;
    device.flags.extend(has_openmp.then(|| "-fopenmp".into()));
    device.macros.push(target.vendor.spellings().define.into());
    if let (Kind::Directives(Language::Cxx | Language::Fortran), Some(vendor)) = (source, target.backend.toolkit()) {
        device.macros.extend(words([vendor.spellings().header_guard, "-DOFFRAMP_VENDOR_WAITS"]));
    }
    device.flags.splice(0..0, own);
    // Hand-written CUDA means what it does under nvcc.
    let wraps = *source != Kind::Device && wraps_integers(&device.flags);
    let checks = if *source == Kind::Directives(Language::Cxx) { &CALLS_BY_PLACE[..] } else { &ALL_CALLS };
    match target.backend {
        Backend::Sim => Ok(for_simulator(device)),
        Backend::Cuda => for_nvcc(device, wraps, checks),
        Backend::CudaSim => Ok([for_nvcc(device, wraps, checks)?, words(READABLE_PTX).into()].concat()),
        Backend::Hip => for_hipcc(device),
    }
}

/// For the compile that lists a C++ file's calls, from the host compiler's flags.
pub fn probe(host: &[String]) -> Vec<String> {
    let standard = host.iter().rev().find_map(|flag| flag.strip_prefix("-std="));
    let is_kept = |flag: &&String| ![NOT_FOR_PROBE, INSTRUMENTING, C_ONLY].iter().any(|list| has_prefix(flag, list));
    // A header's path must start with its folder as `-v` lists that, which has `..` in it where GCC has been moved.
    let own = "-O0 -g1 -fPIC -S -fcallgraph-info -fno-builtin -ftrack-macro-expansion=0 -w -v -H -fmax-errors=10 \
        -fdiagnostics-plain-output -fno-canonical-system-headers";
    let own = own.split(' ').map(str::to_owned).chain([format!("-std={}", device_standard(standard))]);
    host.iter().filter(is_kept).cloned().chain(own).collect()
}

/// The runtime's headers need C++14.
fn device_standard(named: Option<&str>) -> String {
    let (family, year) = named.and_then(|standard| standard.split_once("++")).unwrap_or(("gnu", "17"));
    let year = match year {
        "98" | "03" | "0x" | "11" | "1y" => "14",
        "1z" => "17",
        "2a" => "20",
        year => year,
    };
    format!("{family}++{year}")
}

fn for_simulator(Device { standard, mut flags, macros }: Device) -> Vec<String> {
    flags.retain(|flag| !has_prefix(flag, INSTRUMENTING));
    // Its counters follow loops through their basic blocks, which only unoptimised code keeps in order.
    let is_optimised = flags.iter().rfind(|flag| flag.starts_with("-O")).is_some_and(|level| level != "-O0");
    flags.extend((!is_optimised).then(|| "-fsanitize-coverage=trace-pc".into()));
    flags.extend(macros);
    flags.extend([format!("-std={standard}"), "-DOFFRAMP_SIM".into()]);
    flags.extend(runtime::listed_flags("sim/compile.flags"));
    flags
}

fn for_hipcc(Device { standard, mut flags, macros }: Device) -> Result<Vec<String>> {
    if let Some(flag) = flags.iter().find(|flag| has_prefix(flag, NOT_FOR_HIPCC)) {
        return Err(Error::Usage(format!("hipcc cannot apply `{flag}`")));
    }
    flags.retain(|flag| !has_prefix(flag, GCC_ONLY));
    let for_host = |flag: String| [has_prefix(&flag, HOST_ONLY).then(|| "-Xarch_host".into()), Some(flag)];
    flags = flags.into_iter().flat_map(for_host).flatten().collect();
    if flags.iter().any(|flag| flag == "-fopenmp") {
        flags.push("-fopenmp-version=51".into());
    }
    flags.extend(macros);
    flags.push(format!("-std={}", standard.replace("++23", "++2b")));
    flags.extend(words([
        "-Wno-unknown-warning-option",
        // Conditions are as g++ takes them, and libraries define `__has_feature` for it.
        "-Wno-builtin-macro-redefined",
        "-Wno-ignored-optimization-argument",
        "-Wno-unused-command-line-argument",
    ]));
    Ok(flags)
}

fn for_nvcc(Device { standard, flags, macros }: Device, wraps: bool, checks: &[&str]) -> Result<Vec<String>> {
    if let Some(flag) = flags.iter().find(|flag| has_prefix(flag, NOT_FOR_NVCC) || has_prefix(flag, OTHER_CHAR)) {
        return Err(Error::Usage(format!("nvcc cannot apply `{flag}` to device code")));
    }
    // nvcc reads nothing later.
    let standard = ["23", "2b", "26", "2c"].iter().fold(standard, |standard, year| standard.replace(year, "20"));
    let mut nvcc = vec![format!("-std={}", standard.replace("gnu", "c"))];
    nvcc.extend(checks.iter().chain(&["--expt-relaxed-constexpr"]).map(|&flag| flag.to_owned()));
    let last = |prefix| flags.iter().rev().find(|flag| flag.starts_with(prefix)).map(String::as_str);
    nvcc.extend(last("-g").filter(|level| *level != "-g0").map(|_| "-lineinfo".into()));
    // nvcc's optimiser cannot be told that signed integers wrap, so it is left out. ptxas assumes nothing.
    nvcc.extend(wraps.then(|| "-Xcicc=-O0".into()));
    nvcc.extend(last("-w").map(|_| "-w".into()));
    nvcc.extend(last("-ffp-contract=").filter(|mode| mode.ends_with("=off")).map(|_| "--fmad=false".into()));
    nvcc.extend(standard.starts_with("gnu").then(|| through_nvcc(&format!("-std={standard}"))));
    nvcc.extend(flags.iter().map(|flag| through_nvcc(flag)));
    nvcc.extend(nvcc_macros(&macros));
    Ok(nvcc)
}

/// nvcc splits the value at commas, drops one level of backslashes and pastes the rest into a shell command.
pub fn through_nvcc(host_flag: &str) -> String {
    format!("-Xcompiler={}", escape(&shell_word(host_flag), &['\\', ',', '"']))
}

/// nvcc reorders `-D` and `-U`, and would apply a `-D` given to the host compiler a second time, after `#undef`.
/// So every `-U` goes first, to the host compiler, and nvcc gets the definitions that no `-U` follows.
fn nvcc_macros(macros: &[String]) -> Vec<String> {
    let name = |flag: &str| flag[2..].split(['=', '(']).next().unwrap_or_default().to_owned();
    let spell = |(at, flag): (usize, &String)| {
        if flag.starts_with("-U") {
            return Some(through_nvcc(flag));
        }
        let is_undone = macros[at..].contains(&format!("-U{}", name(flag)));
        // nvcc puts the definition between double quotes in a shell command, and escapes only those.
        (!is_undone).then(|| escape(&escape(flag, &['\\', '$', '`']), &['\\', ',']))
    };
    macros.iter().enumerate().filter_map(spell).collect()
}

fn escape(text: &str, special: &[char]) -> String {
    text.chars().flat_map(|c| [special.contains(&c).then_some('\\'), Some(c)]).flatten().collect()
}

/// For nvcc, machine code and also PTX, which later chips can run.
pub fn chip(vendor: Vendor, arch: &Arch) -> String {
    match vendor {
        Vendor::Cuda => {
            let portable = arch.to_string().replace("sm_", "compute_");
            format!("-gencode=arch={portable},code=[{arch},{portable}]")
        }
        Vendor::Hip => format!("--offload-arch={arch}"),
    }
}

#[cfg(test)]
mod tests {
    use super::{Kind, device, device_standard, nvcc_macros, words};
    use crate::driver::{Arguments, Backend, Purpose, Result, Target, TargetRequest};
    use crate::source::Language;

    fn device_flags(line: &str, backend: Backend, language: Language) -> Result<Vec<String>> {
        let arguments = Arguments::parse(shlex::split(line).unwrap(), Language::C).unwrap();
        device(
            &arguments,
            &Target::choose(TargetRequest { backend: Some(backend), ..TargetRequest::default() }, Purpose::Compile)
                .unwrap(),
            &Kind::Directives(language),
            Vec::new(),
        )
    }

    #[test]
    fn a_side_file_takes_nothing_that_was_meant_for_c() {
        let line = "-std=c99 -pedantic -Wstrict-prototypes -Werror -DN=4 -fgnu89-inline -O3 -fwrapv";
        let flags = device_flags(line, Backend::Hip, Language::C).unwrap();
        assert_eq!(flags[..4], ["-O3", "-fwrapv", "-DOFFRAMP_HIP", "-std=gnu++17"]);
    }

    #[test]
    fn old_standards_are_raised_and_new_ones_kept() {
        assert_eq!(device_standard(Some("c++11")), "c++14");
        assert_eq!(device_standard(Some("gnu++2a")), "gnu++20");
    }

    #[test]
    fn nvcc_gets_only_the_definitions_that_last() {
        let macros = words(["-DA=1", "-UA", "-UB", "-DB(x,y)=x"]);
        assert_eq!(nvcc_macros(&macros), ["-Xcompiler=-UA", "-Xcompiler=-UB", r"-DB(x\,y)=x"]);
    }

    #[test]
    fn a_layout_flag_that_nvcc_would_half_apply_is_refused() {
        assert!(device_flags("-fshort-enums", Backend::Cuda, Language::Cxx).is_err());
    }
}
