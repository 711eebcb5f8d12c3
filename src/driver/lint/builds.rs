//! Checks one file as each of the builds that it plainly has: for each model, and with the macros that guard directives.

use std::collections::{BTreeMap, HashSet};
use std::io::Result;
use std::path::PathBuf;

use super::inputs::Job;
use super::languages::{self, Modules};
use super::tally::{Fate, Tally};
use crate::check::guards::{self, Macros, Site};
use crate::check::{Checked, SystemMacros};
use crate::diagnostic::{Cause, Diagnostic, Rule, Severity};
use crate::directive::{Model, Models};
use crate::driver::{Arch, Arguments, flags};
use crate::preprocess::HostCompiler;
use crate::source::{self, FileId, Language};

/// For one model, beyond the build with the macros that were given.
const MOST_GUESSES: usize = 8;

struct Explorer<'a> {
    job: &'a Job,
    archs: &'a [Arch],
    modules: &'a Modules<'a>,
    /// Of each file that has been read, the source itself first.
    sites: Vec<(PathBuf, Vec<Site>)>,
    /// The models whose macro those files test.
    tested: Vec<Model>,
    tally: Tally,
    readings: Vec<Checked>,
}

/// The readings, and what became of each directive of the files in them.
pub fn check(job: &Job, archs: &[Arch], modules: &Modules) -> Result<(Vec<Checked>, Tally)> {
    let text = source::read(&job.path)?;
    let arguments = languages::as_written(job, &text);
    let (sites, tested, tally, readings) = Default::default();
    let mut explorer = Explorer { job, archs, modules, sites, tested, tally, readings };
    explorer.note_file(job.identity.clone(), &text);
    if arguments.names_a_model() {
        explorer.explore(&arguments)?;
    } else {
        let order =
            if explorer.has(Model::OpenMp) { [Model::OpenMp, Model::OpenAcc] } else { [Model::OpenAcc, Model::OpenMp] };
        for model in order {
            if model == order[0] || explorer.has(model) {
                explorer.explore(&with(&arguments, &[model.flag().into()]))?;
            }
        }
        explorer
            .readings
            .iter_mut()
            .for_each(|read| read.diagnostics.retain(|found| found.cause != Some(Cause::ModelOff)));
    }
    let Explorer { sites, mut tally, readings, .. } = explorer;
    for (path, site) in sites.iter().flat_map(|(path, sites)| sites.iter().map(move |site| (path, site))) {
        let fate = if is_on(arguments.models(), site.model) { Fate::Unselected } else { Fate::ModelOff };
        (!site.is_indirect).then(|| tally.note(path, site.line, fate));
    }
    Ok((readings, tally))
}

/// With the macros that select most of its directives, so that a module's summary knows of them.
pub fn for_summary(job: &Job) -> Result<Arguments> {
    let text = source::read(&job.path)?;
    let arguments = languages::as_written(job, &text);
    let known = known_macros(&arguments, job.language);
    let sites = guards::sites(&text, true);
    Ok(with(&arguments, &guess(&known, sites.iter()).unwrap_or_default()))
}

fn is_on(models: Models, model: Model) -> bool {
    if model == Model::OpenMp { models.openmp } else { models.openacc }
}

/// These flags are well formed.
fn with(arguments: &Arguments, flags: &[String]) -> Arguments {
    arguments.with_defaults(flags).unwrap_or_else(|_| arguments.clone())
}

/// What the compiler and the flags settle.
fn known_macros(arguments: &Arguments, language: Language) -> Macros {
    let mut macros = Macros::from(["_OPENMP", "_OPENACC", "__cplusplus"].map(|name| (name.into(), None)));
    let system = SystemMacros { language, standard: arguments.standard(language).map(str::to_owned) }.macros("");
    let defined =
        system.iter().flat_map(|text| text.lines()).filter_map(|line| line.strip_prefix("#define ")?.split_once(' '));
    macros.extend(defined.map(|(name, value)| (name.into(), Some(value.into()))));
    for flag in flags::macros(arguments) {
        let (name, value) = flag[2..].split_once('=').unwrap_or((&flag[2..], "1"));
        macros.insert(name.into(), flag.starts_with("-D").then(|| value.into()));
    }
    macros
}

/// `-D` flags that select as many of the `sites` as go together, from the first on. `None` if that takes none.
fn guess<'s>(known: &Macros, sites: impl Iterator<Item = &'s Site>) -> Option<Vec<String>> {
    let mut macros = known.clone();
    sites.for_each(|site| _ = site.select(&mut macros));
    let added = macros.into_iter().filter(|(name, _)| !known.contains_key(name));
    Some(Vec::from_iter(added.filter_map(|(name, value)| Some(format!("-D{name}={}", value?)))))
        .filter(|flags| !flags.is_empty())
}

