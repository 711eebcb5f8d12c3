//! Finding nvcc or hipcc, and the headers and libraries that belong to it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use super::error::{Error, Result};
use super::files::as_text;
use super::target::Vendor;
use super::{cache, host_compilers, process};
use crate::source::Language;

/// How a vendor's toolkit is laid out. Folders are relative to the parent of the compiler's `bin`.
pub struct Layout {
    pub compiler: &'static str,
    override_variable: &'static str,
    pub root_variables: &'static [&'static str],
    pub usual_root: &'static str,
    /// A file that lies beside the vendor's own compiler, and so not beside a wrapper.
    pub marker_file: &'static str,
    /// Makes the compiler say where its toolkit is, in a line with the prefix `answer`.
    pub root_query: &'static [&'static str],
    answer: &'static str,
    pub header: &'static str,
    pub include_dirs: &'static [&'static str],
    pub library: &'static str,
    shared_library: &'static str,
    pub library_dirs: &'static [&'static str],
}

impl Layout {
    pub fn of(vendor: Vendor) -> Self {
        match vendor {
            Vendor::Cuda => Self {
                compiler: "nvcc",
                override_variable: "OFFRAMP_NVCC",
                root_variables: &["CUDA_HOME", "CUDA_PATH"],
                usual_root: "/usr/local/cuda",
                marker_file: "bin/nvcc.profile",
                root_query: &["--dryrun", "-E", "-x", "cu", "/dev/null"],
                answer: "#$ _HERE_=",
                header: "cuda_runtime_api.h",
                include_dirs: &["include", "targets/x86_64-linux/include", "targets/sbsa-linux/include"],
                library: "libcudart_static.a",
                shared_library: "libcudart.so",
                library_dirs: &["lib64", "lib", "targets/x86_64-linux/lib", "targets/sbsa-linux/lib"],
            },
            Vendor::Hip => Self {
                compiler: "hipcc",
                override_variable: "OFFRAMP_HIPCC",
                root_variables: &["ROCM_PATH", "HIP_PATH"],
                usual_root: "/opt/rocm",
                marker_file: "include/hip/hip_runtime_api.h",
                root_query: &["--offload-arch=gfx90a", "-v", "-###"],
                answer: "Found HIP installation: ",
                header: "hip/hip_runtime_api.h",
                include_dirs: &["include"],
                library: "libamdhip64.so",
                shared_library: "libamdhip64.so",
                library_dirs: &["lib", "lib64"],
            },
        }
    }

    fn roots(&self) -> impl Iterator<Item = PathBuf> {
        self.root_variables.iter().filter_map(|name| variable(name)).chain([self.usual_root.into()])
    }

    fn find_compiler(&self) -> Result<PathBuf> {
        let Self { compiler, override_variable, usual_root, .. } = self;
        if let Some(chosen) = variable(override_variable) {
            let missing = format!("{override_variable} names `{}`, which is not a program", chosen.display());
            return which::which(chosen).map_err(|_| Error::Failed(missing));
        }
        let mut places = [compiler.into()].into_iter().chain(self.roots().map(|root| root.join("bin").join(compiler)));
        places.find_map(|place: PathBuf| which::which(place).ok()).ok_or_else(|| {
            Error::Failed(format!(
                "found no {compiler} on PATH or under {} or {usual_root}; install it, name it in {override_variable}, \
                 or use --backend=sim",
                self.root_variables.join(", ")
            ))
        })
    }
}

/// Where ROCm keeps Clang's OpenMP library.
pub const LIBOMP_DIRS: [&str; 2] = ["llvm/lib", "lib/llvm/lib"];

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

pub struct Toolkit {
    vendor: Vendor,
    compiler: PathBuf,
    /// The toolkit that `compiler` runs, if that is a wrapper.
    wrapped: Option<PathBuf>,
    roots: Vec<PathBuf>,
}

impl Toolkit {
    /// An override counts even if it is wrong, so that the mistake is reported and not stepped around.
    pub fn is_installed(vendor: Vendor) -> bool {
        let layout = Layout::of(vendor);
        variable(layout.override_variable).is_some() || layout.find_compiler().is_ok()
    }

