//! The Makefile of a translated folder. The fixed parts are in `makefile/`.

use std::path::Path;

use super::arguments::{Arguments, Input, Kind};
use super::error::{Context, Error, Result};
use super::files::as_text;
use super::job::{file_name, own_flags};
use super::process::shell_word;
use super::target::{Target, Vendor};
use super::toolkit::{LIBOMP_DIRS, Layout};
use super::{flags, fortran, host_compilers, link, machine, new_driver, runtime, vendor_libraries};
use crate::semantics::Memory;
use crate::source::Language;
use crate::translate::{Output, Role};

/// Marks a folder as one that `translate` may write again.
pub const FIRST_LINE: &str = "# Written by offramp translate.";
pub const RUNTIME_FOLDER: &str = "offramp";

/// The translation of one source.
pub struct Unit {
    /// The command's, with what the source's `offramp.toml` adds.
    pub arguments: Arguments,
    pub language: Language,
    pub output: Output,
    pub needs_plain_omp_lib: bool,
}

pub fn text(arguments: &Arguments, target: &Target, units: &[Unit]) -> Result<String> {
    let arguments = &with_absolute_paths(arguments)?;
    let (mut rules, mut objects, mut relocatable) = (String::new(), Vec::new(), Vec::new());
    // A Fortran file may use the modules of those before it.
    let mut modules = "build/openacc.mod".to_owned();
    for unit in units {
        let (own, mut unit_objects) = (&with_absolute_paths(&unit.arguments)?, Vec::new());
        let redirect = if is_managed(own) { "\tsh $(RUNTIME)/managed/redirect.sh $@\n" } else { "" };
        for file in &unit.output.files {
            let Some(compiler) = compiler(own, target, unit, file.role)? else { continue };
            let name = file_name(file, target);
            let object = format!("build/{name}.o");
            let needed = match file.role {
                Role::Host(Language::Fortran) => std::mem::replace(&mut modules, object.clone()),
                _ => "$(HEADERS)".into(),
            };
            rules += &format!("{object}: {name} {needed} Makefile | build\n\t{compiler} -c $< -o $@\n{redirect}\n");
            if file.role == Role::Device && unit.output.relocatable {
                relocatable.push(object.clone());
            }
            unit_objects.push(object);
        }
        objects.push(unit_objects.join(" "));
    }
    let mut inputs = link_inputs(arguments, target, &objects)?;
    let mut prerequisites = objects.clone();
    if units.iter().any(|unit| is_managed(&unit.arguments)) {
        inputs.push("$(MANAGED_OBJECTS)".into());
        prerequisites.push("$(MANAGED_OBJECTS)".into());
    }
    if !relocatable.is_empty() {
        let linked = format!("build/{}", target.vendor.spellings().linked_device_code);
        rules += &format!("{linked}: {}\n\t$(LINK_DEVICE_CODE)\n\n", relocatable.join(" "));
        inputs.extend([linked.clone(), link::NO_EXECUTABLE_STACK.into()]);
        prerequisites.push(linked);
    }
    let vendor_part = match target.vendor {
        Vendor::Cuda => include_str!("makefile/cuda.mk"),
        Vendor::Hip => include_str!("makefile/hip.mk"),
    };
    let (fortran_part, linker) =
        if arguments.has_fortran() { (include_str!("makefile/fortran.mk"), "$(FC)") } else { ("", "$(CXX)") };
    let fixed = fill(&format!("{vendor_part}\n{}{fortran_part}", include_str!("makefile/common.mk")), target);
    let (objects, prerequisites, inputs) = (objects.join(" "), prerequisites.join(" "), inputs.join(" "));
    let headers = headers(units).join(" ");
    let compilers = chosen_compilers(target)?;
    let libraries = listed_libraries(arguments, target)?;
    let link_flags = recipe_words(&arguments.flags)?;
    Ok(format!(
        "{FIRST_LINE} `make` builds ./program, and `make link.rsp` the inputs for a link of your own.\n\n\
         {compilers}{libraries}{fixed}\n\
         HEADERS = $(RUNTIME_HEADERS) {headers}\n\n\
         objects: {objects} $(RUNTIME_LIBRARY)\n\n\
         program: {prerequisites} $(RUNTIME_LIBRARY)\n\
         \t{linker} {link_flags} $(LDFLAGS) {inputs} $(RUNTIME_LIBRARY) $(LIBRARIES) $(LDLIBS) -o $@\n\n\
         link.rsp: {prerequisites} $(RUNTIME_LIBRARY)\n\
         \t$(WRITE_RESPONSE_FILE)\n\n{}\n",
        rules.trim_end()
    ))
}

