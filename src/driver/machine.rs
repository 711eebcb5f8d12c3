//! Detects the GPUs of this machine and what its compilers can do. The tools are slow, so their answers are cached.

use std::hash::Hash;
use std::process::Command;

use super::cache::{self, Cache};
use super::error::{Error, Result};
use super::target::Vendor;
use super::toolkit::Toolkit;
use super::{files, host_compilers, process};
use crate::source::Language;

/// The chip of each GPU, whether or not offramp can build for it.
pub fn gpus(vendor: Vendor) -> Vec<String> {
    let chips = match vendor {
        Vendor::Cuda => nvidia_gpus(),
        Vendor::Hip => amd_gpus(),
    };
    chips.unwrap_or_default()
}

/// Oldest first. `None` if the toolkit is absent or does not say.
pub fn toolkit_chips(vendor: Vendor) -> Option<Vec<String>> {
    let toolkit = Toolkit::find(vendor).ok().filter(|_| vendor == Vendor::Cuda)?;
    let text = cached_output(toolkit.stamp(), toolkit.command().arg("--list-gpu-code"))?;
    let mut numbers: Vec<u32> = text.lines().filter_map(|line| line.strip_prefix("sm_")?.parse().ok()).collect();
    numbers.sort_unstable();
    (!numbers.is_empty()).then(|| numbers.iter().map(|number| format!("sm_{number}")).collect())
}

/// Whether nvcc can be told the numbers that it would otherwise draw at random for the names of local symbols.
pub fn nvcc_takes_seed(toolkit: &Toolkit) -> bool {
    cached_output((toolkit.stamp(), "help"), toolkit.command().arg("--help"))
        .is_some_and(|text| text.contains("--frandom-seed"))
}

/// Before this version, gfortran cannot describe its strings and arrays to C as the standard says.
pub const OLDEST_GFORTRAN: u32 = 12;

/// A gfortran that does not answer is left to fail where it is needed.
pub fn check_gfortran() -> Result<()> {
    let answer = cached_output(
        host_compilers::stamp(Language::Fortran),
        host_compilers::command(Language::Fortran).arg("-dumpversion"),
    );
    match answer.and_then(|version| version.trim().split('.').next()?.parse::<u32>().ok()) {
        Some(version) if version < OLDEST_GFORTRAN => Err(Error::Failed(format!(
            "gfortran {version} is too old; put gfortran {OLDEST_GFORTRAN} or later first on PATH, or name it in OFFRAMP_GFORTRAN"
        ))),
        _ => Ok(()),
    }
}

/// What `command` prints, which depends only on `key`. A failure is not kept.
pub fn cached_output(key: impl Hash, command: &mut Command) -> Option<String> {
    let key = (key, command.get_program().to_owned());
    let fill = |folder: &std::path::Path| {
        files::write(&folder.join("text"), &process::ask(command).ok_or(Error::Reported)?.stdout)
    };
    std::fs::read_to_string(Cache::open().ok()?.folder("answer", key, fill).ok()?.join("text")).ok()
}

fn nvidia_gpus() -> Option<Vec<String>> {
    let key = (cache::program_stamp("nvidia-smi")?, std::fs::read("/proc/sys/kernel/random/boot_id").ok()?);
    let text =
        cached_output(key, Command::new("nvidia-smi").args(["--query-gpu=compute_cap", "--format=csv,noheader"]))?;
    let versions = text.lines().map(|version| version.trim().replace('.', ""));
    Some(versions.filter(|number| number.parse::<u32>().is_ok()).map(|number| format!("sm_{number}")).collect())
}

fn amd_gpus() -> Option<Vec<String>> {
    // A container without the device still sees the host's topology.
    std::fs::metadata("/dev/kfd").ok()?;
    let nodes = std::fs::read_dir("/sys/class/kfd/kfd/topology/nodes").ok()?.flatten();
    let properties = nodes.filter_map(|node| std::fs::read_to_string(node.path().join("properties")).ok());
    Some(properties.filter_map(|text| amd_chip(&text)).collect())
}

/// The kernel writes gfx90a as 90010: major, minor and stepping, two decimal digits each. A CPU's is 0.
fn amd_chip(properties: &str) -> Option<String> {
    let version: u32 = properties.lines().find_map(|line| line.strip_prefix("gfx_target_version "))?.parse().ok()?;
    (version > 0).then(|| format!("gfx{}{:x}{:x}", version / 10000, version / 100 % 100, version % 100))
}

#[cfg(test)]
mod tests {
    use super::amd_chip;

    #[test]
    fn amd_versions_become_chip_names() {
        assert_eq!(amd_chip("simd_count 416\ngfx_target_version 90010\n").unwrap(), "gfx90a");
        assert_eq!(amd_chip("gfx_target_version 90402\n").unwrap(), "gfx942");
        assert_eq!(amd_chip("gfx_target_version 0\n"), None);
    }
}
