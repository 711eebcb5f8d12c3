//! The commands. This is the only code that prints or exits.

mod check;
mod explain;
mod formats;
mod options;
mod report;
mod setup;
mod signals;

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitCode;

use options::{Command, CommandLine, Options};

use crate::driver::{
    self, Arguments, Backend, Configs, Error, Program, Purpose, Result, Session, Target, TargetRequest, host_compilers,
};
use crate::source::Language;

/// Runs the `offramp` command on this process's arguments.
pub fn main() -> ExitCode {
    with_deep_stack(|| finish(CommandLine::read(std::env::args_os()).and_then(execute)))
}

/// Expressions are walked by recursion, and generated code has sums of many thousand terms.
fn with_deep_stack(work: impl Fn() -> ExitCode + Sync) -> ExitCode {
    std::thread::scope(|scope| {
        match std::thread::Builder::new().stack_size(crate::STACK_BYTES).spawn_scoped(scope, &work) {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(_) => work(),
        }
    })
}

/// Runs `offramp SUBCOMMAND` on this process's arguments, for the one-word compilers.
pub fn main_as(subcommand: &str) -> ExitCode {
    let mut words = std::env::args_os();
    let name = words.next().unwrap_or_default();
    if host_compilers::is_usual_name(name.as_ref()) {
        let message = format!("offramp cannot go by the name `{}`, which it calls", name.display());
        return finish(Err(Error::Usage(message)));
    }
    let words: Vec<_> = ["offramp".into(), subcommand.into()].into_iter().chain(words).collect();
    with_deep_stack(|| finish(CommandLine::read(words.clone().into_iter()).and_then(execute)))
}

fn finish(outcome: Result<ExitCode>) -> ExitCode {
    signals::park_if_terminating();
    let (message, status) = match outcome {
        Ok(status) => return status,
        Err(Error::Reported) => return ExitCode::FAILURE,
        Err(Error::Failed(message)) => (message, 1),
        Err(Error::Usage(message)) => (message, 2),
    };
    report::line(format_args!("error: {message}"));
    ExitCode::from(status)
}

fn execute(CommandLine { command, compiler_words, program_words }: CommandLine) -> Result<ExitCode> {
    signals::watch();
    let (options, language) = match &command {
        Command::Run(options) | Command::Translate(options) | Command::Cc(options) => (options, Language::C),
        Command::Cxx(options) => (options, Language::Cxx),
        Command::Fc(options) => (options, Language::Fortran),
        Command::Doctor => return host_compilers::choose(None).and_then(|()| setup::doctor()),
        Command::Completions { shell } => return Ok(setup::completions(*shell)),
        Command::Check(options) => return check::run(options, compiler_words),
        Command::Explain { rule } => return explain::run(rule.as_deref()),
    };
    let mut arguments = Arguments::parse(compiler_words, language)?;
    let is_compiler = !matches!(command, Command::Run(_) | Command::Translate(_));
    if !is_compiler && !arguments.has_flag("-O") {
        arguments = arguments.with_defaults(&["-O2".into()])?;
    }
    host_compilers::choose(arguments.foreign.toolchain.as_deref())?;
    if is_compiler && (arguments.is_query() || arguments.foreign.is_host_only()) {
        driver::run_host_compiler(&arguments, language)?;
        // Last, because build systems take the compiler's kind and version from the first line.
        if arguments.has_flag("--version") {
            report::answer(format_args!("offramp {} drives this compiler.", env!("CARGO_PKG_VERSION")));
        }
        return Ok(ExitCode::SUCCESS);
    }
    let target = choose_target(&command, options, &arguments)?;
    let _modules = matches!(command, Command::Run(_)).then(|| driver::isolate_modules(&mut arguments)).transpose()?;
    arguments.wants_remarks |= options.rules.remarks;
    let remarks = arguments.wants_remarks;
    let show = |sources: &_, diagnostics: &_| report::diagnostics(sources, diagnostics, remarks);
    let session = Session::new(arguments, target, options.policy()?, &show, report::text, report::progress)?;
    match command {
        Command::Run(_) => return run(&driver::build_program(&session)?, &program_words),
        Command::Translate(_) => {
            driver::write_folder(&session)?.iter().for_each(|note| report::line(format_args!("warning: {note}")))
        }
        _ => driver::compile(&session, language)?,
    }
    if session.has_slowed_kernels() {
        report::line(format_args!(
            "warning: signed integers wrap only without nvcc's optimiser, so kernels are slow; add `-fno-wrapv` if they \
             do not rely on that"
        ));
    }
    Ok(ExitCode::SUCCESS)
}

fn choose_target(command: &Command, options: &Options, arguments: &Arguments) -> Result<Target> {
    let config = arguments
        .sources()
        .next()
        .map(|first| Configs::default().of_source(&first.path))
        .transpose()?
        .unwrap_or_default();
    let (backend, archs, hints) = (options.backend()?, options::archs(&options.arch)?, arguments.foreign.chips.clone());
    let of_objects = (backend.is_none() || archs.is_empty()).then(|| driver::target_of_objects(arguments)).flatten();
    let backend = backend.or(of_objects.as_ref().map(|of_objects| of_objects.backend));
    let only_links = arguments.sources().next().is_none();
    let (purpose, missing) = match command {
        Command::Run(_) => (Purpose::Run, "GPU with its toolkit"),
        Command::Translate(_) if backend.is_none_or(Backend::is_simulated) => {
            return Err(Error::Usage("`translate` needs `--backend cuda` or `--backend hip`".into()));
        }
        _ => (Purpose::Compile, "GPU toolkit"),
    };
    let target = Target::choose(
        TargetRequest { backend, archs, hints, configured: config.archs.clone(), of_objects, only_links },
        purpose,
    )?;
    if backend.is_none() && target.backend == Backend::Sim {
        report::line(format_args!("found no {missing}, so using the simulator (--backend=sim)"));
    }
    Ok(target)
}

/// The status is the program's, or 128 plus the signal that stopped it, as in a shell.
fn run(program: &Program, words: &[OsString]) -> Result<ExitCode> {
    let failed = |cause| Error::Failed(format!("cannot run the program: {cause}"));
    signals::defer_to_program();
    let status = driver::cleanup::status_of(std::process::Command::new(&program.path).args(words)).map_err(failed)?;
    if status.signal().is_some() {
        report::line(format_args!("the program was stopped by {status}"));
    }
    let code = status.code().or(status.signal().map(|signal| 128 + signal));
    Ok(code.and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from))
}
