//! `doctor`: which compilers and GPUs this machine has, and whether a program built with each of them runs.

use std::path::Path;
use std::process::{Command, Stdio};

use super::error::{Context, Error, Result};
use super::runtime::Progress;
use super::target::{Arch, Vendor};
use super::toolkit::{Layout, Toolkit};
use super::{files, host_compilers, machine, process};
use crate::source::Language;

const TRIALS: [(&str, &str); 2] =
    [("trial.c", include_str!("doctor/trial.c")), ("trial.f90", include_str!("doctor/trial.f90"))];
/// The trial's status when its region ran on the host.
const RAN_ON_HOST: i32 = 3;

/// Each with what needs it, and its Debian package.
fn host_tools() -> [(&'static str, &'static str, &'static str); 5] {
    [
        (host_compilers::name(Language::C), "C", "gcc"),
        (host_compilers::name(Language::Cxx), "every build", "g++"),
        (host_compilers::name(Language::Fortran), "Fortran", "gfortran"),
        ("addr2line", "the simulator's messages", "binutils"),
        ("make", "a translated folder", "make"),
    ]
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Health {
    Working,
    Absent,
    /// It is there and fails.
    Broken,
}

pub struct Finding {
    pub subject: String,
    pub health: Health,
    /// What was found, then what to do about it.
    pub lines: Vec<String>,
}

impl Finding {
    fn new(subject: &str, health: Health, text: impl Into<String>) -> Self {
        Self { subject: subject.into(), health, lines: vec![text.into()] }
    }

    fn then(mut self, line: impl Into<String>) -> Self {
        self.lines.push(line.into());
        self
    }
}

/// Shows each finding as it is made, since a first trial builds the runtime.
pub fn check_machine(progress: Progress, mut show: impl FnMut(Finding)) -> Result<()> {
    let scratch = files::scratch()?;
    TRIALS.iter().try_for_each(|(name, text)| files::write(&scratch.path().join(name), text.as_bytes()))?;
    let [c, fortran] = TRIALS.map(|(name, _)| scratch.path().join(name));
    let trial = |backend: &str, has_device| {
        progress(format_args!("trying --backend={backend}"));
        try_backend(&format!("--backend={backend}"), &c, backend, has_device)
    };
    host_tools().into_iter().map(host_tool).for_each(&mut show);
    show(trial("sim", true)?);
    if which::which(host_compilers::name(Language::Fortran)).is_ok() {
        show(try_backend("Fortran", &fortran, "sim", true)?);
    }
    for vendor in Vendor::ALL {
        let (toolkit, gpus) = (toolkit(vendor), gpus(vendor));
        let (has_toolkit, has_gpu) = (toolkit.health == Health::Working, gpus.health == Health::Working);
        [toolkit, gpus].into_iter().for_each(&mut show);
        if has_toolkit {
            show(trial(vendor.name(), has_gpu)?);
        }
    }
    Ok(())
}

/// The first line of `--version` that holds `word`.
fn version(command: &mut Command, word: &str) -> Option<String> {
    let output = process::ask(command.arg("--version"))?;
    let text = String::from_utf8_lossy(&output.stdout);
    let line = text.lines().find(|line| line.contains(word)).unwrap_or("of an unknown version");
    Some(format!("{line}, at {}", command.get_program().display()))
}

fn host_tool((program, user, package): (&str, &str, &str)) -> Finding {
    let name = program.rsplit('/').next().unwrap_or(program);
    let advice = format!("{user} needs it: apt install {package}, or your system's equivalent");
    match which::which(program).map(|path| version(&mut Command::new(path), "")) {
        Ok(Some(version)) => Finding::new(name, Health::Working, version),
        Ok(None) => Finding::new(name, Health::Broken, "`--version` fails").then(advice),
        Err(_) => Finding::new(name, Health::Absent, "not on PATH").then(advice),
    }
}

fn toolkit(vendor: Vendor) -> Finding {
    let name = Layout::of(vendor).compiler;
    let (word, advice) = match vendor {
        Vendor::Cuda => (
            "release",
            "install the CUDA toolkit, or without root: pip install nvidia-cuda-{nvcc,runtime,crt,cccl} nvidia-nvvm, \
             and name its nvcc in OFFRAMP_NVCC",
        ),
        Vendor::Hip => ("HIP version", "install ROCm, or on Debian: apt install hipcc libamdhip64-dev libomp5"),
    };
    match Toolkit::find(vendor).map(|toolkit| version(&mut toolkit.command(), word)) {
        Ok(Some(version)) => Finding::new(name, Health::Working, version),
        Ok(None) => Finding::new(name, Health::Broken, "`--version` fails").then(advice),
        Err(Error::Failed(why)) if Toolkit::is_installed(vendor) => Finding::new(name, Health::Broken, why),
        Err(_) => Finding::new(name, Health::Absent, "not found").then(advice),
    }
}

fn gpus(vendor: Vendor) -> Finding {
    let (subject, sign) = match vendor {
        Vendor::Cuda => ("NVIDIA GPU", "`nvidia-smi` lists none"),
        Vendor::Hip => ("AMD GPU", "/dev/kfd is absent or leads to none"),
    };
    let chips = machine::gpus(vendor);
    match chips.iter().map(|chip| chip.parse::<Arch>()).min_by_key(|parsed| parsed.is_err()) {
        Some(Ok(_)) => Finding::new(subject, Health::Working, chips.join(", ")),
        Some(Err(why)) => Finding::new(subject, Health::Absent, format!("{} cannot be used: {why}", chips.join(", "))),
        None => Finding::new(subject, Health::Absent, sign)
            .then("if there is one, install its driver; on a cluster, ask for a node that has one"),
    }
}

/// Builds with this very program, so that the compilers' messages can be kept for the report.
fn try_backend(subject: &str, source: &Path, backend: &str, has_device: bool) -> Result<Finding> {
    let failure = |what: &str, messages: &[u8]| {
        let finding = Finding::new(subject, Health::Broken, what);
        String::from_utf8_lossy(messages).lines().take(8).fold(finding, Finding::then)
    };
    let program = source.with_extension(backend);
    let mut build = Command::new(std::env::current_exe().cannot("find", "offramp")?);
    build.args(["cc", "--backend", backend]).arg(source).arg("-o").arg(&program).env_remove("OFFRAMP_ARCH");
    let built = build.stdin(Stdio::null()).output().cannot("run", "offramp")?;
    if !built.status.success() {
        return Ok(failure("a small program does not build", &built.stderr));
    }
    let run = Command::new(&program).env_remove("OFFRAMP_PROFILE").output().cannot("run", &program)?;
    Ok(match run.status.code() {
        Some(0) if backend == "sim" => Finding::new(subject, Health::Working, "a small program runs on the simulator"),
        Some(0) => Finding::new(subject, Health::Working, "a small program runs on the GPU"),
        Some(RAN_ON_HOST) if has_device => failure("a small program builds, but cannot use the device", &run.stderr),
        Some(RAN_ON_HOST) => {
            Finding::new(subject, Health::Working, "a small program builds; with no GPU it runs on the host")
        }
        _ => failure(&format!("a small program builds, but fails with {}", run.status), &run.stderr),
    })
}
