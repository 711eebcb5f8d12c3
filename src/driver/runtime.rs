//! The embedded copy of `runtime-headers`: unpacked into the cache, and compiled there once.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::cache::Cache;
use super::error::{Context, Error, Result};
use super::files::{self, as_text};
use super::fortran::OMP_LIB_FOLDER;
use super::target::{Target, Vendor};
use super::toolkit::Toolkit;
use super::{host_compilers, parallel, process};
use crate::semantics::Memory;
use crate::source::Language;

// `FILES`, each a relative path with its bytes, and `CONTENT_HASH` over all of them.
include!(concat!(env!("OUT_DIR"), "/runtime_files.rs"));

/// How the compiled parts are built.
pub const BUILD_FLAGS: [&str; 4] = ["-std=c++17", "-O2", "-fPIC", "-pthread"];
/// What the compiled parts and the vendors' libraries need from the system.
pub const SYSTEM_LIBRARIES: [&str; 5] = ["-lstdc++", "-lm", "-ldl", "-lrt", "-pthread"];

/// Starts the name of the runtime as a shared library.
pub const SHARED_PREFIX: &str = "libofframp-";

/// Starts the names that an object calls to allocate managed memory.
pub const MANAGED_PREFIX: &str = "offramp_managed_";

pub fn files() -> impl Iterator<Item = (&'static str, &'static [u8])> {
    FILES.iter().copied()
}

/// The C++ files directly inside `folder`.
fn sources(folder: &str) -> impl Iterator<Item = &'static str> {
    let is_inside = move |name: &&str| Path::new(name).parent() == Some(Path::new(folder));
    files().map(|(name, _)| name).filter(is_inside).filter(|name| name.ends_with(".cpp"))
}

/// The words of an embedded file of flags.
pub fn listed_flags(file: &str) -> Vec<String> {
    let text = files().filter(|(name, _)| *name == file).map(|(_, bytes)| String::from_utf8_lossy(bytes));
    text.collect::<String>().split_whitespace().map(str::to_owned).collect()
}

/// Says what is being done, when that takes long.
pub type Progress = fn(std::fmt::Arguments);

#[derive(Clone)]
pub struct Runtime {
    root: String,
    pub progress: Progress,
}

impl Runtime {
    pub fn unpack(cache: &Cache, progress: Progress) -> Result<Self> {
        let fill = |root: &Path| files().try_for_each(|(name, bytes)| files::write(&root.join(name), bytes));
        Ok(Self { root: as_text(&cache.folder("runtime", CONTENT_HASH, fill)?)?.to_owned(), progress })
    }

    /// For every file.
    pub fn include_flags(&self) -> [String; 2] {
        ["-isystem".into(), format!("{}/include", self.root)]
    }

    /// What lets `std::string` keep its characters where kernels reach them.
    pub fn string_flag(&self, memory: Memory) -> Option<String> {
        (memory != Memory::Separate).then(|| format!("-isystem{}/managed/include", self.root))
    }

    /// Makes what an object allocates come from managed memory.
    pub fn redirect_allocations(&self, object: &Path) -> Result<()> {
        let object = std::path::absolute(object).cannot("find", object)?;
        process::run(Command::new("sh").arg(format!("{}/managed/redirect.sh", self.root)).arg(object))
    }

    /// What such objects call, and the process's `malloc` and `free`.
    pub fn managed_heap(&self, cache: &Cache, vendor: Vendor) -> Result<PathBuf> {
        self.archive(cache, &["managed"], vendor, &[], None)
    }

    /// The folder with offramp's Fortran modules, as the installed gfortran reads them, and with `openacc_lib.h`.
    pub fn fortran_modules(&self, cache: &Cache) -> Result<String> {
        let fill = |folder: &Path| {
            let mut own = files().filter_map(|(name, bytes)| Some((name.strip_prefix("fortran/")?, bytes)));
            own.try_for_each(|(name, bytes)| files::write(&folder.join(name), bytes))?;
            let modules = ["offramp_fortran.f90", "openacc.f90"];
            process::run(
                host_compilers::command(Language::Fortran).current_dir(folder).arg("-fsyntax-only").args(modules),
            )?;
            let script = format!("{OMP_LIB_FOLDER}/complete.sh");
            process::run(Command::new("sh").current_dir(folder).args([
                &script,
                OMP_LIB_FOLDER,
                host_compilers::name(Language::Fortran),
            ]))
        };
        Ok(as_text(&cache.folder("modules", (CONTENT_HASH, host_compilers::stamp(Language::Fortran)), fill)?)?
            .to_owned())
    }

    pub fn device_include_flags(&self, simulated: bool) -> Vec<String> {
        let mut flags = Vec::from(self.include_flags());
        flags.push(format!("-I{}/device", self.root));
        flags.extend(simulated.then(|| self.simulator_include_flag()));
        flags
    }

