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
pub struct TargetRequest {
    pub backend: Option<Backend>,
    pub archs: Vec<Arch>,
    /// The chips in other compilers' flags. If `archs` is empty, one at least must be supported.
    pub hints: Vec<String>,
    /// The chips in `offramp.toml`, which count if nothing else names one and they fit the backend.
    pub configured: Vec<Arch>,
    /// What the objects and libraries of a link were built for.
    pub of_objects: Option<Target>,
    /// The command compiles nothing, so its chips are those of its objects.
    pub only_links: bool,
}

const NAME_A_CHIP: &str = "name the chip to build for in --arch or OFFRAMP_ARCH";

impl Target {
    pub fn choose(
        TargetRequest { backend, archs, hints, configured, of_objects, only_links }: TargetRequest,
        purpose: Purpose,
    ) -> Result<Self> {
        let named = archs.first().map(|arch| arch.vendor);
        let first_hint = || hints.iter().find_map(|name| name.parse::<Arch>().ok()).or(configured.first().cloned());
        let hinted = of_objects.as_ref().map(|of_objects| of_objects.vendor).or_else(|| Some(first_hint()?.vendor));
        let usable = || usable_vendor(named, hinted, purpose).map_or(Backend::Sim, Vendor::backend);
        let backend = backend.or(of_objects.as_ref().map(|of_objects| of_objects.backend)).unwrap_or_else(usable);
        let vendor = backend.toolkit().or(named).or(hinted).unwrap_or(Vendor::Cuda);
        let mut target = Self { backend, vendor, archs: Vec::new(), is_default: false };
        if let Some(why) = archs.iter().find_map(|arch| target.other_vendor(arch)) {
            return Err(Error::Usage(why));
        }
        let configured: Vec<_> =
            configured.iter().filter_map(|arch| target.supported_arch(&arch.to_string()).ok()).collect();
        let mut chosen = match of_objects.filter(|of_objects| of_objects.vendor == vendor) {
            _ if !archs.is_empty() => archs.clone(),
            Some(of_objects) if only_links || hints.is_empty() => {
                target.is_default = of_objects.is_default;
                of_objects.check_link_flags(&hints).map(|()| of_objects.archs)?
            }
            None if hints.is_empty() && !configured.is_empty() => configured,
            // With no object of offramp's, a link has no device code to build for another chip.
            None if hints.is_empty() || (only_links && target.supported_archs(&hints).is_err()) => {
                target.is_default = true;
                default_archs(backend.toolkit())
            }
            _ => target.supported_archs(&hints)?,
        };
        chosen.truncate(if backend.is_simulated() && archs.is_empty() { 1 } else { usize::MAX });
        for arch in chosen {
            if !target.archs.contains(&arch) {
                target.archs.push(arch);
            }
        }
        if backend.is_simulated() && target.archs.len() > 1 {
            return Err(Error::Usage("the simulator imitates one chip at a time, but --arch names several".into()));
        }
        Ok(target)
    }

    fn other_vendor(&self, arch: &Arch) -> Option<String> {
        let (theirs, ours) = (arch.vendor.name(), self.vendor.name());
        (theirs != ours).then(|| format!("`{arch}` is a {theirs} chip, but the build is for {ours}"))
    }

    /// The chip, or why this backend cannot build for it.
    fn supported_arch(&self, name: &str) -> std::result::Result<Arch, String> {
        let arch: Arch = name.parse().map_err(|why| format!("cannot build for `{name}`: {why}"))?;
        match self.other_vendor(&arch) {
            Some(why) => Err(why),
            None if self.uses_toolkit() && !is_known_to_toolkit(&arch) => {
                Err(format!("this version of nvcc cannot build for `{name}`"))
            }
            None => Ok(arch),
        }
    }

    /// Makefiles list old chips beside new ones, so only a list with none to build for is an error.
    fn supported_archs(&self, names: &[String]) -> Result<Vec<Arch>> {
        let archs: Vec<Arch> = names.iter().filter_map(|name| self.supported_arch(name).ok()).collect();
        if archs.is_empty() {
            let reasons: Vec<String> = names.iter().filter_map(|name| self.supported_arch(name).err()).collect();
            return Err(Error::Usage(format!("{}; {NAME_A_CHIP}", reasons.join("; "))));
        }
        Ok(archs)
    }

    /// GCC takes the chip at the link. By then the objects hold code for the default one, which nobody asked for.
    fn check_link_flags(&self, names: &[String]) -> Result<()> {
        let is_held = |wanted: Arch| self.archs.iter().any(|built| built.runs_on(&wanted));
        if !self.is_default || names.is_empty() || names.iter().any(|name| name.parse().is_ok_and(is_held)) {
            return Ok(());
        }
        Err(Error::Usage(format!(
            "the link asks for `{}`, but its objects were built for {self}; when you compile them, {NAME_A_CHIP}",
            names.join("`, `")
        )))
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
    use super::{Purpose, TargetRequest};
    use crate::driver::Result;
    use crate::driver::target::{Arch, Backend, Target, Vendor};

    fn choose(backend: Backend, names: &[&str]) -> Result<Target> {
        let archs = names.iter().map(|name| name.parse().unwrap()).collect();
        Target::choose(TargetRequest { backend: Some(backend), archs, ..TargetRequest::default() }, Purpose::Compile)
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

    fn chosen(request: TargetRequest, hints: &[&str]) -> String {
        let hints = hints.iter().map(|&name| name.into()).collect();
        match Target::choose(TargetRequest { hints, ..request }, Purpose::Compile) {
            Err(super::Error::Usage(why)) => why,
            target => target.unwrap().to_string(),
        }
    }

    #[test]
    fn hints_count_where_they_fit_and_one_must() {
        let on = |backend| TargetRequest { backend: Some(backend), ..TargetRequest::default() };
        assert_eq!(chosen(on(Backend::Sim), &["sm_35", "gfx908", "gfx90a"]), "sim gfx908");
        assert_eq!(chosen(on(Backend::Hip), &["sm_80", "gfx908", "gfx906"]), "hip gfx908,gfx906");
        assert!(chosen(on(Backend::Sim), &["sm_35"]).starts_with("cannot build for `sm_35`"));
        assert!(chosen(on(Backend::Hip), &["sm_80"]).starts_with("`sm_80` is a cuda chip"));
        assert_eq!(
            chosen(TargetRequest { archs: vec!["sm_80".parse().unwrap()], ..on(Backend::Sim) }, &["sm_35"]),
            "sim sm_80"
        );
    }

    #[test]
    fn a_link_keeps_its_objects_chips_unless_they_were_a_guess() {
        let after = |built, is_default, only_links| {
            let of_objects = Some(Target { is_default, ..Target::parse(built).unwrap() });
            TargetRequest { of_objects, only_links, ..TargetRequest::default() }
        };
        assert_eq!(chosen(after("hip gfx90a", false, true), &["sm_35"]), "hip gfx90a");
        assert_eq!(chosen(after("hip gfx90a", true, true), &[]), "hip gfx90a");
        assert_eq!(chosen(after("cuda sm_75", true, true), &["sm_100"]), "cuda sm_75");
        assert!(chosen(after("cuda sm_90", true, true), &["sm_80"]).starts_with("the link asks for `sm_80`"));
        assert!(chosen(after("hip gfx90a", true, true), &["gfx908"]).starts_with("the link asks for `gfx908`"));
        assert_eq!(chosen(after("hip gfx90a", false, false), &["gfx908"]), "hip gfx908");
    }
}