impl Explorer<'_> {
    fn note_file(&mut self, identity: PathBuf, text: &str) {
        if self.sites.iter().all(|(known, _)| *known != identity) {
            let macros = [(Model::OpenMp, "_OPENMP"), (Model::OpenAcc, "_OPENACC")];
            self.tested.extend(macros.into_iter().filter(|(_, name)| text.contains(name)).map(|(model, _)| model));
            self.sites.push((identity, guards::sites(text, self.job.language == Language::Fortran)));
        }
    }

    fn has(&self, model: Model) -> bool {
        self.tested.contains(&model) || self.sites.iter().flat_map(|(_, sites)| sites).any(|site| site.model == model)
    }

    fn explore(&mut self, arguments: &Arguments) -> Result<()> {
        self.read(arguments, &[])?;
        let (known, mut tried) = (known_macros(arguments, self.job.language), HashSet::new());
        self.doubt_errors(arguments, &known)?;
        // By file and line. One that its macros do not select is not asked for again.
        let mut spent = HashSet::new();
        while !self.job.is_from_build && tried.len() < MOST_GUESSES {
            let (own, headers) = (&self.sites[0], self.sites.iter().enumerate());
            // A header's own directives wait for its turn.
            let direct = own.1.iter().filter(|site| !site.is_indirect && !self.tally.is_checked(&own.0, site.line));
            let indirect = headers.flat_map(|(file, (_, sites))| {
                sites.iter().filter(|site| site.is_indirect).map(move |site| (file, site))
            });
            let is_wanted = |&(file, site): &(usize, &Site)| {
                is_on(arguments.models(), site.model)
                    && !spent.contains(&(file, site.line))
                    && !site.is_selected(&known)
            };
            let wanted: Vec<_> = direct.map(|site| (0, site)).chain(indirect).filter(is_wanted).collect();
            let mut selectable = wanted.iter().filter(|(_, site)| site.select(&mut known.clone()));
            let Some(&(file, first)) = selectable.next() else { break };
            spent.insert((file, first.line));
            let flags = guess(&known, wanted.iter().map(|&(_, site)| site));
            if let Some(flags) = flags.filter(|flags| tried.insert(flags.clone())) {
                self.read(&with(arguments, &flags), &flags)?;
            }
        }
        Ok(())
    }

    /// Makes a note of each error of the last reading that goes away with one more macro, while its directive stays.
    fn doubt_errors(&mut self, arguments: &Arguments, known: &Macros) -> Result<()> {
        let is_real_build = self.job.is_from_build || !self.job.arguments.macros.is_empty();
        let Some(first) = self.readings.last_mut().filter(|_| !is_real_build) else { return Ok(()) };
        let is_own_error = |found: &Diagnostic| found.severity == Severity::Error && found.span.file.0 == 0;
        let switches = guards::switches(&first.sources.file(FileId(0)).text);
        for switch in switches.into_iter().filter(|name| !known.contains_key(*name)).take(MOST_GUESSES) {
            if !first.diagnostics.iter().any(is_own_error) {
                break;
            }
            let other =
                languages::check(self.job, &with(arguments, &[format!("-D{switch}")]), self.archs, self.modules)?;
            for found in first.diagnostics.iter_mut().filter(|found| is_own_error(found)) {
                let is_read = other.directives.iter().any(|&(span, is_judged)| is_judged && span.overlaps(found.span));
                if is_read
                    && !other
                        .diagnostics
                        .iter()
                        .any(|again| again.span.overlaps(found.span) && again.rule == found.rule)
                {
                    (found.severity, found.help) = (Severity::Note, Some(format!("with -D{switch} it is right")));
                }
            }
        }
        Ok(())
    }

    fn read(&mut self, arguments: &Arguments, guessed: &[String]) -> Result<()> {
        let mut checked = languages::check(self.job, arguments, self.archs, self.modules)?;
        let mut identities = BTreeMap::new();
        for (id, file) in checked.sources.files() {
            if let Ok(identity) =
                file.path.canonicalize().map(|path| if id.0 == 0 { self.job.identity.clone() } else { path })
            {
                self.note_file(identity.clone(), &file.text);
                identities.insert(id.0, identity);
            }
        }
        for &(span, is_judged) in &checked.directives {
            let fate = if is_judged { Fate::Checked } else { Fate::Unread };
            let line = checked.sources.file(span.file).line(span.start);
            identities.get(&span.file.0).into_iter().for_each(|identity| self.tally.note(identity, line, fate));
        }
        if !guessed.is_empty() {
            checked.diagnostics.retain_mut(|found| keep_guessed(found, guessed));
        }
        self.readings.push(checked);
        Ok(())
    }
}

/// No real build may have just these macros, so an error stands only if its directive is wrong by itself.
fn keep_guessed(found: &mut Diagnostic, flags: &[String]) -> bool {
    if found.severity == Severity::Error && !matches!(found.rule, Rule::UnknownClause | Rule::DuplicateCacheVariable) {
        found.severity = Severity::Note;
    }
    let build = format!("this was found with {}", flags.join(" "));
    found.help = Some(found.help.take().map_or(build.clone(), |help| format!("{help}; {build}")));
    found.rule != Rule::IncompleteSource
}
