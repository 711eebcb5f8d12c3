//! The work on one source file: translate it, compile the parts and merge them into one object.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::arguments::{Kind, Source, Stage};
use super::cleanup::Scratch;
use super::error::{Context, Result};
use super::session::{Accepted, Session};
use super::target::{Arch, Target, Vendor};
use super::toolkit::{self, Toolkit};
use super::{
    compiler_cache, depfile, files, flags, fortran, host_compilers, linked, machine, own_copies, process, resources,
    scan, vendor_names,
};
use crate::rewrite::Headers;
use crate::semantics::Memory;
use crate::source::{self, Language, SourceMap};
use crate::translate::{ModuleFacts, Output, OutputFile, Role};

/// With these, gcc names further outputs after the object, so it must be told the object's real name.
const NAMES_OUTPUTS: &str = "--coverage -ftest-coverage -fprofile- -gsplit-dwarf -save-temps -fstack-usage -fdump-";

/// The name on disk of a translated file.
pub fn file_name(file: &OutputFile, target: &Target) -> String {
    match file.role {
        Role::Host(Language::C) => format!("{}.c", file.name),
        Role::Host(Language::Cxx) => format!("{}.cpp", file.name),
        Role::Device => format!("{}.{}", file.name, target.vendor.spellings().extension),
        Role::Header | Role::Host(Language::Fortran) => file.name.clone(),
    }
}

/// What the device file itself needs, such as headers in front of the system's. `root` holds the files of `output`.
pub fn own_flags(output: &Output, target: &Target, root: &Path) -> Vec<String> {
    let standard = output.system_folder.iter().map(|folder| format!("-isystem{}", root.join(folder).display()));
    vendor_names::include_flag(output, target, root)
        .into_iter()
        .chain(standard)
        .chain(output.puns_types.then(|| "-fno-strict-aliasing".into()))
        .chain(output.has_unified_memory.then(|| "-DOFFRAMP_OWN_STRINGS".into()))
        .collect()
}

pub struct Job<'a> {
    session: Session<'a>,
    source: &'a Source,
    /// Where the source can be read, as often as need be.
    path: PathBuf,
    scratch: Scratch,
    /// For gfortran, once the source is known to suit offramp's `omp_lib`.
    omp_lib_flag: OnceCell<String>,
}

impl<'a> Job<'a> {
    pub fn new(session: &Session<'a>, source: &'a Source) -> Result<Self> {
        let (session, scratch) = (session.for_source(source)?, files::scratch()?);
        let mut path = source.path.clone();
        if path == Path::new("-") {
            path = scratch.path().join("stdin");
            let copy = |mut file| std::io::copy(&mut std::io::stdin(), &mut file);
            std::fs::File::create(&path).and_then(copy).cannot("read", "-")?;
        }
        Ok(Self { session, source, path, scratch, omp_lib_flag: OnceCell::new() })
    }

    pub fn object(&self) -> PathBuf {
        self.scratch.path().join(files::plain_stem(&self.path)).with_extension("o")
    }

    /// `goal` is the file that the user asked for, which `output` is or goes into.
    pub fn compile(&self, output: &Path, goal: &Path) -> Result<()> {
        match self.source.kind {
            Kind::Directives(Language::Fortran) => return self.compile_fortran(output, goal),
            Kind::Directives(language) => match self.translate(language, goal)? {
                Some(Accepted { sources, output: Some(translated) }) => {
                    self.compile_translated(&translated, &sources, output)?;
                }
                _ => return self.compile_unchanged(output, goal),
            },
            Kind::Device => self.compile_translated(&self.wrap_handwritten()?, &SourceMap::default(), output)?,
            Kind::Other(_) => return self.compile_unchanged(output, goal),
        }
        self.write_depfile(goal)
    }

