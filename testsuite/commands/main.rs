//! The commands as a user meets them. Some need nvcc and hipcc.

mod build_systems;
mod caches;
mod cc;
mod check;
mod cuda_sim;
mod cxx;
mod faults;
mod fortran;
mod host_side;
mod kernels;
mod libraries;
mod limits;
mod managed;
mod observing;
mod options;
mod other_builds;
mod readable;
mod run;
mod saved;
mod setup;
mod toolkits;
mod translate;
mod tutorial;
mod vendor;
mod vendor_libraries;
#[path = "../harness/workspace.rs"]
mod workspace;

use std::fs;
use std::process::Command;

use workspace::{Finished, Workspace};

const PLAIN: &str = "#include <stdio.h>\nint main(void) { puts(\"plain\"); return 0; }\n";

/// C and C++. It prints "42 on the device".
const KERNEL: &str = r#"#include <omp.h>
#include <stdio.h>
int main(void) {
  int answer = 0, on_host = 1;
#pragma omp target map(tofrom: answer, on_host)
  {
    answer = 42;
    on_host = omp_is_initial_device();
  }
  printf("%d on the %s\n", answer, on_host ? "host" : "device");
  return 0;
}
"#;

/// Draws `shared-memory-limit` on gfx90a.
const LARGE_TILES: &str = r#"void fill(float *out) {
#pragma omp target teams num_teams(1) map(from: out[0:1])
  {
    float tile[20000];
#pragma omp parallel for
    for (int i = 0; i < 20000; i++) tile[i] = i;
    out[0] = tile[7];
  }
}
"#;

impl Workspace {
    fn with(files: &[(&str, &str)]) -> Self {
        let space = Self::new();
        files.iter().for_each(|(name, text)| space.write(name, text));
        space
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The names in the top folder, sorted.
    fn listing(&self) -> Vec<String> {
        let entries = fs::read_dir(self.path(".")).unwrap();
        let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// A command line, split as a shell would. offramp's backend is the simulator unless the line names another.
    fn line(&self, line: &str) -> Command {
        let words = shlex::split(line).unwrap();
        let (mut command, rest) = match &words[..] {
            [program, subcommand, rest @ ..] if program == "offramp" => (self.offramp(subcommand), rest),
            _ => (self.command(&words[0]), &words[1..]),
        };
        command.args(rest).env("OFFRAMP_BACKEND", "sim");
        command
    }

    #[track_caller]
    fn ok(&self, line: &str) -> Finished {
        succeeds(&mut self.line(line))
    }

    #[track_caller]
    fn fails(&self, line: &str, code: i32, message: &str) {
        fails(&mut self.line(line), code, message);
    }
}

#[track_caller]
fn succeeds(command: &mut Command) -> Finished {
    match workspace::succeed(command) {
        Ok(finished) => finished,
        Err(transcript) => panic!("{transcript}"),
    }
}

#[track_caller]
fn fails(command: &mut Command, code: i32, message: &str) {
    let run = workspace::finish(command).unwrap();
    assert!(run.code == Some(code) && run.stderr.contains(message), "expected {code}, {message}: {}", run.transcript);
}
