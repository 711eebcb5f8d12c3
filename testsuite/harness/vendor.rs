//! Checks that build a program with the real compilers. The simulator accepts code that they do not.

use std::fs;
use std::process::Command;

use crate::case::{self, Case};
use crate::simulated;
use crate::workspace::{Finished, Workspace, succeed};

fn build(case: &Case, space: &Workspace, compiler: &mut Command, section: &str) -> Result<Finished, String> {
    let build = succeed(compiler.args(["-O3", "-o", "program"]).args(case.flags()).args(&case.sources))?;
    let sections = succeed(space.command("readelf").args(["--sections", "--wide", "program"]))?;
    if sections.stdout.contains(section) { Ok(build) } else { Err("the program holds no device code".into()) }
}

pub fn hipcc(case: &Case, space: &Workspace) -> Result<(), String> {
    build(case, space, space.offramp("cc").args(["--backend=hip", "--arch=gfx90a"]), ".hip_fatbin").map(drop)
}

pub fn nvcc(case: &Case, space: &Workspace) -> Result<(), String> {
    build_ptx(case, space)?;
    simulated::passes_checked(case, space)
}

pub fn nvcc_stops(case: &Case, space: &Workspace) -> Result<(), String> {
    build_ptx(case, space)?;
    simulated::stops_checked(case, space)
}

pub fn nvcc_handwritten(case: &Case, space: &Workspace) -> Result<(), String> {
    build_ptx(case, space)?;
    simulated::passes_or_stops(case, space)
}

/// Builds `program` for `cuda-sim`, whose device code is that of `cuda`.
fn build_ptx(case: &Case, space: &Workspace) -> Result<(), String> {
    let mut compiler = space.offramp("cc");
    compiler.args(["--backend=cuda-sim", "--arch=sm_90"]).env("NVCC_APPEND_FLAGS", "--keep --resource-usage");
    let build = build(case, space, &mut compiler, ".nv_fatbin")?;
    let is_ptx = |path: &std::path::PathBuf| path.extension().is_some_and(|extension| extension == "ptx");
    let files = case::entries(&space.path(".")).into_iter().filter(is_ptx);
    let ptx = files.map(fs::read_to_string).collect::<Result<String, _>>().map_err(|cause| cause.to_string())?;
    if !ptx.contains(".entry") {
        return Err("the PTX holds no kernel".into());
    }
    if let Some(text) = case.values("ptx").find(|text| !ptx.contains(text)) {
        return Err(format!("the PTX lacks `{text}`"));
    }
    if let Some(text) = case.values("no-ptx").find(|text| ptx.contains(text)) {
        return Err(format!("the PTX holds `{text}`"));
    }
    case.values("registers").try_for_each(|limit| check_resources(limit, &build))
}

/// Reads ptxas's "Used 14 registers" and "0 bytes stack frame", and nvlink's "used 14 registers, 0 stack".
fn check_resources(limit: &str, build: &Finished) -> Result<(), String> {
    let limit: u64 = limit.parse().map_err(|_| format!("cannot read `registers: {limit}`"))?;
    let numbers_before = |unit: &str| -> Vec<u64> {
        let before = build.stderr.match_indices(unit).filter_map(|(at, _)| build.stderr[..at].rsplit(' ').next());
        before.filter_map(|word| word.parse().ok()).collect()
    };
    let Some(registers) = numbers_before(" registers").into_iter().max() else {
        return Err(format!("nvcc reported no register count: {}", build.transcript));
    };
    let stack = [" bytes stack frame", " stack,"].into_iter().flat_map(numbers_before).max().unwrap_or(0);
    if registers > limit || stack > 0 {
        return Err(format!("{registers} registers of {limit}, and {stack} bytes of stack: {}", build.transcript));
    }
    Ok(())
}