    /// Even a file with no directives is read, for the summaries of its modules.
    fn compile_fortran(&self, output: &Path, goal: &Path) -> Result<()> {
        let (accepted, ModuleFacts { mut summaries, needs_plain_omp_lib, .. }) =
            self.session.translate_fortran(&self.path, &files::plain_stem(&self.path), true)?;
        files::refuse_overwrite(accepted.sources.paths(), goal)?;
        if let Some(flag) = self.session.omp_lib_flag().filter(|_| !needs_plain_omp_lib) {
            self.omp_lib_flag.get_or_init(|| flag);
        }
        let compiled = match &accepted.output {
            // gfortran writes module files for the depfile too, so that must not come last.
            Some(translated) => {
                self.write_depfile(goal).and_then(|()| self.compile_translated(translated, &accepted.sources, output))
            }
            None => self.compile_unchanged(output, goal),
        };
        compiled.inspect_err(|_| self.session.note_modules(&summaries, true))?;
        let arguments = &self.session.arguments;
        fortran::write_summaries(arguments, &self.path, &mut summaries)?;
        self.session.note_modules(&summaries, false);
        let checked = accepted.output.map(|_| fortran::check_own_modules(arguments, &self.path, &summaries));
        checked.unwrap_or(Ok(())).inspect_err(|_| drop(std::fs::remove_file(output)))
    }

    /// `None` if the file is not worth the translator's time.
    fn translate(&self, language: Language, goal: &Path) -> Result<Option<Accepted>> {
        let scan = scan::scan(&self.path, &self.session.arguments);
        files::refuse_overwrite(scan.files.iter().map(PathBuf::as_path), goal)?;
        if let Some(user) = scan.parallel_algorithms.filter(|_| self.session.arguments.foreign.offloads_standard) {
            return Err("it includes <execution>, and offramp offloads no parallel algorithm of C++; drop `-stdpar`")
                .cannot("compile", user);
        }
        if !scan.may_offload {
            return Ok(None);
        }
        let accepted = self.session.translate(&self.path, language, &files::plain_stem(&self.path), Headers::Edited)?;
        files::refuse_overwrite(accepted.sources.paths(), goal)?;
        Ok(Some(accepted))
    }

    /// The text is the user's own, with its directives, as with gcc.
    pub fn preprocess(&self) -> Result<()> {
        let arguments = &self.session.arguments;
        let mut command = self.on_original();
        command.arg("-E");
        if arguments.has_flag("-M") {
            command.args(&arguments.depfile.flags);
        }
        let listing = arguments.depfile.path.as_ref().filter(|_| arguments.has_flag("-M"));
        let output = listing.or(arguments.output.as_ref()).filter(|output| *output != Path::new("-"));
        let has_markers = matches!(self.source.kind, Kind::Directives(Language::C | Language::Cxx) | Kind::Device)
            && !arguments.flags.iter().any(|flag| matches!(flag.as_str(), "-M" | "-MM" | "-P" | "-dM"));
        let marker = if has_markers { compiler_cache::marker(&self.session, &self.path) } else { String::new() };
        match output {
            Some(output) => {
                arguments.refuse_overwrite(output)?;
                let built = self.build(&mut command)?;
                files::append(&built, &marker).and_then(|()| files::publish(&built, output))?;
            }
            None => process::run(&mut command).map(|()| (self.session.print)(&marker))?,
        }
        self.write_depfile(arguments.output.as_deref().unwrap_or(&self.source.path.with_extension("o")))
    }

    /// The host compiler, on the user's own file.
    fn on_original(&self) -> Command {
        let (language, name) = match &self.source.kind {
            Kind::Directives(Language::Fortran) if !fortran::has_cpp(&self.session.arguments, &self.path) => {
                (Language::Fortran, "f95")
            }
            Kind::Directives(language) => (*language, flags::language_name(*language)),
            Kind::Device => (Language::Cxx, "c++"),
            Kind::Other(name) if name == "c++-header" => (Language::Cxx, name.as_str()),
            Kind::Other(name) => (Language::C, name.as_str()),
        };
        let mut command = host_compilers::command(language);
        command.args(self.session.host_flags(language)).args(flags::forced_includes(&self.session.arguments));
        command.args(self.omp_lib_flag.get());
        if self.source.kind == Kind::Device {
            // The simulator's headers stand in for the vendor's, which need the vendor's compiler.
            command.args(self.session.runtime.device_include_flags(true));
            command.args([self.session.target.vendor.spellings().define, "-DOFFRAMP_SIM"]);
        }
        command.args(["-x", name]).arg(&self.path);
        command
    }

