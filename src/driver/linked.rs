//! What a link will take in: the objects, those drawn from archives, and the shared libraries.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use object::read::archive::ArchiveFile;
use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectKind, ObjectSection, ObjectSymbol};

use super::arguments::{Arguments, Input, Stage};
use super::error::{Error, Result};
use super::runtime::{MANAGED_PREFIX, SHARED_PREFIX};
use super::target::Target;
use super::{files, new_driver};

/// Starts the line in an object's `.comment` section that names its target.
const MARK: &str = "offramp target: ";
/// Ends that line if nobody named the chips.
const BY_DEFAULT: &str = " by default";
const RELOCATABLE_SECTIONS: [&str; 3] = ["__nv_relfatbin", "__CLANG_OFFLOAD_BUNDLE__hip", new_driver::SECTION];

/// An object or a shared library.
#[derive(Default)]
struct Member {
    /// The file that holds it.
    path: PathBuf,
    targets: Vec<Target>,
    /// The object's bytes, if it holds device code that is still to be linked.
    relocatable: Option<Vec<u8>>,
    needs_shared_runtime: bool,
    defines: Vec<Vec<u8>>,
    needs: Vec<Vec<u8>>,
}

impl Member {
    fn calls(&self, prefix: &str) -> bool {
        self.needs.iter().any(|name| name.starts_with(prefix.as_bytes()))
    }
}

pub struct Linked(Vec<Member>);

/// Text for the end of a device file, by which a link knows what the object was built for.
pub fn mark(target: &Target) -> String {
    let origin = if target.is_default { BY_DEFAULT } else { "" };
    format!("\n__asm__(\".ident \\\"{MARK}{target}{origin}\\\"\");\n")
}

fn read_mark(line: &[u8]) -> Option<Target> {
    let text = std::str::from_utf8(line).ok()?.strip_prefix(MARK)?;
    Some(Target { is_default: text.ends_with(BY_DEFAULT), ..Target::parse(text.trim_end_matches(BY_DEFAULT))? })
}

/// What the objects and libraries of a link were built for. Link lines often lack the flags that said so.
pub fn target_of_objects(arguments: &Arguments) -> Option<Target> {
    let Linked(mut members) = (arguments.stage == Stage::Link).then(|| Linked::read(&arguments.inputs))?;
    members.sort_by_key(|member| member.relocatable.is_none());
    members.into_iter().flat_map(|member| member.targets).next()
}

/// Whether the one source holds all the device code that will be linked, so that none need be relocatable.
pub fn is_whole_program(arguments: &Arguments) -> bool {
    let is_archive =
        |input| locate(input, &arguments.inputs).is_some_and(|path| path.extension() == Some("a".as_ref()));
    arguments.stage == Stage::Link
        && !arguments.flags.iter().any(|flag| flag == "-r")
        && arguments.files().count() == 1
        && !arguments.inputs.iter().any(is_archive)
}

impl Linked {
    /// What cannot be read is left for the linker to report.
    pub fn read(inputs: &[Input]) -> Self {
        let (mut linked, mut offered) = (Vec::new(), Vec::new());
        let mut whole_archive = false;
        for input in inputs {
            if let Input::Flag(flag) = input {
                let last = flag.split([',', '=']).rfind(|word| word.ends_with("-whole-archive"));
                whole_archive = last.map_or(whole_archive, |word| !word.contains("-no-"));
            }
            let Some(path) = locate(input, inputs).filter(|path| path.is_file()) else { continue };
            let Ok(bytes) = std::fs::read(&path) else { continue };
            match ArchiveFile::parse(&*bytes) {
                Ok(archive) if whole_archive => linked.extend(members(&archive, &bytes, &path)),
                Ok(archive) => offered.extend(members(&archive, &bytes, &path)),
                Err(_) => linked.extend(read_member(&bytes, &path)),
            }
        }
        // A source that is still to be compiled may need any member.
        if inputs.iter().any(|input| matches!(input, Input::Source(_))) {
            linked.append(&mut offered);
        }
        if offered
            .iter()
            .any(|member| member.relocatable.is_some() || !member.targets.is_empty() || member.calls(MANAGED_PREFIX))
        {
            pull_needed_members(&mut linked, offered);
        }
        Self(linked)
    }

    /// Code for another backend would fail to link, or worse, link and find the wrong wave size.
    pub fn check_target(&self, target: &Target) -> Result<()> {
        let mut built = self.0.iter().flat_map(|member| member.targets.iter().map(move |own| (&member.path, own)));
        match built.find(|(_, own)| (own.backend, own.vendor) != (target.backend, target.vendor)) {
            Some((path, own)) => Err(Error::Failed(format!(
                "`{}` was built for {own}, but this link is for {target}; build both for one backend",
                path.display()
            ))),
            None => Ok(()),
        }
    }

