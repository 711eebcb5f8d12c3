//! Renames what the vendor's headers declare, where the user's code declares the same name, such as `float4`.

use std::path::{Path, PathBuf};

use super::target::{Target, Vendor};
use crate::translate::{Output, OutputFile, Role};

/// The vectors that nvcc has a built-in load for, as its name spells them. Each integer one has an unsigned twin.
const LOADED: [(&str, &str); 10] = [
    ("char2", "c2"),
    ("char4", "c4"),
    ("short2", "s2"),
    ("short4", "s4"),
    ("int2", "i2"),
    ("int4", "i4"),
    ("longlong2", "ll2"),
    ("float2", "f2"),
    ("float4", "f4"),
    ("double2", "d2"),
];

pub struct Hidden<'a> {
    pub names: &'a [String],
    /// Where the file from `header` lies.
    pub header: Option<PathBuf>,
}

impl<'a> Hidden<'a> {
    /// `folder` holds the files of `output`.
    pub fn of(output: &'a Output, target: &Target, folder: &Path) -> Self {
        Self { names: &output.hidden_names, header: header(output, target).map(|file| folder.join(file.name)) }
    }

    pub fn macros(&self) -> impl Iterator<Item = String> {
        self.names.iter().map(|name| format!("-D{name}={}", renamed(name)))
    }

    pub fn header_flags(&self) -> impl Iterator<Item = String> {
        self.header.iter().flat_map(|path| ["-include".into(), path.to_string_lossy().into_owned()])
    }
}

fn renamed(name: &str) -> String {
    format!("offramp_vendor_{name}")
}

/// From 13.5 on, `__ldg` of a vector is built into nvcc, which looks for the type by its old name. These replace it.
fn vector_loads(names: &[String]) -> String {
    let (mut macros, mut functions) = (String::new(), String::new());
    for name in names {
        let (sign, signed) = name.strip_prefix('u').map_or(("", name.as_str()), |signed| ("u", signed));
        let Some((_, letters)) = LOADED.iter().find(|(vector, _)| *vector == signed) else { continue };
        macros += &format!("#define __nv_ldg_{sign}{letters}_impl offramp_load_{name}\n");
        functions += &format!(
            "__device__ inline void offramp_load_{name}(const {name} *__from, {name} *__to) {{ *__to = *__from; }}\n"
        );
    }
    format!("{macros}#include <cuda_runtime.h>\n{functions}")
}

/// The further header that nvcc needs.
pub fn header(output: &Output, target: &Target) -> Option<OutputFile> {
    let is_needed = target.backend.toolkit() == Some(Vendor::Cuda) && !output.hidden_names.is_empty();
    let device = output.files.iter().find(|file| is_needed && file.role == Role::Device)?;
    let each = |line: fn(&String) -> String| output.hidden_names.iter().map(line).collect::<String>();
    let text = format!(
        "// nvcc's last host pass reads CUDA's vector types again, without the command line's macros.\n\
         #ifndef __CUDACC__\n{}#include <vector_types.h>\n{}#else\n{}#endif\n",
        each(|name| format!("#define {name} {}\n", renamed(name))),
        each(|name| format!("#undef {name}\n")),
        vector_loads(&output.hidden_names),
    );
    Some(OutputFile { name: format!("{}.vendor-names.h", device.name), role: Role::Header, text })
}
