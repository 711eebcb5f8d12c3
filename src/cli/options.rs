//! offramp's own options. They may stand anywhere among the compiler's, so they are picked out before clap sees them.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser, ValueEnum};

use super::formats::Format;
use crate::driver::{Arch, Backend, Error, Policy, Result, expand_response_files};

const WITH_VALUE: [&str; 4] = ["--backend", "--arch", "--deny", "--allow"];
const CHECK_WITH_VALUE: [&str; 4] = ["--format", "--config", "--baseline", "-p"];
const WITHOUT_VALUE: [&str; 3] = ["--remarks", "--help", "-h"];

#[derive(Parser)]
#[command(name = "offramp", version, about)]
pub enum Command {
    /// Build a program and run it, on a GPU if there is one and else on the simulator
    #[command(override_usage = "offramp run [OPTIONS] [COMPILER FLAGS] FILE... [-- ARGS]")]
    Run(Options),
    /// Write CUDA or HIP into a folder that builds with make and without offramp
    #[command(override_usage = "offramp translate --backend cuda|hip [OPTIONS] [COMPILER FLAGS] FILE... -o DIR")]
    Translate(Options),
    /// Compile and link as gcc does
    #[command(override_usage = "offramp cc [OPTIONS] [WHAT GCC WOULD BE GIVEN]")]
    Cc(Options),
    /// Compile and link as g++ does
    #[command(name = "c++", override_usage = "offramp c++ [OPTIONS] [WHAT G++ WOULD BE GIVEN]")]
    Cxx(Options),
    /// Compile and link as gfortran does
    #[command(override_usage = "offramp fc [OPTIONS] [WHAT GFORTRAN WOULD BE GIVEN]")]
    Fc(Options),
    /// Find faults in directives, with no GPU and no build
    #[command(override_usage = "offramp check [OPTIONS] [-D MACRO] [-I DIR] [-std=STANDARD] [PATH...]")]
    Check(CheckOptions),
    /// Say what a rule finds and how to fix it, or list the rules
    Explain {
        /// The name in brackets in a diagnostic
        rule: Option<String>,
    },
    /// List the compilers and GPUs of this machine, try each, and say how to get what is missing
    Doctor,
    /// Print a script that completes offramp's commands in a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
#[command(args_override_self = true)]
pub struct Options {
    /// What to build for [default: $OFFRAMP_BACKEND, else what this machine has]
    #[arg(long)]
    backend: Option<Backend>,
    /// Chips, such as sm_90 or gfx90a, with commas between [default: $OFFRAMP_ARCH, else this machine's GPU]
    #[arg(long, value_delimiter = ',')]
    pub arch: Vec<Arch>,
    #[command(flatten)]
    pub rules: RuleOptions,
}

#[derive(Args)]
#[command(args_override_self = true)]
pub struct CheckOptions {
    /// Take files and flags from this folder's compile_commands.json
    #[arg(short = 'p', value_name = "BUILD_DIR")]
    pub build_dir: Option<PathBuf>,
    /// How to print what is found
    #[arg(long, default_value = "human")]
    pub format: Format,
    /// Apply the safe fixes, and report what remains
    #[arg(long)]
    pub fix: bool,
    /// Chips whose limits apply, such as sm_90 or gfx90a, with commas between [default: $OFFRAMP_ARCH]
    #[arg(long, value_delimiter = ',')]
    pub arch: Vec<Arch>,
    /// Use this file in place of the nearest offramp.toml
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Report only what this file does not hold
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Record what is found now in the baseline
    #[arg(long, requires = "baseline")]
    pub update_baseline: bool,
    #[command(flatten)]
    pub rules: RuleOptions,
}

#[derive(Args)]
pub struct RuleOptions {
    /// Make a rule, or all `warnings`, an error
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    deny: Vec<String>,
    /// Silence a rule
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    allow: Vec<String>,
    /// Show the translator's decisions
    #[arg(long)]
    pub remarks: bool,
}

pub struct CommandLine {
    pub command: Command,
    pub compiler_words: Vec<String>,
    /// What follows `--` in `run`.
    pub program_words: Vec<OsString>,
}

impl CommandLine {
    /// Exits after `--help`, `--version` or a mistake in offramp's own options.
    pub fn read(mut words: impl Iterator<Item = OsString>) -> Result<Self> {
        let mut own: Vec<OsString> = words.by_ref().take(2).collect();
        let name = own.get(1).cloned().unwrap_or_default();
        let not_text = |word: OsString| Error::Usage(format!("the argument `{}` is not valid UTF-8", word.display()));
        let before_program = words.by_ref().take_while(|word| word != "--" || name != "run");
        let texts = before_program.map(|word| word.into_string().map_err(not_text)).collect::<Result<_>>()?;
        let mut texts = expand_response_files(texts)?.into_iter();
        let mut compiler_words = Vec::new();
        while let Some(word) = texts.next() {
            let is_check = name == "check";
            if WITH_VALUE.contains(&word.as_str()) || (is_check && CHECK_WITH_VALUE.contains(&word.as_str())) {
                own.extend([word].into_iter().chain(texts.next()).map(OsString::from));
            } else if ["help", "explain", "doctor", "completions"].iter().any(|own| name == *own)
                || is_own(&word)
                || (is_check && is_for_check(&word))
            {
                own.push(word.into());
            } else {
                compiler_words.push(word);
            }
        }
        Ok(Self { command: Command::parse_from(own), compiler_words, program_words: words.collect() })
    }
}

fn is_own(word: &str) -> bool {
    WITHOUT_VALUE.contains(&word) || word.split_once('=').is_some_and(|(name, _)| WITH_VALUE.contains(&name))
}

/// `check` passes no long option on, so that a misspelt one is an error.
fn is_for_check(word: &str) -> bool {
    (word.starts_with("--") && !word.starts_with("--std=")) || word.starts_with("-p=")
}

/// An empty variable counts as unset.
pub fn variable(name: &str) -> Option<String> {
    Some(std::env::var_os(name)?.to_string_lossy().into_owned()).filter(|value| !value.is_empty())
}

impl Options {
    pub fn backend(&self) -> Result<Option<Backend>> {
        let (None, Some(name)) = (self.backend, variable("OFFRAMP_BACKEND")) else { return Ok(self.backend) };
        let unknown = |_| Error::Usage(format!("OFFRAMP_BACKEND is `{name}`; expected cuda, hip, sim or cuda-sim"));
        Backend::from_str(&name, false).map(Some).map_err(unknown)
    }

    /// For a translation.
    pub fn policy(&self) -> Result<Policy> {
        let policy = self.rules.policy()?;
        match policy.allowed.iter().find(|rule| !rule.may_be_allowed()) {
            Some(rule) => {
                Err(Error::Usage(format!("`{}` cannot be allowed: the translation would be wrong", rule.name())))
            }
            None => Ok(policy),
        }
    }
}

impl RuleOptions {
    pub fn policy(&self) -> Result<Policy> {
        Policy::new(&self.allow, &self.deny).map_err(Error::Usage)
    }
}

/// The chips that `--arch` names, or else those of the environment.
pub fn archs(named: &[Arch]) -> Result<Vec<Arch>> {
    let Some(names) = variable("OFFRAMP_ARCH").filter(|_| named.is_empty()) else { return Ok(named.to_vec()) };
    let parse = |name: &str| name.parse().map_err(|why| Error::Usage(format!("OFFRAMP_ARCH holds `{name}`; {why}")));
    names.split(',').map(parse).collect()
}