    pub fn find(vendor: Vendor) -> Result<Self> {
        let layout = Layout::of(vendor);
        let found = layout.find_compiler()?;
        // nvcc looks for its parts beside the name that it is called by. A link to a wrapper needs that name kept.
        let compiler = found.canonicalize().ok().filter(|real| real.ends_with(layout.compiler)).unwrap_or(found);
        let own = compiler.ancestors().nth(2).map(Path::to_owned);
        let mut toolkit = Self { vendor, compiler, wrapped: None, roots: Vec::new() };
        if own.as_ref().is_none_or(|own| !own.join(layout.marker_file).exists()) {
            // Not for the cache: what a wrapper runs may depend on the environment.
            static ANSWERS: [OnceLock<Option<PathBuf>>; 2] = [const { OnceLock::new() }; 2];
            toolkit.wrapped = ANSWERS[vendor as usize].get_or_init(|| toolkit.ask_for_root(&layout)).clone();
        }
        let near = || toolkit.wrapped.iter().cloned().chain(own.clone());
        // A distribution's toolkit is on the host compiler's own paths, and no other may hide it.
        let is_system = |root: &PathBuf| root == Path::new("/usr");
        let others = layout.roots().filter(|_| !near().any(|root| is_system(&root)));
        toolkit.roots = near().filter(|root| !is_system(root)).chain(others).collect();
        let beside: Vec<_> = toolkit.roots.iter().flat_map(|root| sdk_folders(root)).collect();
        toolkit.roots.extend(beside);
        Ok(toolkit)
    }

    fn ask_for_root(&self, layout: &Layout) -> Option<PathBuf> {
        let output = self.command().args(layout.root_query).stdin(Stdio::null()).output().ok()?;
        let text = String::from_utf8_lossy(&output.stderr);
        let said = text.lines().find_map(|line| line.strip_prefix(layout.answer))?;
        let root = match self.vendor {
            Vendor::Cuda => Path::new(said).join(".."),
            Vendor::Hip => said.split(", version").next()?.into(),
        };
        root.canonicalize().ok()
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.compiler);
        if self.vendor == Vendor::Hip {
            command.env("HIP_PLATFORM", "amd");
        } else if let Some(chosen) = host_compilers::chosen(Language::Cxx) {
            command.args(["-ccbin", chosen]);
        }
        command
    }

    /// Changes when the toolkit does.
    pub fn stamp(&self) -> Option<String> {
        let behind = self.wrapped.as_ref().map(|root| root.join("bin").join(Layout::of(self.vendor).compiler));
        behind.and_then(|real| cache::stamp(&real)).or_else(|| cache::stamp(&self.compiler))
    }

    fn folder_with(&self, dirs: &[&str], file: &str) -> Option<PathBuf> {
        self.roots.iter().flat_map(|root| dirs.iter().map(|dir| root.join(dir))).find(|dir| dir.join(file).exists())
    }

    /// Lets the host compiler read the runtime API's header.
    pub fn include_flags(&self) -> Result<Vec<String>> {
        let layout = Layout::of(self.vendor);
        let Some(folder) = self.folder_with(layout.include_dirs, layout.header) else { return Ok(Vec::new()) };
        Ok(vec!["-isystem".into(), as_text(&folder)?.into()])
    }

    /// The folders of its headers and its libraries'. They come after the system's, since a prefix may hold anything.
    pub fn library_include_flags(&self) -> Vec<String> {
        let layout = Layout::of(self.vendor);
        let folders = self.roots.iter().flat_map(|root| layout.include_dirs.iter().map(|dir| root.join(dir)));
        folders
            .filter(|folder| folder.is_dir())
            .filter_map(|folder| Some(format!("-idirafter{}", folder.to_str()?)))
            .collect()
    }

    /// The words that link `libNAME`, if the toolkit or the system has it.
    pub fn library(&self, name: &str) -> Result<Option<Vec<String>>> {
        let (shared, archive) = (format!("lib{name}.so"), format!("lib{name}.a"));
        let layout = Layout::of(self.vendor);
        let folders = || self.roots.iter().flat_map(|root| layout.library_dirs.iter().map(|dir| root.join(dir)));
        let file_in = |folder: &Path| versioned(folder, &shared).or_else(|| versioned(folder, &archive));
        if let Some((file, folder)) = folders().find_map(|folder| Some((file_in(&folder)?, folder))) {
            return library_by_path(&folder, &file).map(Some);
        }
        // A stub stands for the driver's library, and must not be found at run time.
        match folders().map(|folder| folder.join("stubs").join(&shared)).find(|stub| stub.exists()) {
            Some(stub) => Ok(Some(vec![as_text(&stub)?.into()])),
            None => Ok(is_on_system(&shared).then(|| vec![format!("-l{name}")])),
        }
    }

    /// Libraries go by path: `-L` on a conda prefix would swap in its libstdc++ too.
    ///
    /// A kernel can be launched only by the copy of the vendor's library that it was registered with. So a shared
    /// runtime needs a shared one.
    pub fn library_flags(&self, is_shared: bool) -> Result<Vec<String>> {
        let layout = Layout::of(self.vendor);
        let name = if is_shared { layout.shared_library } else { layout.library };
        let folder = self.folder_with(layout.library_dirs, layout.library);
        match folder.and_then(|folder| Some((versioned(&folder, name)?, folder))) {
            Some((name, folder)) => library_by_path(&folder, &name),
            None => Ok(vec![format!("-l:{name}")]),
        }
    }

    /// The one host OpenMP library of the program. hipcc's objects need Clang's, which also serves gcc's.
    pub fn openmp_flags(&self) -> Result<Vec<String>> {
        if self.vendor == Vendor::Cuda {
            return Ok(vec!["-lgomp".into()]);
        }
        if let Some(folder) = self.folder_with(&LIBOMP_DIRS, "libomp.so") {
            return library_by_path(&folder, "libomp.so");
        }
        Ok(vec![if is_on_system("libomp.so.5") { "-l:libomp.so.5" } else { "-lgomp" }.into()])
    }
}