    /// One run of the host compiler, which writes the depfile too.
    fn compile_unchanged(&self, output: &Path, goal: &Path) -> Result<()> {
        let arguments = &self.session.arguments;
        let mut command = self.on_original();
        let listed = self.scratch.path().join("depfile");
        if let Some(listing) = arguments.depfile.listing {
            arguments.refuse_overwrite(&self.depfile_path(goal))?;
            self.name_goal(command.arg(format!("{listing}D")).arg("-MF").arg(&listed), goal);
        }
        command.arg(if arguments.stage == Stage::Assembly { "-S" } else { "-c" });
        if arguments.stage == Stage::Check {
            process::run(command.arg("-fsyntax-only"))?;
        } else if arguments.has_flag(NAMES_OUTPUTS) {
            process::run(command.arg("-o").arg(output)).and_then(|()| self.redirect_allocations(output))?;
        } else {
            self.publish_object(&self.build(&mut command)?, output)?;
        }
        if listed.exists() {
            self.publish_depfile(&listed, goal)?;
        }
        Ok(())
    }

    /// Returns the command's output file, which is in the scratch folder.
    fn build(&self, command: &mut Command) -> Result<PathBuf> {
        let built = self.scratch.path().join("built");
        process::run(command.arg("-o").arg(&built)).map(|()| built)
    }

    fn publish_object(&self, built: &Path, output: &Path) -> Result<()> {
        self.session.arguments.refuse_overwrite(output)?;
        self.redirect_allocations(built)?;
        files::publish(built, output)
    }

    fn redirect_allocations(&self, object: &Path) -> Result<()> {
        let Session { arguments, runtime, .. } = &self.session;
        let is_header = matches!(&self.source.kind, Kind::Other(language) if language.ends_with("-header"));
        if arguments.foreign.memory() != Memory::Managed || arguments.stage == Stage::Assembly || is_header {
            return Ok(());
        }
        runtime.redirect_allocations(object)
    }

    /// Merges the objects of one source.
    fn finish(&self, objects: Vec<PathBuf>, output: &Path) -> Result<()> {
        match (self.session.arguments.stage, &objects[..]) {
            (Stage::Check, _) => Ok(()),
            (Stage::Assembly, _) => Err("it holds device code; use `-c`, or `offramp translate` to read the result")
                .cannot("write assembly for", &self.source.path),
            (_, [object]) => self.publish_object(object, output),
            _ => self.publish_object(&self.build(Command::new("ld").arg("-r").args(&objects))?, output),
        }
    }

    fn wrap_handwritten(&self) -> Result<Output> {
        self.session.refuse_regions(&self.path)?;
        // The vendors' compilers pass names through a shell, so they get a plain one that includes the user's.
        let original = std::path::absolute(&self.path).cannot("find", &self.path)?;
        let forced = self.session.arguments.forced_includes.iter().map(String::as_str);
        let mut text = String::new();
        for file in forced.chain([files::as_text(&original)?]) {
            let file =
                if Path::new(file).exists() { std::path::absolute(file).cannot("find", file)? } else { file.into() };
            if files::as_text(&file)?.contains(['"', '\n']) {
                return Err("its path holds a double quote or a line break").cannot("compile", file);
            }
            text += &format!("#include \"{}\"\n", file.display());
        }
        let file = OutputFile { name: files::plain_stem(&self.path), role: Role::Device, text };
        Ok(Output { files: vec![file], ..Output::default() })
    }

    fn compile_translated(&self, output: &Output, sources: &SourceMap, object: &Path) -> Result<()> {
        let Session { arguments, target, cache, .. } = &self.session;
        let texts: Vec<&String> = output.files.iter().map(|file| &file.text).collect();
        let locked = cache.locked_folder((std::env::current_dir().ok(), &self.source.path, texts, &arguments.macros));
        let folder =
            locked.as_ref().map_or(self.scratch.path().join("translated"), |locked| locked.folder.path().into());
        let path_of = |file| folder.join(file_name(file, target));
        for file in &output.files {
            let mark = if file.role == Role::Device { linked::mark(target) } else { String::new() };
            files::write(&path_of(file), &source::encode(&(file.text.clone() + &mark)))?;
            // nvcc's line tables hold the time.
            files::copy_time(&self.path, &path_of(file))?;
        }
        let mut objects = Vec::new();
        for file in &output.files {
            let mut command = match file.role {
                Role::Host(language) => self.host_command(language),
                Role::Device => self.device_command(output, &folder, &target.archs)?,
                Role::Header => continue,
            };
            // Coverage notes and their kin belong beside the object, not in a folder that is about to go.
            if matches!(file.role, Role::Host(_)) && arguments.has_flag(NAMES_OUTPUTS) {
                command.args(["-dumpdir", "", "-dumpbase"]).arg(object.with_extension(""));
            }
            let part = folder.join(format!("{}.o", objects.len()));
            process::run(command.arg("-c").arg(path_of(file)).arg("-o").arg(&part))?;
            if file.role == Role::Device
                && !target.uses_toolkit()
                && self.source.kind == Kind::Directives(Language::Cxx)
            {
                own_copies::keep(&part, &folder.file_name().unwrap_or_default().to_string_lossy().replace('-', "_"))?;
            }
            objects.push(part);
            if file.role == Role::Device && arguments.wants_remarks && target.uses_toolkit() {
                for arch in &target.archs {
                    let mut command = self.device_command(output, &folder, std::slice::from_ref(arch))?;
                    command.arg(path_of(file));
                    self.session.diagnose(sources, resources::remarks(command, arch, &output.kernels))?;
                }
            }
        }
        self.finish(objects, object)
    }

