//! Renames what the vendor's headers declare, where the user's code declares the same name, such as `float4`.

use std::path::{Path, PathBuf};

use super::target::{Target, Vendor};
use crate::translate::{Output, OutputFile, Role};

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

/// The further header that nvcc needs.
pub fn header(output: &Output, target: &Target) -> Option<OutputFile> {
    let is_needed = target.backend.toolkit() == Some(Vendor::Cuda) && !output.hidden_names.is_empty();
    let device = output.files.iter().find(|file| is_needed && file.role == Role::Device)?;
    let each = |line: fn(&String) -> String| output.hidden_names.iter().map(line).collect::<String>();
    let text = format!(
        "// nvcc's last host pass reads CUDA's vector types again, without the command line's macros.\n\
         #ifndef __CUDACC__\n{}#include <vector_types.h>\n{}#endif\n",
        each(|name| format!("#define {name} {}\n", renamed(name))),
        each(|name| format!("#undef {name}\n")),
    );
    Some(OutputFile { name: format!("{}.vendor-names.h", device.name), role: Role::Header, text })
}
