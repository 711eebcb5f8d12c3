//! Turns each file under `testsuite/` into tests. `docs/testing.md` lists the folders and their annotations.

mod case;
mod lint;
mod simulated;
mod text;
mod vendor;
mod workspace;

use std::path::Path;
use std::sync::Arc;

use case::Case;
use libtest_mimic::{Arguments, Trial};
use simulated::{AMD, NVIDIA};
use workspace::{ROOT, Workspace};

type Check = fn(&Case, &Workspace) -> Result<(), String>;

struct Folder {
    name: &'static str,
    annotations: &'static [&'static str],
    /// Each with the word that starts the names of its tests.
    checks: &'static [(&'static str, Check)],
}

const HANDWRITTEN: &[(&str, Check)] = &[
    ("sm_90", |case, space| simulated::handwritten(case, space, NVIDIA)),
    ("gfx90a", |case, space| simulated::handwritten(case, space, AMD)),
];

const FOLDERS: &[Folder] = &[
    Folder { name: "refuse", annotations: &["flags", "error"], checks: &[("text", text::refusal)] },
    Folder {
        name: "lint",
        annotations: &["flags", "error", "warning", "note", "help"],
        checks: &[("text", lint::marks), ("fix", lint::fixes)],
    },
    Folder { name: "snapshots", annotations: &["flags"], checks: &[("text", text::snapshot)] },
    Folder {
        name: "run",
        annotations: &["flags", "env", "host", "ptx", "no-ptx", "registers", "warning", "remark"],
        checks: &[
            ("sm_90", |case, space| simulated::passes(case, space, NVIDIA)),
            ("gfx90a", |case, space| simulated::passes(case, space, AMD)),
            ("nvcc", vendor::nvcc),
            ("hipcc", vendor::hipcc),
        ],
    },
    Folder {
        name: "trap",
        annotations: &["flags", "env", "expect"],
        checks: &[
            ("sm_90", |case, space| simulated::stops(case, space, NVIDIA)),
            ("gfx90a", |case, space| simulated::stops(case, space, AMD)),
            ("nvcc", vendor::nvcc_stops),
        ],
    },
    Folder {
        name: "planted",
        annotations: &["flags", "env", "expect", "remove"],
        checks: &[
            ("sm_90", |case, space| simulated::planted(case, space, NVIDIA)),
            ("gfx90a", |case, space| simulated::planted(case, space, AMD)),
        ],
    },
    Folder { name: "sim", annotations: &["flags", "env", "expect"], checks: HANDWRITTEN },
    Folder {
        name: "ptx",
        annotations: &["flags", "env", "expect", "ptx", "no-ptx"],
        checks: &[("nvcc", vendor::nvcc_handwritten)],
    },
    Folder { name: "runtime", annotations: &["flags", "env", "expect"], checks: HANDWRITTEN },
];

fn main() {
    let suite = Path::new(ROOT).join("testsuite");
    let mut trials = Vec::new();
    for folder in FOLDERS {
        for path in case::entries(&suite.join(folder.name)) {
            let name = format!("{}/{}", folder.name, case::name_of(&path));
            let script = path.join("run");
            if script.is_file() {
                let run = move || Ok(workspace::succeed(&mut Workspace::new().command(script)).map(drop)?);
                trials.push(Trial::test(format!("script::{name}"), run));
            } else if let Some(case) = Case::read(path) {
                trials.extend(trials_of(folder, &name, Arc::new(case)));
            }
        }
    }
    let languages = ["c", "cpp", "f90"].into_iter().enumerate();
    for ((first, name), backend) in languages.flat_map(|language| [(language, "sim"), (language, "cuda-sim")]) {
        let mut command = Workspace::new().command(suite.join("differential/compare.py"));
        command.args([workspace::OFFRAMP, "--programs=2", "--languages", name, "--backend", backend]);
        command.args((backend == "sim").then_some("--vendors-every=4"));
        command.arg(format!("--first={}", 6 * first)).current_dir(ROOT);
        trials.push(Trial::test(format!("script::differential/{backend}/{name}"), move || {
            Ok(workspace::succeed(&mut command).map(drop)?)
        }));
    }
    let combinations = [
        ("sim", "--models acc --ranks 0 2"),
        ("sim", "--models omp --ranks 1 3"),
        ("cuda-sim", "--types complex4 --models acc --ranks 0 1"),
        ("hip", "--types derived --models omp --ranks 0 2"),
    ];
    for (number, (backend, choice)) in combinations.into_iter().enumerate() {
        let mut command = Workspace::new().command(suite.join("differential/combinations.py"));
        command.args([workspace::OFFRAMP, "--backend", backend]).args(choice.split(' ')).current_dir(ROOT);
        trials.push(Trial::test(format!("script::combinations/{backend}/{number}"), move || {
            Ok(workspace::succeed(&mut command).map(drop)?)
        }));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

fn trials_of(folder: &'static Folder, name: &str, case: Arc<Case>) -> impl Iterator<Item = Trial> {
    folder.checks.iter().map(move |(label, check)| {
        let case = Arc::clone(&case);
        Trial::test(format!("{label}::{name}"), move || {
            case.allow_only(folder.annotations)?;
            Ok(check(&case, &Workspace::new())?)
        })
    })
}