/// NVIDIA's HPC SDK keeps the libraries for `cuda/12.6` in `math_libs/12.6` and `comm_libs/12.6/nccl`.
fn sdk_folders(root: &Path) -> Vec<PathBuf> {
    let Some((sdk, version)) = root.ancestors().nth(2).zip(root.file_name()) else { return Vec::new() };
    let (math, comm) = (sdk.join("math_libs").join(version), sdk.join("comm_libs").join(version));
    [math, comm.join("nccl"), comm.join("nvshmem")].into_iter().filter(|folder| folder.is_dir()).collect()
}

/// Python's wheels have a shared library only under its versioned name.
fn versioned(folder: &Path, name: &str) -> Option<String> {
    let names = folder.read_dir().ok()?.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    names.filter(|found| found.starts_with(name)).min()
}

fn is_on_system(file: &str) -> bool {
    let answer = process::ask(host_compilers::command(Language::Cxx).arg(format!("-print-file-name={file}")));
    answer.is_some_and(|answer| answer.stdout.starts_with(b"/"))
}

fn library_by_path(folder: &Path, name: &str) -> Result<Vec<String>> {
    let mut flags = vec![as_text(&folder.join(name))?.to_owned()];
    if name.contains(".so") {
        flags.extend(["-Xlinker".into(), format!("-rpath={}", as_text(folder)?)]);
    }
    Ok(flags)
}

/// Whether the user's environment says where nvcc leaves its intermediate files.
pub fn user_keeps_files() -> bool {
    let flags =
        ["NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"].map(|name| std::env::var(name).unwrap_or_default()).join(" ");
    flags
        .split_whitespace()
        .filter_map(|word| word.strip_prefix('-'))
        .any(|flag| ["keep", "save-temps"].iter().any(|name| flag.trim_start_matches('-').starts_with(name)))
}
