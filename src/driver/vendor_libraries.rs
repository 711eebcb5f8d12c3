//! The toolkit's libraries that a command line asks for, by `-cudalib=` or by a `-l` whose folder it does not name.

use super::arguments::{Arguments, Input};
use super::error::Result;
use super::linked;
use super::target::{Target, Vendor};
use super::toolkit::Toolkit;

/// Each name in `-cudalib=`, with CUDA's libraries and HIP's.
const LIBRARIES: [(&str, &[&str], &[&str]); 11] = [
    ("cublas", &["cublas", "cublasLt"], &["hipblas"]),
    ("cufft", &["cufft"], &["hipfft"]),
    ("cufftw", &["cufftw", "cufft"], &["hipfftw"]),
    ("curand", &["curand"], &["hiprand"]),
    ("cusolver", &["cusolver"], &["hipsolver"]),
    ("cusparse", &["cusparse"], &["hipsparse"]),
    ("cutensor", &["cutensor"], &["hiptensor"]),
    ("nccl", &["nccl"], &["rccl"]),
    ("nvshmem", &["nvshmem_host"], &[]),
    ("nvtx", &["nvToolsExt"], &[]),
    ("nvtx3", &[], &[]),
];
/// How the names of the vendors' libraries start.
const PREFIXES: [&str; 7] = ["cu", "nv", "npp", "nccl", "hip", "roc", "rccl"];
/// Every link gets the vendor's runtime, or the simulator in its place.
const RUNTIMES: [&str; 3] = ["cudart", "cudart_static", "amdhip64"];

/// Those of `-cudalib`, which with no list means all that the program uses.
pub fn listed(arguments: &Arguments, vendor: Vendor) -> Vec<&str> {
    let of = |&(_, cuda, hip): &(_, &'static [&str], &'static [&str])| if vendor == Vendor::Cuda { cuda } else { hip };
    let mut names = Vec::new();
    for word in &arguments.foreign.libraries {
        match LIBRARIES.iter().find(|(name, ..)| name == word) {
            Some(known) => names.extend(of(known)),
            None if word.is_empty() => names.extend(LIBRARIES.iter().flat_map(of)),
            None => names.push(word.as_str()),
        }
    }
    names
}

/// The name in a `-l` that may be a vendor's, and that the command's own folders do not hold.
pub fn unplaced<'a>(input: &'a Input, inputs: &[Input]) -> Option<&'a str> {
    let name = input.flag()?.strip_prefix("-l")?;
    (PREFIXES.iter().any(|prefix| name.starts_with(prefix)) && linked::locate(input, inputs).is_none()).then_some(name)
}

/// Whether the link does without this input. The real runtime would take the simulator's place.
pub fn is_supplied(input: &Input, inputs: &[Input], target: &Target) -> bool {
    let is_runtime = input.flag().and_then(|flag| flag.strip_prefix("-l")).is_some_and(|name| RUNTIMES.contains(&name));
    is_runtime && (target.backend.is_simulated() || linked::locate(input, inputs).is_none())
}

/// The words that link the library, if the build's toolkit has it.
pub fn find(name: &str, target: &Target) -> Result<Option<Vec<String>>> {
    if target.backend.is_simulated() {
        return Ok(None);
    }
    Toolkit::find(target.vendor)?.library(name)
}

/// What to say if a link fails without the `missing` ones.
pub fn explain(missing: &[&str], target: &Target) -> String {
    let names = missing.iter().map(|name| format!("lib{name}")).collect::<Vec<_>>().join(", ");
    if target.backend.is_simulated() {
        return format!("the simulator cannot run the vendors' libraries, so the link lacked {names}");
    }
    format!(
        "the link lacked {names}, which the toolkit does not hold; install what is missing, or name it with -L and -l"
    )
}
