//! Checks that run a program on the simulator.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::case::{self, Case};
use crate::text;
use crate::workspace::{Finished, Workspace, finish, succeed};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Chip {
    arch: &'static str,
    backend: &'static str,
    level: &'static str,
}

pub const NVIDIA: Chip = Chip { arch: "sm_90", backend: "cuda", level: "-O0" };
pub const AMD: Chip = Chip { arch: "gfx90a", backend: "hip", level: "-O3" };
const SEEDS: [&str; 2] = ["1", "2"];

/// Builds `program` from the sources that the caller adds.
fn compiler(case: &Case, space: &Workspace, chip: Chip) -> Command {
    let mut command = space.offramp("cc");
    command.args(["--backend=sim", "--arch", chip.arch, chip.level, "-o", "program"]).args(case.flags());
    command
}

/// The test's own `env:` overrides `settings`.
fn program(case: &Case, space: &Workspace, settings: &[(&str, &str)]) -> Result<Command, String> {
    let mut command = space.command("./program");
    command.envs(settings.iter().copied()).envs(case.environment()?);
    Ok(command)
}

fn checked(seed: &str) -> [(&str, &str); 2] {
    [("OFFRAMP_SIM_RACES", "1"), ("OFFRAMP_SIM_SEED", seed)]
}

fn prints_pass(program: &mut Command) -> Result<(), String> {
    let run = succeed(program)?;
    if run.stdout.trim() == "PASS" { Ok(()) } else { Err(format!("expected only PASS: {}", run.transcript)) }
}

pub fn passes(case: &Case, space: &Workspace, chip: Chip) -> Result<(), String> {
    let build = succeed(compiler(case, space, chip).arg("--remarks").args(&case.sources))?;
    check_diagnostics(case, &build, chip)?;
    passes_checked(case, space)?;
    match case.values("host").next() {
        Some("PASS") => prints_pass(program(case, space, &[])?.env("OFFRAMP_SIM_DEVICES", "0")),
        Some(other) => Err(format!("cannot read `host: {other}`")),
        None => Ok(()),
    }
}

/// Runs the built `program` under each seed and the race detector.
pub fn passes_checked(case: &Case, space: &Workspace) -> Result<(), String> {
    for seed in SEEDS {
        let profile = space.path(format!("profile-{seed}.json"));
        prints_pass(program(case, space, &checked(seed))?.env("OFFRAMP_PROFILE", &profile))?;
        let text = fs::read_to_string(&profile).map_err(|cause| format!("cannot read the profile: {cause}"))?;
        if launches(&text).is_none_or(|count| count == 0) {
            return Err(format!("the profile shows no kernel launch:\n{text}"));
        }
    }
    Ok(())
}

fn launches(profile: &str) -> Option<u64> {
    let profile: serde_json::Value = serde_json::from_str(profile).ok()?;
    profile["kernels"].as_array()?.iter().map(|kernel| kernel["launches"].as_u64()).sum()
}

fn check_diagnostics(case: &Case, build: &Finished, chip: Chip) -> Result<(), String> {
    let found = text::diagnostics(&build.stderr);
    let of = |severity: &'static str| found.iter().filter(move |diagnostic| diagnostic.severity == severity);
    let warnings: BTreeSet<&str> = of("warning").map(|warning| warning.rule).collect();
    let expected: BTreeSet<&str> = case.values("warning").collect();
    // A chip with more room need not draw every warning.
    if !(warnings == expected || (chip == AMD && warnings.is_subset(&expected))) {
        return Err(format!("expected the warnings {expected:?}, found {warnings:?}: {}", build.transcript));
    }
    let remarks = || build.stderr.lines().filter_map(|line| Some(line.split_once("note[remark]: ")?.1));
    match case.values("remark").find(|text| !remarks().any(|remark| remark.contains(text))) {
        Some(text) => Err(format!("no remark says `{text}`: {}", build.transcript)),
        None => Ok(()),
    }
}

pub fn stops(case: &Case, space: &Workspace, chip: Chip) -> Result<(), String> {
    succeed(compiler(case, space, chip).args(&case.sources))?;
    stops_checked(case, space)
}

pub fn stops_checked(case: &Case, space: &Workspace) -> Result<(), String> {
    case.check_stop(&finish(&mut program(case, space, &checked(SEEDS[0]))?)?)
}

pub fn handwritten(case: &Case, space: &Workspace, chip: Chip) -> Result<(), String> {
    succeed(compiler(case, space, chip).args(["-x", "cu"]).args(&case.sources))?;
    passes_or_stops(case, space)
}

pub fn passes_or_stops(case: &Case, space: &Workspace) -> Result<(), String> {
    let mut program = program(case, space, &[])?;
    match case.values("expect").next() {
        Some(_) => case.check_stop(&finish(&mut program)?),
        None => prints_pass(&mut program),
    }
}

pub fn planted(case: &Case, space: &Workspace, chip: Chip) -> Result<(), String> {
    let mut translate = space.offramp("translate");
    translate.args(["--backend", chip.backend, "--arch", chip.arch, "-o", "emitted"]);
    succeed(translate.args(case.flags()).args(&case.sources))?;
    let with_extension = |wanted: [&str; 2]| {
        let has_it = move |path: &PathBuf| path.extension().is_some_and(|found| wanted.iter().any(|one| found == *one));
        case::entries(&space.path("emitted")).into_iter().filter(has_it).collect::<Vec<_>>()
    };
    let emitted = [with_extension(["cu", "hip"]), with_extension(["c", "cpp"])].concat();
    let build = || succeed(compiler(case, space, chip).args(&emitted));

    build()?;
    prints_pass(&mut program(case, space, &checked(SEEDS[0]))?)?;
    case.values("remove").try_for_each(|text| remove_line(&emitted, text))?;
    build()?;
    stops_checked(case, space)
}

/// Leaves the line empty, so that the others keep their numbers.
fn remove_line(files: &[PathBuf], text: &str) -> Result<(), String> {
    for file in files {
        let emitted = fs::read_to_string(file).map_err(|cause| cause.to_string())?;
        let mut lines: Vec<&str> = emitted.split('\n').collect();
        // The annotation itself is among the emitted comments.
        if let Some(line) = lines.iter_mut().find(|line| line.contains(text) && !line.contains("remove: ")) {
            *line = "";
            return fs::write(file, lines.join("\n")).map_err(|cause| cause.to_string());
        }
    }
    Err(format!("no emitted line holds `{text}`"))
}
