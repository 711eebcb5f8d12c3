//! `check` and `explain`. The rules themselves are tested by the fixtures in `lint/`.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use crate::{PLAIN, Workspace};

/// Draws `missing-reduction` at line 4, column 31.
const RACE: &str = "int count(int n) {\n  int sum = 0;\n#pragma omp target teams loop map(sum)\n  \
    for (int i = 0; i < n; i++) sum += i;\n  return sum;\n}\n";
const MISSPELT: &str = "void f(int *a) {\n#pragma acc serial copyinn(a[0:1])\n  (void)a[0];\n}\n";

fn found(space: &Workspace, options: &str) -> Vec<String> {
    let run = crate::workspace::finish(&mut space.line(&format!("offramp check --format json {options}"))).unwrap();
    let list: Vec<Value> = serde_json::from_str(&run.stdout).expect(&run.transcript);
    let words = |one: &Value| ["file", "severity", "rule"].map(|key| one[key].as_str().unwrap()).join(" ");
    list.iter().map(words).collect()
}

#[test]
fn the_status_tells_errors_from_failures() {
    let space = Workspace::with(&[("race.c", RACE), ("misspelt.c", MISSPELT), ("notes.txt", ""), ("binary.c", "\0")]);
    space.ok("offramp check race.c");
    space.fails("offramp check race.c --deny warnings", 1, "1 error, 0 warnings");
    space.fails("offramp check misspelt.c", 1, "`--fix` mends 1");
    space.ok("offramp check misspelt.c --allow unknown-clause");
    for (line, message) in [
        ("absent.c", "cannot read `absent.c`"),
        ("notes.txt", "name the language"),
        ("binary.c misspelt.c", "NUL bytes"),
        ("race.c --allow missing-reductoin", "did you mean `missing-reduction`"),
        ("race.c --format xml", "xml"),
        ("race.c --fixx", "--fixx"),
        ("race.c -I", "needs a value"),
        ("-p nowhere", "cannot read `nowhere`"),
    ] {
        space.fails(&format!("offramp check {line}"), 2, message);
    }
}

#[test]
fn each_format_names_the_place_and_the_rule() {
    let space = Workspace::with(&[("a b,c.c", RACE), ("plain.c", PLAIN)]);
    let output = |format| space.ok(&format!("offramp check --format {format} 'a b,c.c'")).stdout;
    let human = output("human");
    assert!(human.starts_with("warning[missing-reduction]") && human.contains("c.c:4:31") && !human.contains('\x1b'));
    let short = output("short");
    assert!(short.starts_with("a b,c.c:4:31: warning: ") && short.ends_with(" [missing-reduction]\n"), "{short}");
    let github = output("github");
    assert!(github.starts_with("::warning file=a b%2Cc.c,line=4,col=31,") && github.lines().count() == 1, "{github}");
    let list: Value = serde_json::from_str(&output("json")).unwrap();
    assert_eq!([&list[0]["line"], &list[0]["column"], &list[0]["end_column"]], [4, 31, 34]);
    let sarif: Value = serde_json::from_str(&output("sarif")).unwrap();
    let (run, result) = (&sarif["runs"][0], &sarif["runs"][0]["results"][0]);
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "a%20b%2Cc.c");
    assert_eq!(run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize]["id"], result["ruleId"]);
    assert_eq!(space.ok("offramp check --format json plain.c").stdout.trim(), "[]");
}

/// The types are generated from OASIS's schema. They refuse a missing or mistyped member, and lose an unknown one.
#[test]
fn sarif_follows_its_schema() {
    let space = Workspace::with(&[("race.c", RACE), ("misspelt.c", MISSPELT)]);
    let faults = concat!(env!("CARGO_MANIFEST_DIR"), "/testsuite/lint");
    let run = crate::workspace::finish(space.line("offramp check --format sarif .").arg(faults)).unwrap();
    let log: serde_sarif::sarif::Sarif = serde_json::from_str(&run.stdout).unwrap();
    let written: Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(serde_json::to_value(log).unwrap(), written);
    assert_eq!(written["version"], "2.1.0");
    let (rules, results) =
        (&written["runs"][0]["tool"]["driver"]["rules"], written["runs"][0]["results"].as_array().unwrap());
    for member in ["fixes", "relatedLocations"] {
        assert!(results.iter().any(|result| result[member][0].is_object()), "no result has {member}");
    }
    for result in results {
        assert!(["error", "warning", "note"].contains(&result["level"].as_str().unwrap()), "{result}");
        assert_eq!(rules[result["ruleIndex"].as_u64().unwrap() as usize]["id"], result["ruleId"]);
        let region = &result["locations"][0]["physicalLocation"]["region"];
        let [start, end] =
            ["start", "end"].map(|side| ["Line", "Column"].map(|unit| region[side.to_owned() + unit].as_u64()));
        assert!(start.iter().all(|&count| count >= Some(1)) && start <= end, "{result}");
    }
}