    pub fn calls(&self, prefix: &str) -> bool {
        self.0.iter().any(|member| member.calls(prefix))
    }

    pub fn needs_shared_runtime(&self) -> bool {
        self.0.iter().any(|member| member.needs_shared_runtime)
    }

    /// Copies the objects whose device code is still to be linked into `folder`.
    pub fn extract_relocatable(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let write = |(index, bytes): (usize, &Vec<u8>)| {
            let path = folder.join(format!("relocatable-{index}.o"));
            files::write(&path, bytes).map(|()| path)
        };
        self.0.iter().filter_map(|member| member.relocatable.as_ref()).enumerate().map(write).collect()
    }
}

/// The file that an input names. For `-l`, a shared library hides an archive in the same folder, as in the linker.
pub fn locate(input: &Input, inputs: &[Input]) -> Option<PathBuf> {
    let library = match input {
        Input::File(path) => return Some(path.clone()),
        Input::Flag(flag) => flag.strip_prefix("-l")?,
        Input::Source(_) => return None,
    };
    let flags = || inputs.iter().filter_map(Input::flag);
    let earlier = inputs.iter().take_while(|other| !std::ptr::eq(*other, input)).filter_map(Input::flag);
    let modes = earlier.flat_map(|flag| flag.split([',', '='])).filter(|word| ["-Bstatic", "-Bdynamic"].contains(word));
    let is_static = flags().any(|flag| flag == "-static") || modes.last() == Some("-Bstatic");
    let names = match library.strip_prefix(':') {
        Some(name) => vec![name.to_owned()],
        None if is_static => vec![format!("lib{library}.a")],
        None => vec![format!("lib{library}.so"), format!("lib{library}.a")],
    };
    let from_environment = std::env::var_os("LIBRARY_PATH").unwrap_or_default();
    let dirs = flags().filter_map(|flag| flag.strip_prefix("-L")).map(PathBuf::from);
    let dirs = dirs.chain(std::env::split_paths(&from_environment)).chain(["/usr/local/lib".into()]);
    dirs.flat_map(|dir| names.iter().map(move |name| dir.join(name))).find(|path| path.is_file())
}

fn members(archive: &ArchiveFile, bytes: &[u8], path: &Path) -> Vec<Member> {
    let read = |member: object::read::archive::ArchiveMember| {
        if member.is_thin() {
            let name = std::str::from_utf8(member.name()).ok()?;
            return read_member(&std::fs::read(files::parent(path).join(name)).ok()?, path);
        }
        read_member(member.data(bytes).ok()?, path)
    };
    archive.members().map_while(|member| member.ok()).filter_map(read).collect()
}

fn read_member(bytes: &[u8], path: &Path) -> Option<Member> {
    let file = ElfFile64::<Endianness>::parse(bytes).ok()?;
    let comments = file.section_by_name(".comment").and_then(|section| section.data().ok()).unwrap_or_default();
    let targets = comments.split(|byte| *byte == 0).filter_map(read_mark).collect();
    let mut member = Member { path: path.to_owned(), targets, ..Member::default() };
    if file.kind() != ObjectKind::Relocatable {
        member.needs_shared_runtime = needs_shared_runtime(&file) == Some(true);
        return Some(member);
    }
    let is_marker = |name: &str| RELOCATABLE_SECTIONS.iter().any(|marker| name.starts_with(marker));
    member.relocatable = file.sections().any(|section| section.name().is_ok_and(is_marker)).then(|| bytes.to_vec());
    for symbol in file.symbols().filter(|symbol| symbol.is_global()) {
        let name = symbol.name_bytes().ok()?.to_vec();
        if !symbol.is_undefined() {
            member.defines.push(name);
        } else if !symbol.is_weak() {
            member.needs.push(name);
        }
    }
    Some(member)
}

fn needs_shared_runtime(library: &ElfFile64) -> Option<bool> {
    let names = library.section_by_name(".dynstr")?.data().ok()?;
    Some(names.split(|byte| *byte == 0).any(|name| name.starts_with(SHARED_PREFIX.as_bytes())))
}

/// Takes the archive members that the host's linker will take. The others may define the same device functions again.
fn pull_needed_members(linked: &mut Vec<Member>, mut offered: Vec<Member>) {
    let (mut defined, mut needed) = (HashSet::new(), HashSet::from([b"main".to_vec()]));
    let mut seen = 0;
    loop {
        for member in &linked[seen..] {
            defined.extend(member.defines.iter().cloned());
            needed.extend(member.needs.iter().cloned());
        }
        seen = linked.len();
        let is_wanted =
            |member: &Member| member.defines.iter().any(|name| needed.contains(name) && !defined.contains(name));
        let Some(next) = offered.iter().position(is_wanted) else { return };
        linked.push(offered.remove(next));
    }
}
