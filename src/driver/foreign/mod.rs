//! The offload flags of nvc, Clang, GCC, Intel's and IBM's compilers, put into gcc's terms.
//!
//! Only flags that select, tune or report are dropped. One that changes what a program means gets gcc's spelling, or is
//! left for gcc to reject.

mod tables;

use tables::{DROPPED, DROPPED_WITH_NEXT_WORD, OPENMP, RENAMED, REPORTS, RESPELT, TRAPS, is_any};

use crate::semantics::Memory;

/// What the flags said that gcc has no flag for.
#[derive(Clone, Debug, Default)]
pub struct Foreign {
    /// Names such as `sm_35` and `gfx908`, whether or not offramp can build for them.
    pub chips: Vec<String>,
    pub asks_for_reports: bool,
    /// `-stdpar=gpu`
    pub offloads_standard: bool,
    /// The names in `-cudalib=`. One is empty if a flag has no list.
    pub libraries: Vec<String>,
    /// The installation of GCC to use, or a compiler in it.
    pub toolchain: Option<String>,
    managed: Option<bool>,
    unified: bool,
    names_host: bool,
    names_gpu: bool,
}

/// In an offload flag, whatever follows these is a chip.
const CHIP_OPTIONS: [&str; 6] = ["-offload-arch=", "-gpu-arch=", "-amdgpu-target=", "-qtgtarch=", "-march=", "-misa="];
const HOST_TARGETS: [&str; 4] = ["host", "multicore", "disable", "serial"];

impl Foreign {
    /// Whether the flags ask for no device at all, as `-foffload=disable` and `-acc=multicore` do.
    pub fn is_host_only(&self) -> bool {
        self.names_host && !self.names_gpu
    }

    pub fn memory(&self) -> Memory {
        match self.managed.unwrap_or(self.offloads_standard) {
            _ if self.unified => Memory::Unified,
            true => Memory::Managed,
            false => Memory::Separate,
        }
    }

    /// gcc's words for `flag`, or `None` if it is not foreign. `rest` holds the words after it.
    pub fn read(&mut self, flag: &str, rest: &mut impl Iterator<Item = String>) -> Option<Vec<String>> {
        let split = |words: &str| Some(words.split_whitespace().map(str::to_owned).collect());
        if let Some((_, words)) = RESPELT.iter().find(|(names, _)| names.split(' ').any(|name| name == flag)) {
            return split(words);
        }
        if let Some(renamed) =
            RENAMED.iter().find_map(|(theirs, ours)| Some([ours, flag.strip_prefix(theirs)?].concat()))
        {
            return Some(vec![renamed]);
        }
        let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
        if is_any(flag, DROPPED_WITH_NEXT_WORD) && (value.is_empty() || name.starts_with("-X")) {
            self.note_chips(&rest.next().unwrap_or_default());
            return split("");
        }
        let words = match name {
            "-mp" if value.split(',').any(|word| word == "gpu" || word == "multicore") => {
                self.note_targets(value, "-fopenmp")
            }
            "-mp" => "-fopenmp",
            "-acc" | "-ta" => self.note_targets(value, "-fopenacc"),
            "-foffload" | "-fopenmp-targets" | "-target" | "-qoffload" => self.note_targets(value, ""),
            "-stdpar" | "-nostdpar" => {
                self.offloads_standard = flag == "-stdpar" || value.split([',', ':']).any(|word| word == "gpu");
                self.names_gpu |= self.offloads_standard;
                ""
            }
            "-gpu" | "-cuda" | "-Mcuda" | "--offload-arch" | "--cuda-gpu-arch" | "--amdgpu-target" | "-qtgtarch" => "",
            "-cudalib" | "-Mcudalib" => {
                let unqualified = |word: &str| word.split(':').next().unwrap_or(word).to_owned();
                self.libraries.extend(value.split(',').map(unqualified));
                return split("");
            }
            "-fopenmp-force-usm" => {
                self.unified = true;
                ""
            }
            "--gcc-toolchain" | "-gcc-toolchain" | "-ccbin" => {
                self.toolchain = if name == flag { rest.next() } else { Some(value.into()) };
                return split("");
            }
            "-soname" => return Some(vec![format!("--for-linker=-soname={}", rest.next()?)]),
            "-march" if value.starts_with("sm_") || value.starts_with("gfx") => "",
            _ if is_any(flag, OPENMP) => "-fopenmp",
            _ if DROPPED.iter().any(|names| is_any(flag, names)) => "",
            _ if is_any(flag, REPORTS) => {
                self.asks_for_reports = true;
                ""
            }
            "-Ktrap" => return fortran_traps(value),
            _ => return None,
        };
        self.note_chips(flag);
        let options = value.split([',', ':']).filter(|_| matches!(name, "-gpu" | "-ta"));
        let implied: Vec<_> = options.filter_map(|option| self.note_gpu_option(option)).collect();
        split(&format!("{words} {}", implied.join(" ")))
    }