    pub fn simulator_include_flag(&self) -> String {
        format!("-I{}/sim/include", self.root)
    }

    /// What joins deferred work to the host's tasks. It goes before the runtime in a link.
    pub fn tasks(&self, cache: &Cache, vendor: Vendor) -> Result<PathBuf> {
        self.archive(cache, &["tasks"], vendor, &[], None)
    }

    /// The host runtime, on a vendor's library.
    pub fn on_toolkit(&self, cache: &Cache, vendor: Vendor, toolkit: &Toolkit) -> Result<PathBuf> {
        self.archive(cache, &["host"], vendor, &toolkit.include_flags()?, toolkit.stamp())
    }

    /// The host runtime, the simulator that it rests on, and the name of the chip to imitate.
    pub fn on_simulator(&self, cache: &Cache, target: &Target) -> Result<[PathBuf; 3]> {
        let (flags, stamp, kernels) = if let Some(vendor) = target.backend.toolkit() {
            // nvcc's objects expect the layouts of CUDA's own headers, so those hide the simulator's stand-ins.
            let toolkit = Toolkit::find(vendor)?;
            let own = vec!["-DOFFRAMP_CUDA_SIM".into(), format!("-idirafter{}/sim/include", self.root)];
            ([toolkit.include_flags()?, own].concat(), toolkit.stamp(), "sim/ptx")
        } else {
            (vec!["-DOFFRAMP_SIM".into(), self.simulator_include_flag()], None, "sim/native")
        };
        let host = self.archive(cache, &["host"], target.vendor, &flags, stamp.clone())?;
        let simulator = self.archive(cache, &["sim", kernels], target.vendor, &flags, stamp)?;
        let chip = [format!("-DOFFRAMP_SIM_ARCH=\"{}\"", target.archs[0])];
        Ok([host, simulator, self.archive(cache, &["sim/chip"], target.vendor, &chip, None)?])
    }

    fn archive(
        &self,
        cache: &Cache,
        folders: &[&str],
        vendor: Vendor,
        flags: &[String],
        stamp: Option<String>,
    ) -> Result<PathBuf> {
        const NAME: &str = "library.a";
        let part = folders[0].rsplit('/').next().unwrap_or_default();
        let compile = |source: &str, folder: &Path| {
            let object = folder.join(source.replace('/', "-")).with_extension("o");
            let mut command = host_compilers::command(Language::Cxx);
            command.args(BUILD_FLAGS).args(vendor.spellings().runtime_flags).args(flags).args(self.include_flags());
            process::run(command.arg("-c").arg(Path::new(&self.root).join(source)).arg("-o").arg(&object))?;
            Ok(object)
        };
        let fill = |folder: &Path| {
            (self.progress)(format_args!("building the {part} library for {}, this once", vendor.name()));
            let all: Vec<_> = folders.iter().flat_map(|folder| sources(folder)).collect();
            let objects: Vec<_> =
                parallel::map(&all, |source| compile(source, folder)).into_iter().collect::<Result<_>>()?;
            process::run(Command::new("ar").arg("rcs").arg(folder.join(NAME)).args(&objects))?;
            objects.iter().try_for_each(|object| std::fs::remove_file(object).cannot("remove", object))
        };
        let key = (
            CONTENT_HASH,
            BUILD_FLAGS,
            vendor.spellings().runtime_flags,
            flags,
            stamp,
            host_compilers::stamp(Language::Cxx),
        );
        match cache.folder(part, key, fill) {
            Err(Error::Reported) => Err(Error::Failed(format!(
                "g++ could not build the runtime in `{}`; check it with `offramp doctor`",
                self.root
            ))),
            folder => Ok(folder?.join(NAME)),
        }
    }
}

/// The runtime's `archives` as one shared library, on the libraries `below`.
pub fn shared(target: &Target, archives: &[PathBuf], below: &[String]) -> Result<PathBuf> {
    let imitated = if target.uses_toolkit() { String::new() } else { format!("-{}", target.vendor.name()) };
    let name = format!("{SHARED_PREFIX}{}{imitated}-{}.so", target.backend.name(), env!("CARGO_PKG_VERSION"));
    let fill = |folder: &Path| {
        let mut command = host_compilers::command(Language::Cxx);
        // With versioned symbols, callers get these `omp_` and `acc_` routines even if libgomp was loaded first.
        command.args(["-shared", "-Wl,--default-symver,-Bsymbolic-functions,-z,nodelete"]);
        command.arg(format!("-Wl,-soname={name}"));
        command.arg("-Wl,--whole-archive").args(archives).arg("-Wl,--no-whole-archive").args(below);
        process::run(command.arg("-o").arg(folder.join(&name)))
    };
    Ok(Cache::open_persistent()?.folder("lib", (archives, below), fill)?.join(&name))
}