    fn host_command(&self, language: Language) -> Command {
        let mut command = host_compilers::command(language);
        let flags = self.session.host_flags(language);
        match language {
            Language::Fortran => command.arg("-I").arg(files::parent(&self.path)).args(fortran::for_translated(flags)),
            _ => command.args(flags),
        };
        command.args(self.omp_lib_flag.get());
        // `ld -r` cannot merge link-time optimisation's objects with others.
        command.arg("-fno-lto");
        command
    }

    fn device_command(&self, output: &Output, folder: &Path, archs: &[Arch]) -> Result<Command> {
        let Session { arguments, target, runtime, .. } = &self.session;
        let includes = [runtime.device_include_flags(false), self.session.library_flags()].concat();
        let device_flags = flags::device(arguments, target, &self.source.kind, own_flags(output, target, folder))?;
        if !target.uses_toolkit() {
            let mut command = host_compilers::command(Language::Cxx);
            command.args(includes).args(device_flags).args(["-x", "c++"]);
            return Ok(command);
        }
        let toolkit = Toolkit::find(target.vendor)?;
        let mut command = toolkit.command();
        if target.vendor == Vendor::Cuda {
            // Otherwise the object holds the names of nvcc's temporary files, and random numbers.
            command.arg("--keep");
            if !toolkit::user_keeps_files() {
                command.arg("--keep-dir").arg(folder);
            }
            let seed = folder.file_name().unwrap_or_default().to_string_lossy();
            command.args(machine::nvcc_takes_seed(&toolkit).then(|| format!("--frandom-seed={seed}")));
        }
        match target.vendor {
            Vendor::Cuda => command.args(includes.iter().map(|flag| flags::through_nvcc(flag))),
            Vendor::Hip => command.args(includes),
        };
        command.args(device_flags).args(archs.iter().map(|arch| flags::chip(target.vendor, arch)));
        let is_relocatable = output.relocatable && !linked::is_whole_program(arguments);
        command.args(is_relocatable.then_some(target.vendor.spellings().relocatable));
        Ok(command)
    }

    /// Lists the user's own files, not the translated copies.
    fn write_depfile(&self, goal: &Path) -> Result<()> {
        let Some(listing) = self.session.arguments.depfile.listing else { return Ok(()) };
        let (listed, path) = (self.scratch.path().join("depfile"), self.depfile_path(goal));
        self.session.arguments.refuse_overwrite(&path)?;
        // gfortran takes no `-o` with `-M`.
        let into = if self.source.kind == Kind::Directives(Language::Fortran) { "-MF" } else { "-o" };
        process::run(self.name_goal(self.on_original().args([listing, "-w"]), goal).arg(into).arg(&listed))?;
        self.publish_depfile(&listed, goal)
    }

    fn publish_depfile(&self, listed: &Path, goal: &Path) -> Result<()> {
        let others: Vec<_> =
            self.session.config.path.as_deref().into_iter().chain(compiler_cache::prerequisite()).collect();
        depfile::publish(listed, &self.session.cache.root, &others, &self.depfile_path(goal))
    }

    fn name_goal<'c>(&self, command: &'c mut Command, goal: &Path) -> &'c mut Command {
        let flags = &self.session.arguments.depfile.flags;
        if flags.iter().all(|flag| flag == "-MP") {
            command.arg("-MQ").arg(goal);
        }
        command.args(flags)
    }

    fn depfile_path(&self, goal: &Path) -> PathBuf {
        self.session.arguments.depfile.path.clone().unwrap_or_else(|| goal.with_extension("d"))
    }
}
