//! A quick look for offload directives in a C or C++ file and in every header that it might include.
//!
//! It reads no conditions and expands no macros, so it errs only towards finding one. That spares most files the
//! preprocessor and its questions to the host compiler.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use memchr::memmem;

use super::arguments::{Arguments, SEARCH_VARIABLES, Search};
use super::files;

/// The OpenMP directives that never concern a device, unless they stand in a region.
#[rustfmt::skip]
const HOST_DIRECTIVES: &[&str] = &[
    "parallel", "for", "simd", "atomic", "critical", "single", "master", "masked", "section", "sections", "ordered",
    "flush", "threadprivate", "task", "taskloop",
];
/// Text through which macros and attributes can make a directive.
const INDIRECT: [&str; 4] = ["_Pragma", "omp::", "omp ::", "using omp"];
/// Tables of data may be far larger than what the translator reads.
const LARGEST_FILE: u64 = 512 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    None,
    Possible,
    Certain,
}

#[derive(Default)]
pub struct Scan {
    /// Only the preprocessor can tell whether the file holds device code.
    pub may_offload: bool,
    /// The system folders whose headers hold offload directives. The translator must read them as the user's.
    pub offloading_dirs: Vec<PathBuf>,
    /// A file of the user's that includes `<execution>`.
    pub parallel_algorithms: Option<PathBuf>,
    /// The files that were read.
    pub files: Vec<PathBuf>,
}

pub fn scan(source: &Path, arguments: &Arguments) -> Scan {
    let user_dirs = [arguments.dirs(Search::Quote), arguments.dirs(Search::Include)].concat();
    let from_environment = SEARCH_VARIABLES.map(std::env::var_os);
    let mut system_dirs = [arguments.dirs(Search::System), arguments.dirs(Search::After)].concat();
    system_dirs.extend(from_environment.iter().flatten().flat_map(std::env::split_paths));
    let dirs = || user_dirs.iter().map(|dir| (dir, None)).chain(system_dirs.iter().map(|dir| (dir, Some(dir))));

    let may_offload = arguments.macros.iter().any(|flag| evidence_in(flag.as_bytes()) != Evidence::None);
    let mut scan = Scan { may_offload, ..Scan::default() };
    let mut pending = vec![(source.to_owned(), None)];
    for name in &arguments.forced_includes {
        pending.extend(dirs().map(|(dir, system)| (dir.join(name), system)).chain([(name.into(), None)]));
    }
    let (mut read, mut searched) = (HashSet::new(), HashSet::new());
    while let Some((path, system_dir)) = pending.pop() {
        // Reading a pipe here would leave nothing for the compiler.
        let Some(identity) = files::identity(&path) else {
            scan.may_offload |= path == source;
            continue;
        };
        // A link has other neighbours than its target.
        let folder = files::parent(&path);
        if !read.insert((identity, path.is_symlink().then(|| folder.canonicalize().ok()))) {
            continue;
        }
        if std::fs::metadata(&path).is_ok_and(|file| file.len() > LARGEST_FILE) {
            scan.may_offload = true;
            continue;
        }
        let text = joined_lines(std::fs::read(&path).unwrap_or_default());
        let (evidence, headers) = (evidence_in(&text), included(&text));
        match system_dir {
            None => scan.may_offload |= evidence != Evidence::None || headers.contains(&None),
            Some(dir) if evidence == Evidence::Certain && !scan.offloading_dirs.contains(dir) => {
                scan.may_offload = true;
                scan.offloading_dirs.push(PathBuf::clone(dir));
            }
            Some(_) => {}
        }
        for name in headers.into_iter().flatten() {
            if name == "execution" && system_dir.is_none() {
                scan.parallel_algorithms = Some(path.clone());
            }
            pending.push((folder.join(name), system_dir));
            if searched.insert(name.to_owned()) {
                pending.extend(dirs().map(|(dir, system)| (dir.join(name), system)));
            }
        }
        scan.files.push(path);
    }
    scan
}