#[test]
fn guarded_directives_are_checked_and_the_rest_are_counted() {
    let hidden = "#ifdef __NVCOMPILER\n#pragma acc update sef(a)\n#endif\n";
    let space = Workspace::with(&[("a.c", &format!("#if GPU > 1\n{RACE}#endif\n{hidden}"))]);
    let run = space.ok("offramp check");
    assert!(run.stdout.contains("this was found with -DGPU=2"), "{}", run.transcript);
    assert!(
        run.stderr.contains("checked 1 directive, but not 1 under a conditional that stayed off"),
        "{}",
        run.transcript
    );
    assert!(space.ok("offramp check -fopenmp").stderr.contains("but not 1 of a model that the flags leave off"));
    assert!(found(&space, "-UGPU").is_empty() && found(&space, "-DGPU=0").is_empty());
}

#[test]
fn an_error_that_a_macro_mends_is_a_note_unless_the_macros_are_given() {
    let text = "subroutine s\n#ifdef GPU\n  real :: work(9)\n#endif\n  !$acc enter data create(work)\nend\n";
    let space = Workspace::with(&[("a.F90", &text.replace("subroutine s\n", "subroutine s\n  implicit none\n"))]);
    assert_eq!(found(&space, ""), ["a.F90 note syntax"]);
    assert_eq!(found(&space, "-UGPU"), ["a.F90 error syntax"]);
}

#[test]
fn a_baseline_excuses_old_findings_wherever_they_move() {
    let space = Workspace::with(&[("src/race.c", RACE), ("src/misspelt.c", MISSPELT)]);
    let check = "offramp check --deny warnings --baseline ci/known.json";
    space.write("ci/notes.txt", "");
    space.fails(check, 2, "cannot read `ci/known.json`");
    space.ok(&format!("{check} --update-baseline"));
    space.write("src/race.c", &format!("// moved\r\n{}", RACE.replace('\n', "\r\n")));
    assert!(space.ok(check).stderr.contains("2 more in the baseline"));
    crate::succeeds(space.line("offramp check --baseline ../ci/known.json").current_dir(space.path("src")));
    // An update for one file keeps the entries of the others.
    space.ok(&format!("{check} --update-baseline src/race.c"));
    space.ok(check);
    space.write("src/race.c", &format!("{RACE}{}", RACE.replace("count", "again")));
    space.fails(check, 1, "1 error");
    for (text, message) in [("{\"version\": 2}", "version 2"), ("int main;", "no baseline")] {
        space.write("ci/known.json", text);
        space.fails(&format!("{check} --update-baseline"), 2, message);
        assert_eq!(space.read("ci/known.json"), text);
    }
}

#[test]
fn a_folder_reports_a_header_once_and_skips_what_is_hidden() {
    let includes = "#include \"../shared.h\"\n";
    let files =
        [("shared.h", RACE), ("src/a.c", includes), ("src/b.cpp", includes), ("alone.hpp", RACE), (".git/c.c", RACE)];
    let space = Workspace::with(&files);
    symlink("..", space.path("src/up")).unwrap();
    assert_eq!(found(&space, ""), ["alone.hpp warning missing-reduction", "shared.h warning missing-reduction"]);
}

#[test]
fn a_compilation_database_gives_each_file_its_flags() {
    let guarded = format!("#include <settings.h>\n#if GPU && FAST\n{RACE}#endif\n");
    let space =
        Workspace::with(&[("a.c", &guarded), ("b.c", &guarded), ("c.c", RACE), ("inc/settings.h", "#define FAST 1\n")]);
    let database = json!([
        { "directory": space.path("build"), "file": "../a.c", "command": "cc -I ../inc -DGPU=1 -o a.o -c ../a.c" },
        { "directory": space.path("build"), "file": "../b.c", "arguments": ["cc", "-I../inc", "-imacros", "x", "../b.c"] },
        { "directory": space.path("build"), "file": "generated.c", "command": "cc -c generated.c" },
    ]);
    space.write("build/compile_commands.json", &database.to_string());
    assert_eq!(found(&space, "-p build"), ["a.c warning missing-reduction"]);
    assert_eq!(found(&space, "-p build b.c -D GPU"), ["b.c warning missing-reduction"]);
    space.write("build/compile_commands.json", "[{");
    space.fails("offramp check -p build", 2, "compile_commands.json");
}