    /// Returns gcc's flag, if the option has one. `mem:managed` comes as two options.
    fn note_gpu_option(&mut self, option: &str) -> Option<&'static str> {
        match option {
            "mem" => self.unified = false,
            "managed" | "nomanaged" | "separate" => self.managed = Some(option == "managed"),
            "unified" | "nounified" => self.unified = option == "unified",
            "nofma" => return Some("-ffp-contract=off"),
            _ => {}
        }
        None
    }

    fn note_targets(&mut self, list: &str, words: &'static str) -> &'static str {
        // `-foffload=-lm` passes an option and names no target.
        if !list.starts_with('-') {
            let is_host = |target: &str| HOST_TARGETS.contains(&target);
            let is_gpu = |target: &str| ["gpu", "tesla", "nvidia"].iter().any(|name| target.starts_with(name));
            let is_host_only = list.split(',').any(is_host) && !list.split(',').any(is_gpu);
            *if is_host_only { &mut self.names_host } else { &mut self.names_gpu } = true;
        }
        words
    }

    fn note_chips(&mut self, text: &str) {
        for option in text.split([' ', '"']) {
            let list = CHIP_OPTIONS.iter().find_map(|name| Some(option.split_once(name)?.1));
            // `gfx90a:xnack+` names features too.
            let listed = list.into_iter().flat_map(|list| list.split(',')).filter_map(|chip| chip.split(':').next());
            let listed = listed.filter(|chip| !chip.starts_with('-') && !["", "native", "auto"].contains(chip));
            self.chips.extend(listed.map(str::to_owned));
            self.chips.extend(option.split([',', ':', '=']).filter(|_| list.is_none()).filter_map(numbered_chip));
        }
    }
}

fn fortran_traps(list: &str) -> Option<Vec<String>> {
    let ours = |word| TRAPS.iter().find(|(theirs, _)| *theirs == word).map(|(_, ours)| format!("-ffpe-trap={ours}"));
    list.split(',').map(ours).collect()
}

/// The chip that a word such as `cc80` or `gfx908` names wherever it stands.
fn numbered_chip(word: &str) -> Option<String> {
    let has_number = |prefix| word.strip_prefix(prefix).filter(|rest| rest.starts_with(char::is_numeric));
    let nvidia = has_number("cc").or(has_number("sm_")).map(|number| format!("sm_{number}"));
    nvidia.or(has_number("gfx").map(|_| word.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::{Foreign, Memory};

    fn read(line: &str) -> (String, Foreign) {
        let (mut foreign, mut kept) = (Foreign::default(), Vec::new());
        let mut words = shlex::split(line).unwrap().into_iter();
        while let Some(word) = words.next() {
            kept.push(foreign.read(&word, &mut words).map_or(word, |words| words.join(" ")));
        }
        kept.retain(|word| !word.is_empty());
        (kept.join(" "), foreign)
    }

    #[test]
    fn each_vendors_line_gives_a_model_and_chips() {
        for (line, kept, chips) in [
            ("-mp=gpu -gpu=cc80,cc90,ptx -Minline -tp zen2 -fast", "-fopenmp -O3", "sm_80 sm_90"),
            ("-ta=tesla:cc35 -Msafeptr -MD", "-fopenacc -MD", "sm_35"),
            ("-fopenmp=libomp -fopenmp-targets=nvptx64 -Xopenmp-target -march=sm_80 a.c", "-fopenmp a.c", "sm_80"),
            ("-Xopenmp-target=amdgcn-amd-amdhsa -march=gfx908 -march=znver2", "-march=znver2", "gfx908"),
            ("--offload-arch=gfx90a:xnack+ -target x86_64-pc-linux-gnu", "", "gfx90a"),
            ("-fopenmp '-foffload=nvptx-none=-misa=sm_80 -lm' -foffload=-lm", "-fopenmp", "sm_80"),
            ("-foffload=amdgcn-amdhsa=-march=fiji --offload-arch=native,pvc", "", "fiji pvc"),
            ("-fiopenmp -fopenmp-targets=spir64 -qopenmp -fopenmp-simd", "-fopenmp -fopenmp -fopenmp-simd", ""),
        ] {
            let (words, foreign) = read(line);
            assert_eq!((&*words, &*foreign.chips.join(" "), foreign.is_host_only()), (kept, chips, false), "{line}");
        }
    }

    #[test]
    fn the_host_is_the_target_only_if_no_flag_names_a_gpu() {
        for line in ["-foffload=disable -foffload=-lm", "-acc=multicore", "-mp=multicore", "-acc=host -mp"] {
            assert!(read(line).1.is_host_only(), "{line}");
        }
        for line in ["-mp", "-mp=multicore -acc", "-acc=gpu,host", "-ta=host,tesla:cc70", "-acc=noautopar"] {
            assert!(!read(line).1.is_host_only(), "{line}");
        }
    }

    #[test]
    fn flags_that_carry_meaning_are_not_lost() {
        for (line, kept) in [
            ("-Mupcase -stdlib=libc++ -Ktrap=align", "-Mupcase -stdlib=libc++ -Ktrap=align"),
            ("-Mbyteswapio --c++17 -gpu=cc80,nofma", "-fconvert=swap -std=gnu++17 -ffp-contract=off"),
            ("-Ktrap=divz,inv --diag_suppress 177 a.c", "-ffpe-trap=zero -ffpe-trap=invalid a.c"),
        ] {
            assert_eq!(read(line).0, kept);
        }
    }

    #[test]
    fn the_last_word_on_memory_counts() {
        for (memory, lines) in [
            (
                Memory::Managed,
                "-gpu=managed|-gpu=cc80,mem:managed|-ta=tesla:managed|-stdpar|-gpu=unified -gpu=mem:managed",
            ),
            (
                Memory::Separate,
                "-stdpar=gpu -gpu=nomanaged|-gpu=mem:separate:pinnedalloc -stdpar|-stdpar=multicore|-cuda",
            ),
            (Memory::Unified, "-gpu=mem:unified:managedalloc|-gpu=unified,nomanaged -stdpar|-fopenmp-force-usm"),
        ] {
            lines.split('|').for_each(|line| assert_eq!(read(line).1.memory(), memory, "{line}"));
        }
    }
}