fn is_managed(arguments: &Arguments) -> bool {
    arguments.foreign.memory() == Memory::Managed
}

/// The lines that name the host compilers, if the user has.
fn chosen_compilers(target: &Target) -> Result<String> {
    let mut lines = String::new();
    for (variable, language) in [("CC", Language::C), ("CXX", Language::Cxx), ("FC", Language::Fortran)] {
        let Some(chosen) = host_compilers::chosen(language) else { continue };
        lines += &format!("{variable} = {}\n", recipe_words(&[chosen.into()])?.replace('#', "\\#"));
        if language == Language::Cxx && target.vendor == Vendor::Cuda {
            lines += "HOST_COMPILER_FLAGS = -ccbin $(CXX)\n";
        }
    }
    Ok(lines)
}

/// The line for `-cudalib`, if there is one.
fn listed_libraries(arguments: &Arguments, target: &Target) -> Result<String> {
    let names = vendor_libraries::listed(arguments, target.vendor);
    if let Some(name) = names.iter().find(|name| !is_plain_name(name)) {
        return Err(Error::Usage(format!("`{name}` is no library's name")));
    }
    Ok(if names.is_empty() { String::new() } else { format!("VENDOR_LIBRARIES = {}\n", names.join(" ")) })
}

fn is_plain_name(name: &str) -> bool {
    name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Patterns for the copied headers. `?` stands for any byte that make might misread.
fn headers(units: &[Unit]) -> Vec<String> {
    let plain = |byte: u8| if byte.is_ascii_alphanumeric() || b"-_./".contains(&byte) { char::from(byte) } else { '?' };
    let files = units.iter().flat_map(|unit| &unit.output.files).filter(|file| file.role == Role::Header);
    files.map(|file| file.name.bytes().map(plain).collect()).collect()
}

/// Replaces the `@NAME@` marks with what the compiler commands use.
fn fill(template: &str, target: &Target) -> String {
    let (layout, spellings) = (Layout::of(target.vendor), target.vendor.spellings());
    let archs: Vec<String> = target.archs.iter().map(ToString::to_string).collect();
    let values = [
        ("@ARCH@", archs.join(" ")),
        ("@USUAL_ROOT@", layout.usual_root.into()),
        (
            "@ROOT_VARIABLES@",
            layout.root_variables.iter().map(|name| format!("$({name})")).collect::<Vec<_>>().join(" "),
        ),
        ("@COMPILER@", layout.compiler.into()),
        ("@LANDMARK@", layout.marker_file.into()),
        ("@QUESTION@", layout.root_query.join(" ").replace('#', "\\#")),
        ("@DEVICE_LINK@", spellings.device_link.join(" ")),
        ("@OFFLOADING_SECTION@", new_driver::SECTION.into()),
        ("@OFFLOADING_LINK@", new_driver::LINK_FLAGS.join(" ")),
        ("@HEADER@", layout.header.into()),
        ("@INCLUDE_DIRS@", layout.include_dirs.join(" ")),
        ("@LIBRARY@", layout.library.into()),
        ("@LIBRARY_DIRS@", layout.library_dirs.join(" ")),
        ("@LIBOMP_DIRS@", LIBOMP_DIRS.join(" ")),
        ("@OLDEST_GFORTRAN@", machine::OLDEST_GFORTRAN.to_string()),
        ("@RUNTIME@", RUNTIME_FOLDER.into()),
        ("@RUNTIME_FLAGS@", [&runtime::BUILD_FLAGS, spellings.runtime_flags].concat().join(" ")),
        ("@SYSTEM_LIBRARIES@", runtime::SYSTEM_LIBRARIES.join(" ")),
    ];
    values.iter().fold(template.to_owned(), |text, (mark, value)| text.replace(mark, value))
}

/// make runs in another folder than this command did.
fn with_absolute_paths(arguments: &Arguments) -> Result<Arguments> {
    let absolute = |path: &Path| Ok(as_text(&std::path::absolute(path).cannot("find", path)?)?.to_owned());
    let mut arguments = arguments.clone();
    for (_, dir) in &mut arguments.search {
        *dir = absolute(Path::new(dir))?;
    }
    for input in &mut arguments.inputs {
        match input {
            Input::File(path) => *path = absolute(path)?.into(),
            Input::Flag(flag) if flag.starts_with("-L") => *flag = format!("-L{}", absolute(Path::new(&flag[2..]))?),
            Input::Flag(_) | Input::Source(_) => {}
        }
    }
    Ok(arguments)
}

/// The start of the recipe for a file that is compiled.
fn compiler(arguments: &Arguments, target: &Target, unit: &Unit, role: Role) -> Result<Option<String>> {
    let (command, flags, extra) = match role {
        Role::Header => return Ok(None),
        Role::Host(Language::C) => {
            ("$(CC) $(INCLUDES) $(LIBRARY_INCLUDES)", flags::host(arguments, Language::C), "$(CFLAGS)")
        }
        Role::Host(Language::Cxx) => {
            ("$(CXX) $(INCLUDES) $(LIBRARY_INCLUDES)", flags::host(arguments, Language::Cxx), "$(CXXFLAGS)")
        }
        Role::Host(Language::Fortran) => {
            let mut flags = fortran::for_translated(flags::host(arguments, Language::Fortran));
            flags.retain(|flag| !flag.starts_with("-J"));
            flags.extend((!unit.needs_plain_omp_lib).then(|| fortran::omp_lib_flag("build")));
            ("$(FC) -Jbuild", [fortran::module_flags("build"), flags].concat(), "$(FFLAGS)")
        }
        Role::Device => {
            let own = own_flags(&unit.output, target, Path::new("."));
            let mut flags = flags::device(arguments, target, &Kind::Directives(unit.language), own)?;
            flags.extend(unit.output.relocatable.then(|| target.vendor.spellings().relocatable.into()));
            ("$(DEVICE_COMPILER) $(INCLUDES) -I$(RUNTIME)/device", flags, "$(DEVICE_FLAGS)")
        }
    };
    let has_strings = arguments.foreign.memory() != Memory::Separate && unit.language == Language::Cxx;
    let strings = if has_strings { " -isystem $(RUNTIME)/managed/include" } else { "" };
    Ok(Some(format!("{command}{strings} {} {extra}", recipe_words(&flags)?)))
}

fn link_inputs(arguments: &Arguments, target: &Target, objects: &[String]) -> Result<Vec<String>> {
    let mut objects = objects.iter().cloned();
    let spell = |input: &Input| match input {
        Input::Source(_) => Ok(objects.next().unwrap_or_default()),
        _ => match vendor_libraries::unplaced(input, &arguments.inputs).filter(|name| is_plain_name(name)) {
            Some(name) => Ok(format!("$(or $(call vendor_library,{name}),-l{name})")),
            None => recipe_words(&[link::word(input).to_string_lossy().into_owned()]),
        },
    };
    let is_supplied =
        |input| link::is_host_openmp(input) || vendor_libraries::is_supplied(input, &arguments.inputs, target);
    arguments.inputs.iter().filter(|input| !is_supplied(input)).map(spell).collect()
}

/// Words that pass through make and the shell unchanged.
fn recipe_words(words: &[String]) -> Result<String> {
    if let Some(word) = words.iter().find(|word| word.contains('\n')) {
        return Err(Error::Usage(format!("a Makefile cannot hold the line break in {word:?}")));
    }
    Ok(words.iter().map(|word| shell_word(word).replace('$', "$$")).collect::<Vec<_>>().join(" "))
}
