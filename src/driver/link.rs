//! The host compiler links, with the runtime and the vendor's library after the user's inputs.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::arguments::Input;
use super::error::{Error, Result};
use super::files::as_text;
use super::linked::Linked;
use super::session::Session;
use super::target::{Target, Vendor};
use super::toolkit::Toolkit;
use super::{files, flags, host_compilers, new_driver, process, runtime, vendor_libraries};
use crate::semantics::Memory;
use crate::source::Language;

/// hipcc's linked device code lacks the note that says so.
pub const NO_EXECUTABLE_STACK: &str = "-Wl,-z,noexecstack";

/// `objects` holds the object of each source, in order.
pub fn link(session: &Session, driver: Language, objects: &[PathBuf], output: &Path) -> Result<()> {
    let Session { arguments, target, .. } = session;
    let mut objects = objects.iter().cloned().map(Input::File);
    let compiled = |input: &Input| if let Input::Source(_) = input { objects.next() } else { Some(input.clone()) };
    let is_kept =
        |input: &&Input| !is_host_openmp(input) && !vendor_libraries::is_supplied(input, &arguments.inputs, target);
    let inputs: Vec<Input> = arguments.inputs.iter().filter(is_kept).filter_map(compiled).collect();
    let mut words: Vec<OsString> = Vec::new();
    for input in &inputs {
        let found = vendor_libraries::unplaced(input, &inputs).map(|name| vendor_libraries::find(name, target));
        match found.transpose()?.flatten() {
            Some(found) => words.extend(found.into_iter().map(OsString::from)),
            None => words.push(word(input)),
        }
    }

    let mut missing = Vec::new();
    let scratch = files::scratch()?;
    // A partial link leaves the libraries to the final one.
    if !arguments.flags.iter().any(|flag| flag == "-r") {
        let linked = Linked::read(&inputs);
        linked.check_target(target)?;
        if let Some(device_code) = link_device_code(target, &linked, scratch.path())? {
            // nvcc's object draws members out of archives. hipcc's archive repeats them, and must not be asked first.
            words.insert(if target.vendor == Vendor::Cuda { 0 } else { words.len() }, device_code.into());
            words.push(NO_EXECUTABLE_STACK.into());
        }
        let mut listed = Vec::new();
        for name in vendor_libraries::listed(arguments, target.vendor) {
            vendor_libraries::find(name, target)?.map_or_else(|| missing.push(name), |found| listed.extend(found));
        }
        words.extend(libraries(session, &linked, listed)?.into_iter().map(OsString::from));
    }
    let built = scratch.path().join("linked");
    let mut command = host_compilers::command(if arguments.has_fortran() { Language::Fortran } else { driver });
    match process::run(command.args(&arguments.flags).args(words).arg("-o").arg(&built)) {
        Err(Error::Reported) if !missing.is_empty() => Err(Error::Failed(vendor_libraries::explain(&missing, target))),
        result => result.and_then(|()| files::publish(&built, output)),
    }
}

pub fn word(input: &Input) -> OsString {
    match input {
        Input::Source(source) => source.path.clone().into(),
        Input::File(path) => path.into(),
        Input::Flag(flag) => flag.into(),
    }
}

/// The host's OpenMP library also defines the device routines, so it must come after the runtime, and only once.
pub fn is_host_openmp(input: &Input) -> bool {
    let name = match input {
        Input::Flag(flag) => flag.strip_prefix("-l"),
        Input::File(path) => path.file_name().and_then(|name| name.to_str()?.strip_prefix("lib")?.split('.').next()),
        Input::Source(_) => None,
    };
    matches!(name, Some("gomp" | "omp" | "iomp5"))
}