/// Without splices, and with only the blanks and line ends that `trim_ascii` knows.
fn joined_lines(mut text: Vec<u8>) -> Vec<u8> {
    let mut from = 0;
    while let Some(at) = memchr::memchr2(b'\r', 0x0B, &text[from..]).map(|at| from + at) {
        text[at] = if text[at] == b'\r' && text.get(at + 1) != Some(&b'\n') { b'\n' } else { b' ' };
        from = at;
    }
    let mut joined = Vec::with_capacity(text.len());
    let mut start = 0;
    for at in memchr::memchr_iter(b'\\', &text) {
        let blanks = text[at + 1..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        if text.get(at + 1 + blanks) == Some(&b'\n') {
            joined.extend_from_slice(&text[start..at]);
            start = at + blanks + 2;
        }
    }
    joined.extend_from_slice(&text[start..]);
    joined
}

/// What follows each `#keyword`. A comment before the keyword might hide a `#`, so it counts as one.
fn directives<'t>(text: &'t [u8], keyword: &'static str) -> impl Iterator<Item = &'t [u8]> {
    let follows_hash = |at: &usize| {
        let before = text[..*at].trim_ascii_end();
        before.ends_with(b"#") || before.ends_with(b"%:") || before.ends_with(b"*/")
    };
    memmem::find_iter(text, keyword).filter(follows_hash).map(move |at| &text[at + keyword.len()..])
}

/// The next word, which is empty if something else comes first, and the text after it.
fn word(text: &[u8]) -> (&str, &[u8]) {
    let text = text.trim_ascii_start();
    let (word, rest) = text.split_at(text.iter().take_while(|c| c.is_ascii_alphanumeric() || **c == b'_').count());
    (std::str::from_utf8(word).unwrap_or_default(), rest)
}

fn evidence_in(text: &[u8]) -> Evidence {
    let of_pragma = |rest| {
        let (family, rest) = word(rest);
        let (name, rest) = word(rest);
        match (family, name, word(rest).0) {
            ("acc", ..) | ("omp", "target", _) | ("omp", "declare", "target") | ("omp", "begin", "declare") => {
                Evidence::Certain
            }
            ("omp", "declare", "simd" | "reduction") => Evidence::None,
            ("omp", ..) if HOST_DIRECTIVES.contains(&name) => Evidence::None,
            ("omp" | "", ..) => Evidence::Possible,
            _ => Evidence::None,
        }
    };
    let holds = |part: &&str| memmem::find(text, part.as_bytes()).is_some();
    let indirect = match () {
        // Wide characters hide every word from this scan.
        () if text.contains(&0) => Evidence::Possible,
        () if !INDIRECT.iter().any(holds) => Evidence::None,
        () if ["omp target", "omp declare target", "\"acc ", "(acc "].iter().any(holds) => Evidence::Certain,
        () => Evidence::Possible,
    };
    directives(text, "pragma").map(of_pragma).fold(indirect, Evidence::max)
}

/// `None` stands for a name that a macro gives.
fn included(text: &[u8]) -> Vec<Option<&Path>> {
    fn name(rest: &[u8]) -> Option<&Path> {
        let rest = rest.strip_prefix(b"_next").unwrap_or(rest).trim_ascii_start();
        let (close, rest) = match rest.split_first()? {
            (b'"', rest) => (b'"', rest),
            (b'<', rest) => (b'>', rest),
            _ => return None,
        };
        Some(Path::new(OsStr::from_bytes(&rest[..memchr::memchr2(close, b'\n', rest)?])))
    }
    directives(text, "include").chain(directives(text, "import")).map(name).collect()
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::{Evidence, HOST_DIRECTIVES, evidence_in, included, joined_lines};
    use crate::directive::{Model, table_of};

    #[test]
    fn a_directive_is_seen_however_it_is_written() {
        for text in [
            "#pragma omp target",
            "  #  pragma\tacc kernels",
            "#pra\\\ngma omp \\\r\n target",
            "#/**/pragma /**/ acc loop",
            "#pra\\\rgma acc loop",
            "#\x0Bpragma acc loop",
            "#pragma omp MACRO",
            "#pragma omp taskwait",
            "#define P(x) _Pragma(#x)",
            "[[omp::directive(target)]]",
        ] {
            assert_ne!(evidence_in(&joined_lines(text.into())), Evidence::None, "{text}");
        }
    }

    #[test]
    fn host_code_is_not_suspect() {
        let text = b"#pragma once\n#pragma omp parallel for\n#pragma GCC ivdep\nint target, acc; // a pragma\n";
        assert_eq!(evidence_in(text), Evidence::None);
    }

    #[test]
    fn the_host_directives_are_in_the_table_and_none_is_for_a_device() {
        for name in HOST_DIRECTIVES {
            assert!(!table_of(Model::OpenMp).leaf(name).unwrap().construct.is_device_directive(), "{name}");
        }
    }

    #[test]
    fn header_names_are_listed_and_computed_ones_marked() {
        let names = included(b"#include \"a b.h\"\n# include_next <c/d.h>\n#include NAME\n// include nothing\n");
        assert_eq!(names, [Some(Path::new("a b.h")), Some(Path::new("c/d.h")), None]);
    }
}