#[test]
fn the_nearest_configuration_applies_and_the_command_line_overrides_it() {
    let settings = "version = 1\ndeny = ['warnings']\ndefines = ['GPU']\nexclude = ['vendor']\n";
    let guarded = format!("#ifdef GPU\n{RACE}#endif\n");
    let space = Workspace::with(&[
        ("offramp.toml", settings),
        ("src/a.c", &guarded),
        ("src/vendor/b.c", RACE),
        ("legacy/offramp.toml", "allow = ['missing-reduction']\n"),
        ("legacy/c.c", RACE),
    ]);
    assert_eq!(found(&space, "."), ["src/a.c error missing-reduction"]);
    assert!(found(&space, "--allow missing-reduction").is_empty());
    assert!(found(&space, "legacy --deny warnings").is_empty());
    assert_eq!(found(&space, "legacy --deny missing-reduction"), ["legacy/c.c error missing-reduction"]);
    for (text, message) in [
        ("version = 2\nnew-key = 1", "version 2"),
        ("\nalow = []", "line 2: unknown field `alow`"),
        ("allow = ['nonsense']", "no rule `nonsense`"),
        ("arch = ['sm_35']", "sm_70"),
        ("allow = [", "offramp.toml"),
    ] {
        space.write("offramp.toml", text);
        space.fails("offramp check src", 2, message);
    }
}

#[test]
fn a_fix_changes_no_other_byte() {
    let space = Workspace::new();
    let saved =
        |text: &str| [b"\xEF\xBB\xBF// caf\xE9\r\n", text.replace('\n', "\r\n").as_bytes(), b"// last\n"].concat();
    fs::write(space.path("real.c"), saved(&format!("{MISSPELT}{RACE}"))).unwrap();
    fs::set_permissions(space.path("real.c"), fs::Permissions::from_mode(0o751)).unwrap();
    symlink("real.c", space.path("link.c")).unwrap();
    assert!(space.ok("offramp check --fix link.c").stderr.contains("0 errors, 0 warnings, 0 notes in 1 file; fixed 2"));
    let fixed =
        format!("{MISSPELT}{RACE}").replace("copyinn", "copyin").replace("map(sum)", "map(sum) reduction(+: sum)");
    assert_eq!(fs::read(space.path("real.c")).unwrap(), saved(&fixed));
    assert_eq!(fs::metadata(space.path("real.c")).unwrap().permissions().mode() & 0o777, 0o751);
    assert!(space.path("link.c").is_symlink());
    assert_eq!(space.listing(), ["link.c", "real.c"]);
}

#[test]
fn a_fortran_fix_keeps_line_endings_and_the_last_column() {
    let source = |clause: &str, blanks: usize| {
        let directive = format!("!$acc parallel loop{}copy(s){clause}", " ".repeat(blanks));
        format!("      real s\r\n{directive}\r\n      do i = 1, 9\r\n      s = s + i\r\n      end do\r\n      end\r\n")
    };
    let space = Workspace::with(&[("short.f", &source("", 1)), ("long.f", &source("", 40))]);
    space.ok("offramp check --fix");
    assert_eq!(space.read("short.f"), source(" reduction(+: s)", 1));
    assert_eq!(space.read("long.f"), source("", 40));
}

#[test]
fn translation_runs_the_same_rules() {
    let silenced = RACE.replace("sum += i;", "sum += i; // offramp: allow(missing-reduction)");
    let unsafe_to_silence = MISSPELT.replace("[0:1])", "[0:1]) // offramp: allow(unknown-clause)");
    let space = Workspace::with(&[("a.c", RACE), ("b.c", &silenced), ("c.c", &unsafe_to_silence)]);
    assert!(space.ok("offramp cc -fsyntax-only a.c").stderr.contains("warning[missing-reduction]"));
    assert_eq!(space.ok("offramp cc -fsyntax-only b.c").stderr, "");
    space.fails("offramp cc -fsyntax-only c.c", 1, "error[unknown-clause]");
}

#[test]
fn fortran_modules_are_found_in_any_order() {
    let user = "subroutine s\n  use sizes\n  real :: a(n)\n  !$acc update self(a(1:n+1)) if_present\nend\n";
    let space = Workspace::with(&[
        ("a_user.f90", user),
        ("b_sizes.f90", "module sizes\n  use base\n  integer, parameter :: n = 2*m\nend module\n"),
        ("c_base.f", "      module base\n      parameter (m = 4)\n      end module\n"),
    ]);
    assert!(space.ok("offramp check --allow section-out-of-bounds").stdout.is_empty());
    let run = crate::workspace::finish(&mut space.line("offramp check")).unwrap();
    assert!(run.stdout.contains("ends at index 9, but `a` ends at 8"), "{}", run.transcript);
    assert_eq!(found(&space, "a_user.f90"), ["a_user.f90 note incomplete-source"]);
}

#[test]
fn explain_prints_a_page_or_the_list() {
    let space = Workspace::new();
    assert!(space.ok("offramp explain device-mismatch").stdout.contains("omp_target_alloc"));
    assert!(space.ok("offramp explain").stdout.lines().any(|line| line.starts_with("missing-wait ")));
    space.fails("offramp explain nonsense", 2, "no rule `nonsense`");
}