/// A process has one present table, so wherever shared libraries may hold kernels, all use the runtime as one.
/// `words` come first.
fn libraries(session: &Session, linked: &Linked, mut words: Vec<String>) -> Result<Vec<String>> {
    let Session { arguments, target, cache, runtime, .. } = session;
    let is_static = arguments.has_link_flag("-static") || arguments.has_link_flag("-static-pie");
    // A program may load a library that needs managed memory, so the flag is enough.
    let is_managed = linked.calls(runtime::MANAGED_PREFIX) || arguments.foreign.memory() == Memory::Managed;
    let may_load_kernels = linked.calls("dlopen") && (is_managed || linked.calls("offramp_")) && !is_static;
    let is_library = arguments.has_link_flag("-shared");
    let is_shared = is_library || may_load_kernels || arguments.shares_runtime || linked.needs_shared_runtime();
    let (archives, vendor, openmp) = if target.backend.is_simulated() {
        (runtime.on_simulator(cache, target)?.into(), runtime::listed_flags("sim/link.flags"), vec!["-lgomp".into()])
    } else {
        let toolkit = Toolkit::find(target.vendor)?;
        let archives = vec![runtime.on_toolkit(cache, target.vendor, &toolkit)?];
        (archives, toolkit.library_flags(is_shared)?, toolkit.openmp_flags()?)
    };
    let below = [vendor, openmp, runtime::SYSTEM_LIBRARIES.map(String::from).into()].concat();
    if is_managed {
        let archive = as_text(&runtime.managed_heap(cache, target.vendor)?)?.into();
        words.extend(["-Wl,--whole-archive".into(), archive, "-Wl,--no-whole-archive".into()]);
    }
    // A library with no directives keeps the host library's own waits.
    if !is_library || linked.calls("offramp_") {
        words.push(as_text(&runtime.tasks(cache, target.vendor)?)?.into());
    }
    if is_shared {
        let library = runtime::shared(target, &archives, &below)?;
        words.extend([as_text(&library)?.into(), format!("--for-linker=-rpath={}", as_text(files::parent(&library))?)]);
        // The runtime keeps the names and the device variables of a library, so it must stay loaded.
        words.extend((is_library && linked.calls("offramp_")).then(|| "-Wl,-z,nodelete".into()));
    } else {
        for archive in &archives {
            words.push(as_text(archive)?.into());
        }
        // By this, a shared runtime that arrives after all sees that it would be a second one.
        words.push("-Wl,--export-dynamic-symbol=offramp_runtime_copy".into());
        // The part of libgomp.a that every threaded program needs also defines the device routines. Ours come first.
        words.extend(is_static.then(|| "-Wl,--allow-multiple-definition".into()));
    }
    // A library that leads to kernels names the runtime even if it has none, so that the next link knows.
    let needed = if linked.needs_shared_runtime() { "--no-as-needed" } else { "--as-needed" };
    Ok([vec![format!("-Wl,--push-state,{needed}")], words, below, vec!["-Wl,--pop-state".into()]].concat())
}

fn link_device_code(target: &Target, linked: &Linked, scratch: &Path) -> Result<Option<PathBuf>> {
    let objects = if target.uses_toolkit() { linked.extract_relocatable(scratch)? } else { Vec::new() };
    if objects.is_empty() {
        return Ok(None);
    }
    let output = scratch.join(target.vendor.spellings().linked_device_code);
    let mut command = Toolkit::find(target.vendor)?.command();
    command.args(target.archs.iter().map(|arch| flags::chip(target.vendor, arch)));
    if target.vendor == Vendor::Hip && new_driver::built(&objects)? {
        new_driver::link(command, &objects, &output)?;
    } else {
        command.args(target.vendor.spellings().device_link).args(objects).arg("-o").arg(&output);
        process::run(&mut command).map_err(|error| explain_registers(&mut command).unwrap_or(error))?;
    }
    Ok(Some(output))
}

/// Runs a failed device link again, to learn whether a routine had more registers than a kernel's threads.
fn explain_registers(link: &mut Command) -> Option<Error> {
    const REMEDY: &str = "a region that asks for its thread or team number keeps the number of threads that it names, \
        and calls a routine with too many registers for them; ask for fewer threads, or compile the routine with \
        NVCC_APPEND_FLAGS=-maxrregcount=64";
    let complaint = link.output().ok()?.stderr;
    String::from_utf8_lossy(&complaint).contains("with max regcount of").then(|| Error::Failed(REMEDY.into()))
}
