//! What to build for: a backend and its chips.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Vendor {
    Cuda,
    Hip,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Backend {
    /// NVIDIA GPUs, through nvcc
    Cuda,
    /// AMD GPUs, through hipcc
    Hip,
    /// The CPU simulator, which imitates the chip that --arch names
    Sim,
    /// The simulator, executing the PTX that nvcc compiles for `cuda`
    CudaSim,
}

impl Backend {
    pub fn name(self) -> &'static str {
        match self {
            Backend::Cuda => "cuda",
            Backend::Hip => "hip",
            Backend::Sim => "sim",
            Backend::CudaSim => "cuda-sim",
        }
    }

    /// Whose compiler builds the device code. `None` where g++ does.
    pub fn toolkit(self) -> Option<Vendor> {
        match self {
            Backend::Cuda | Backend::CudaSim => Some(Vendor::Cuda),
            Backend::Hip => Some(Vendor::Hip),
            Backend::Sim => None,
        }
    }

    /// Whether the simulator stands in for the vendor's runtime library.
    pub fn is_simulated(self) -> bool {
        matches!(self, Backend::Sim | Backend::CudaSim)
    }
}

/// The flags and names that differ between the vendors.
pub struct Spellings {
    /// Selects the dialect in the runtime's headers.
    pub define: &'static str,
    pub runtime_flags: &'static [&'static str],
    /// What a CUDA or HIP source finds defined.
    pub source_macros: [&'static str; 2],
    /// Keeps the compiler from reading its headers ahead of the file. `offramp_vendor.h` reads them.
    pub header_guard: &'static str,
    pub extension: &'static str,
    pub relocatable: &'static str,
    /// Turns relocatable objects into one more input for the host's linker, the file `linked_device_code`.
    pub device_link: &'static [&'static str],
    pub linked_device_code: &'static str,
}

impl Vendor {
    pub const ALL: [Vendor; 2] = [Vendor::Cuda, Vendor::Hip];

    pub fn name(self) -> &'static str {
        self.backend().name()
    }

    /// The backend that builds for this vendor's GPUs.
    pub fn backend(self) -> Backend {
        match self {
            Vendor::Cuda => Backend::Cuda,
            Vendor::Hip => Backend::Hip,
        }
    }

    pub fn spellings(self) -> Spellings {
        match self {
            Vendor::Cuda => Spellings {
                define: "-DOFFRAMP_CUDA",
                runtime_flags: &["-DOFFRAMP_CUDA"],
                source_macros: ["OFFRAMP_CUDA", "__CUDACC__"],
                header_guard: "-D__CUDA_RUNTIME_H__",
                extension: "cu",
                relocatable: "-rdc=true",
                device_link: &["-dlink", "-cudadevrt=none", "-Xcompiler=-fPIC"],
                linked_device_code: "device-code.o",
            },
            Vendor::Hip => Spellings {
                define: "-DOFFRAMP_HIP",
                runtime_flags: &["-DOFFRAMP_HIP", "-D__HIP_PLATFORM_AMD__"],
                source_macros: ["OFFRAMP_HIP", "__HIPCC__"],
                header_guard: "-D__CLANG_HIP_RUNTIME_WRAPPER_H__",
                extension: "hip",
                relocatable: "-fgpu-rdc",
                device_link: &[
                    "-fgpu-rdc",
                    "--hip-link",
                    "--emit-static-lib",
                    "-fPIC",
                    "-Wno-unused-command-line-argument",
                ],
                // An archive or an object, as hipcc's version has it.
                linked_device_code: "device-code",
            },
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Arch {
    name: String,
    pub vendor: Vendor,
    shared_kib: u64,
}

impl FromStr for Arch {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let number = name.strip_prefix("sm_").map(|rest| rest.strip_suffix(['a', 'f']).unwrap_or(rest));
        let number = number.filter(|digits| !digits.starts_with(['+', '0'])).and_then(|digits| digits.parse().ok());
        let is_gfx9 = |rest: &str| rest.len() == 2 && rest.chars().all(|c| matches!(c, '0'..='9' | 'a'..='f'));
        let (vendor, shared_kib) = match number {
            Some(70u32 | 72) => (Vendor::Cuda, 96),
            Some(75) => (Vendor::Cuda, 64),
            Some(80 | 87) => (Vendor::Cuda, 163),
            Some(90 | 100..=119) => (Vendor::Cuda, 227),
            Some(86 | 88 | 89 | 120..=999) => (Vendor::Cuda, 99),
            _ if name == "gfx950" => (Vendor::Hip, 160),
            _ if name.strip_prefix("gfx9").is_some_and(is_gfx9) => (Vendor::Hip, 64),
            _ => return Err("expected an NVIDIA chip from sm_70 on, such as sm_90, or gfx9xx, such as gfx90a".into()),
        };
        Ok(Self { name: name.to_owned(), vendor, shared_kib })
    }
}

impl Arch {
    /// Whether code for this chip runs on `other`. NVIDIA's comes with PTX for later chips.
    pub fn runs_on(&self, other: &Arch) -> bool {
        let number = |name: &str| name.strip_prefix("sm_")?.parse::<u32>().ok();
        let versions = number(&self.name).zip(number(other.name.trim_end_matches(['a', 'f'])));
        self == other || versions.is_some_and(|(own, other)| own <= other)
    }

    /// What a block may have on every one of the chips. With none, the memory of the smallest NVIDIA chip.
    pub fn limits(archs: &[Arch]) -> crate::plan::Options {
        let least = |kib: fn(&Arch) -> u64, usual| archs.iter().map(kib).min().unwrap_or(usual) * 1024;
        crate::plan::Options {
            shared_memory_limit: least(|arch| arch.shared_kib, 64),
            static_limit: least(|arch| if arch.vendor == Vendor::Cuda { 48 } else { arch.shared_kib }, 48),
            // AMD's scratch holds just under 128 KiB for each lane of a wave.
            stack_limit: least(|arch| if arch.vendor == Vendor::Cuda { 512 } else { 127 }, 512),
            allocates_registers_separately: archs.iter().any(|arch| arch.vendor == Vendor::Cuda),
            semantics: Default::default(),
            procedures: Default::default(),
        }
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.name)
    }
}

#[derive(Clone, Debug)]
pub struct Target {
    pub backend: Backend,
    pub vendor: Vendor,
    /// At least one, and exactly one if the backend is simulated.
    pub archs: Vec<Arch>,
    /// Nobody named the chips.
    pub is_default: bool,
}

/// As in "sim sm_90" or "cuda sm_80,sm_90".
impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let archs: Vec<String> = self.archs.iter().map(Arch::to_string).collect();
        write!(formatter, "{} {}", self.backend.name(), archs.join(","))
    }
}

impl Target {
    /// The inverse of `to_string`.
    pub fn parse(text: &str) -> Option<Self> {
        let (backend, archs) = text.split_once(' ')?;
        let archs: Vec<Arch> = archs.split(',').map(|name| name.parse().ok()).collect::<Option<_>>()?;
        let backend = clap::ValueEnum::from_str(backend, false).ok()?;
        Some(Self { backend, vendor: archs.first()?.vendor, archs, is_default: false })
    }

    /// Whether nvcc or hipcc builds the device code.
    pub fn uses_toolkit(&self) -> bool {
        self.backend.toolkit().is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::Arch;

    #[test]
    fn unknown_chips_are_refused() {
        for name in ["", "sm_", "sm_60", "sm_+90", "sm_090", "sm_90x", "gfx1100", "gfx9", "gfx9\"a", "h100"] {
            assert!(name.parse::<Arch>().is_err(), "{name}");
        }
    }
}
