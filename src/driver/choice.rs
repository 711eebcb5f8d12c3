//! Chooses the target from what the user has said and what the machine has.

use super::error::{Error, Result};
use super::machine;
use super::target::{Arch, Backend, Target, Vendor};
use super::toolkit::Toolkit;

/// Decides the backend when the user names none.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Needs a GPU and its toolkit.
    Run,
    /// Needs only a toolkit.
    Compile,
}

/// What the user has said about the target.
#[derive(Clone, Default)]
pub struct Wish {
    pub backend: Option<Backend>,
    pub archs: Vec<Arch>,
    /// The chips in other compilers' flags. They count if `archs` is empty, as far as they can be built for.
    pub hints: Vec<String>,
}

impl Target {
    pub fn choose(Wish { backend, mut archs, hints }: Wish, purpose: Purpose) -> Result<Self> {
        let mut hints: Vec<Arch> = hints.iter().filter_map(|name| name.parse().ok()).collect();
        let named = archs.first().map(|arch| arch.vendor);
        let hinted = hints.first().map(|arch| arch.vendor);
        let usable = || usable_vendor(named, hinted, purpose).map_or(Backend::Sim, Vendor::backend);
        let backend = backend.unwrap_or_else(usable);
        let real = backend.toolkit();
        let vendor = real.or(named).or(hinted).unwrap_or(Vendor::Cuda);
        if let Some(stranger) = archs.iter().find(|arch| arch.vendor != vendor) {
            let (theirs, ours) = (stranger.vendor.name(), vendor.name());
            return Err(Error::Usage(format!("`{stranger}` is a {theirs} chip, but the build is for {ours}")));
        }
        if archs.is_empty() {
            hints.retain(|arch| arch.vendor == vendor && (real.is_none() || is_known_to_toolkit(arch)));
            archs = if hints.is_empty() { default_archs(real) } else { hints };
            archs.truncate(if backend.is_simulated() { 1 } else { usize::MAX });
        }
        let mut distinct = Vec::new();
        for arch in archs {
            if !distinct.contains(&arch) {
                distinct.push(arch);
            }
        }
        if backend.is_simulated() && distinct.len() > 1 {
            return Err(Error::Usage("the simulator imitates one chip at a time, but --arch names several".into()));
        }
        Ok(Self { backend, vendor, archs: distinct })
    }
}

fn usable_vendor(named: Option<Vendor>, hinted: Option<Vendor>, purpose: Purpose) -> Option<Vendor> {
    let is_usable = |vendor: &Vendor| named.is_none_or(|named| named == *vendor) && Toolkit::is_installed(*vendor);
    let mut installed: Vec<Vendor> = Vendor::ALL.into_iter().filter(is_usable).collect();
    installed.sort_by_key(|vendor| Some(*vendor) != hinted);
    let with_gpu = installed.iter().copied().find(|vendor| !installed_chips(*vendor).is_empty());
    with_gpu.or(installed.first().copied().filter(|_| purpose == Purpose::Compile))
}

fn default_archs(real: Option<Vendor>) -> Vec<Arch> {
    let installed = real.map(installed_chips).unwrap_or_default();
    let names = match real {
        _ if !installed.is_empty() => return installed,
        // The oldest chip that the toolkit accepts; newer ones run its PTX.
        Some(Vendor::Cuda) => machine::toolkit_chips(Vendor::Cuda).unwrap_or_default(),
        Some(Vendor::Hip) => vec!["gfx90a".into()],
        None => vec!["sm_90".into()],
    };
    names.iter().map(String::as_str).chain(["sm_75"]).filter_map(|name| name.parse().ok()).take(1).collect()
}

/// The chips of this machine's GPUs that offramp can build for.
fn installed_chips(vendor: Vendor) -> Vec<Arch> {
    machine::gpus(vendor).iter().filter_map(|name| name.parse().ok()).collect()
}

fn is_known_to_toolkit(arch: &Arch) -> bool {
    let name = arch.to_string();
    machine::toolkit_chips(arch.vendor)
        .is_none_or(|chips| chips.iter().any(|chip| chip == name.trim_end_matches(['a', 'f'])))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn choose(backend: Backend, names: &[&str]) -> Result<Target> {
        let archs = names.iter().map(|name| name.parse().unwrap()).collect();
        Target::choose(Wish { backend: Some(backend), archs, hints: Vec::new() }, Purpose::Compile)
    }

    #[test]
    fn the_smallest_chip_sets_the_shared_memory_limit() {
        let limit = |backend, names: &[&str]| Arch::limits(&choose(backend, names).unwrap().archs).shared_memory_limit;
        assert_eq!(limit(Backend::Cuda, &["sm_90a", "sm_86", "sm_80"]), 99 << 10);
        assert_eq!(limit(Backend::Hip, &["gfx950"]), 160 << 10);
    }

    #[test]
    fn the_simulator_takes_its_vendor_from_the_chip() {
        assert_eq!(choose(Backend::Sim, &["gfx90a", "gfx90a"]).unwrap().vendor, Vendor::Hip);
        assert_eq!(choose(Backend::Sim, &[]).unwrap().vendor, Vendor::Cuda);
    }

    #[test]
    fn hints_count_only_where_they_fit() {
        let chosen = |backend, hints: &[&str]| {
            let hints = hints.iter().map(|&name| name.into()).collect();
            Target::choose(Wish { backend: Some(backend), archs: Vec::new(), hints }, Purpose::Compile)
                .unwrap()
                .to_string()
        };
        assert_eq!(chosen(Backend::Sim, &["sm_35", "gfx908", "gfx90a"]), "sim gfx908");
        assert_eq!(chosen(Backend::Hip, &["sm_80", "gfx908", "gfx906"]), "hip gfx908,gfx906");
    }
}
