//! `cc`, `c++` and the build half of `run`: which outputs a command line asks for.

use std::path::{Path, PathBuf};

use super::arguments::{Arguments, Kind, Source, Stage};
use super::cleanup::Scratch;
use super::error::{Error, Result, collect_all};
use super::job::Job;
use super::session::Session;
use super::{files, host_compilers, link, process};
use crate::source::Language;

/// Does what `driver`'s gcc command would.
pub fn compile(session: &Session, driver: Language) -> Result<()> {
    let arguments = &session.arguments;
    if arguments.inputs.is_empty() {
        return Err(Error::Usage("no input files".into()));
    }
    if let Some(output) = &arguments.output {
        arguments.refuse_overwrite(output)?;
    }
    if arguments.stage == Stage::Link {
        return build(session, driver, arguments.output.as_deref().unwrap_or(Path::new("a.out")));
    }
    if arguments.output.is_some() && arguments.sources().count() > 1 {
        return Err(Error::Usage("`-o` names one file, but `-c`, `-S` and `-E` make one for each source".into()));
    }
    if arguments.sources().next().is_none() {
        return Err(Error::Usage("no input is a source file; name its language with `-x`".into()));
    }
    let stop_early = |source| match arguments.stage {
        Stage::Preprocess => Job::new(session, source)?.preprocess(),
        _ => compile_apart(session, source),
    };
    collect_all(arguments.sources().map(stop_early)).map(drop)
}

/// A built program, which is deleted with this value.
pub struct Program {
    pub path: PathBuf,
    _folder: Scratch,
}

pub fn build_program(session: &Session) -> Result<Program> {
    let arguments = &session.arguments;
    if arguments.stage != Stage::Link || arguments.output.is_some() {
        return Err(Error::Usage("`run` keeps no output; use `offramp cc` for `-o`, `-c`, `-S` and `-E`".into()));
    }
    let first = arguments.files().next().ok_or_else(|| Error::Usage("no input files".into()))?;
    let folder = files::scratch()?;
    let path = folder.path().join(files::plain_stem(first));
    build(session, Language::Cxx, &path)?;
    Ok(Program { path, _folder: folder })
}

/// Gives the whole command line to the host compiler: a query, or a build that asks for no device.
pub fn run_host_compiler(arguments: &Arguments, driver: Language) -> Result<()> {
    let mut command = host_compilers::command(driver);
    process::run(command.args(&arguments.words).args(arguments.foreign.is_host_only().then_some("-foffload=disable")))
}

fn build(session: &Session, driver: Language, program: &Path) -> Result<()> {
    let compile = |source| {
        let job = Job::new(session, source)?;
        job.compile(&job.object(), program)?;
        Ok(job)
    };
    session.arguments.refuse_overwrite(program)?;
    let jobs = collect_all(session.arguments.sources().map(compile))?;
    link::link(session, driver, &jobs.iter().map(Job::object).collect::<Vec<_>>(), program)
}

fn compile_apart(session: &Session, source: &Source) -> Result<()> {
    let arguments = &session.arguments;
    let mut name = source.path.file_stem().unwrap_or_default().to_owned();
    name.push(if arguments.stage == Stage::Assembly { ".s" } else { ".o" });
    let output = match (&arguments.output, &source.kind) {
        (Some(output), _) if output == Path::new("-") => "/dev/stdout".into(),
        (Some(output), _) => output.clone(),
        (None, Kind::Other(language)) if language.ends_with("-header") => {
            format!("{}.gch", source.path.display()).into()
        }
        (None, _) => name.into(),
    };
    arguments.refuse_overwrite(&output)?;
    Job::new(session, source)?.compile(&output, &output)
}
