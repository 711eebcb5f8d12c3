//! Each case is the body of one function, in which `@` starts a directive and `;;` ends it.

use super::device::{Combine, Group, Kernel, Rewrite, Step, Within};
use super::mapping::{Capture, DataFlag};
use super::model::Region;
use super::options::Options;
use super::variable::{Place, Variable};
use crate::analysis::Semantics;
use crate::diagnostic::Severity;
use crate::syntax::Program;
use crate::syntax::testing::with_cxx;

fn with_region<T>(body: &str, look: impl FnOnce(&Program, &Region) -> T) -> T {
    let body = body.replace('@', "\n#pragma ").replace(";;", "\n");
    let source = format!(
        "struct S {{ int m; }}; double g(double);
         void f(int n, double *a, double *b, double *__restrict r, float *h) {{
         double s = 0, t = 0, table[8], wide[100]; S object; {body}\n}}"
    );
    let options = Options {
        shared_memory_limit: 96 << 10,
        static_limit: 48 << 10,
        stack_limit: 512 << 10,
        allocates_registers_separately: false,
        semantics: Semantics::default(),
        procedures: Default::default(),
    };
    with_cxx(&source, |program| {
        let mut diagnostics = Vec::new();
        let plan = super::plan(program, None, &options, &mut diagnostics);
        diagnostics.retain(|found| found.severity == Severity::Error);
        assert_eq!(diagnostics, [], "{body}");
        look(program, plan.regions().next().unwrap())
    })
}

fn assert_cases(cases: &[(&str, &str)], describe: impl Fn(&Program, &Region) -> Vec<String>) {
    for (body, expected) in cases {
        assert_eq!(with_region(body, &describe).join(", "), *expected, "{body}");
    }
}

/// All the steps, each before those inside it.
fn flatten<'s>(steps: &'s [Step]) -> Vec<&'s Step> {
    let with_inner = |step: &'s Step| {
        let inner = match step {
            Step::Scope(steps) | Step::Only(_, _, steps) | Step::Part { steps, .. } => flatten(steps),
            Step::Control { bodies, .. } => bodies.iter().flat_map(|body| flatten(body)).collect(),
            Step::Loop(shared) => flatten(&shared.steps),
            _ => Vec::new(),
        };
        std::iter::once(step).chain(inner)
    };
    steps.iter().flat_map(with_inner).collect()
}

#[test]
fn variables_are_captured_as_their_model_says() {
    let cases = [
        ("@omp target;; a[0] = s + table[0];", "a Pointer, s Value, table Mapped to"),
        ("@omp target;; { s = 1; object.m = 1; }", "s Value, object Mapped to from"),
        ("@omp target defaultmap(tofrom: scalar);; s = 1;", "s Mapped to from"),
        ("@omp target map(s) defaultmap(firstprivate: aggregate);; s = object.m;", "s Mapped, object Copied"),
        ("@omp target is_device_ptr(a) has_device_addr(table);; a[0] = table[0];", "a Value, table InPlace"),
        ("@acc serial;; s = t;", "s Value, t Value"),
        ("@acc kernels;; s = t;", "s Mapped to from, t Value"),
        ("@acc data copy(s);; @acc serial;; s = 1;", "s Mapped to from"),
        ("@acc kernels;; { a++; a[0] = 1; }", "a LiveOutPointer"),
        ("@acc kernels;; { int k = 2; for (int i = 0; i < 8; i++) table[i] = k; }", "table Mapped to from, k Scratch"),
    ];
    assert_cases(&cases, |program, region| {
        let describe = |capture: &Capture| {
            let has = |flag| capture.implicit.iter().flatten().any(|&own| own == flag);
            let (to, from) =
                (if has(DataFlag::To) { " to" } else { "" }, if has(DataFlag::From) { " from" } else { "" });
            format!("{} {:?}{to}{from}", program[capture.symbol.unwrap()].name, capture.passing)
        };
        region.captures.iter().map(describe).collect()
    });
}

#[test]
fn loops_take_the_levels_that_are_left() {
    const I: &str = "for (int i = 0; i < n; i++)";
    const J: &str = "for (int j = 0; j < n; j++)";
    let cases = [
        (&*format!("@omp target teams distribute parallel for;; {I} {J} a[i] += j;"), "i: teams threads"),
        (&format!("@omp target teams distribute;; {I} @omp parallel for;; {J} a[j] = i;"), "i: teams, j: threads"),
        // With nothing else to do, threads stand in for teams, unless the program would see that.
        (&format!("@omp target teams distribute;; {I} a[i] = 0;"), "i: teams threads"),
        (&format!("@omp target teams distribute;; {I} a[i] = omp_get_team_num();"), "i: teams"),
        (&format!("@acc parallel loop;; {I} @acc loop;; {J} a[i * n + j] = 0;"), "i j: teams threads"),
        (&format!("@acc parallel loop;; {I} {{ s = b[i]; @acc loop;; {J} a[j] = s; }}"), "i: teams, j: threads"),
        (
            &format!("@acc parallel loop gang worker;; {I} @acc loop vector;; {J} a[j] = i;"),
            "i: teams workers, j: lanes",
        ),
        (&format!("@acc parallel loop seq;; {I} @acc loop vector;; {J} a[j] += i;"), "j: threads"),
        (&format!("@acc serial loop;; {I} a[i] = 0;"), ""),
        (&format!("@acc kernels;; {I} a[i] = 0;"), "i: teams threads"),
        (&format!("@acc kernels;; {I} a[i + 1] = a[i];"), ""),
        (&format!("@acc kernels loop;; {I} a[i] = 0;"), "i: teams threads"),
        (&format!("@acc kernels loop vector(64);; {I} a[i] = 0;"), "i: teams threads"),
        (&format!("@acc kernels loop seq private(s);; {I} @acc loop gang;; {J} a[j] += i;"), "j: threads"),
        (
            &format!("@acc kernels loop independent;; {I} @acc loop gang vector;; {J} a[i * n + j] = 0;"),
            "j: teams threads",
        ),
        (
            &format!("@acc kernels loop independent;; {I} {{ b[i]++; @acc loop gang;; {J} a[i * n + j] = 0; }}"),
            "i: teams, j: threads",
        ),
    ];
    assert_cases(&cases, |program, region| {
        let describe = |step: &Step| {
            let Step::Loop(shared) = step else { return None };
            let counters: Vec<_> = shared.nest.iter().map(|found| &*program[found.variable].name).collect();
            let within = match shared.within_team {
                Within::WholeTeam => "",
                Within::Workers => " workers",
                Within::Threads(Group::Lanes) => " lanes",
                Within::Threads(_) => " threads",
            };
            Some(format!("{}:{}{within}", counters.join(" "), if shared.over_teams { " teams" } else { "" }))
        };
        flatten(&region.kernels[0].body.steps).into_iter().filter_map(describe).collect()
    });
}

#[test]
fn a_guarded_kernel_is_followed_by_one_that_needs_no_guard() {
    let cases = [
        ("@acc kernels;; for (int i = 0; i < n; i++) a[i] = b[i];", "guarded, serial"),
        ("@acc kernels;; for (int i = 0; i < n; i++) r[i] = b[i];", "parallel"),
        ("@acc kernels;; { s = 1; for (int i = 0; i < n; i++) r[i] = 0; t = 2; }", "serial, parallel, serial"),
        ("@acc kernels;; if (n > 1) { for (int i = 0; i < n; i++) r[i] = 0; s = 1; }", "parallel, serial"),
        ("@acc kernels;; while (s < 9) { s++; for (int i = 0; i < n; i++) r[i] += s; }", "serial, parallel"),
        (
            "@acc kernels;; for (int k = 0; k < n; k++) { s++; for (int i = k; i < n; i++) r[i] += s; }",
            "serial, parallel",
        ),
        ("@acc kernels;; { s = 1; { t = 2; for (int i = 0; i < n; i++) r[i] = 0; } }", "serial, serial, parallel"),
        ("@acc kernels;; if (n > 1) { for (int i = 0; i < 8; i++) r[i] = 0; s = 1; }", "parallel"),
        ("@acc kernels;; if (r[0] > 1) { for (int i = 0; i < n; i++) r[i] = 0; s = 1; }", "parallel"),
    ];
    assert_cases(&cases, |_, region| {
        let describe = |kernel: &Kernel| match () {
            () if !kernel.guards.is_empty() => "guarded".into(),
            () if kernel.is_serial => "serial".into(),
            () => "parallel".into(),
        };
        region.kernels.iter().map(describe).collect()
    });
}

#[test]
fn a_variable_leaves_registers_only_when_it_must() {
    let cases = [
        ("@omp target teams;; { double x = 1; @omp parallel;; a[0] = x; }", ""),
        ("@omp target teams;; { double x = 0; @omp parallel;; { @omp atomic;; x++; } a[0] = x; }", "x shared"),
        (
            "@omp target teams;; { double x[9000]; @omp parallel for;; for (int i = 0; i < n; i++) x[i] = 0; }",
            "x pooled",
        ),
        ("@omp target teams;; { double x[n]; @omp parallel for;; for (int i = 0; i < n; i++) x[i] = 0; }", "x sliced"),
        ("@acc parallel loop private(table);; for (int i = 0; i < n; i++) a[i] = table[0] = i;", "table own"),
        ("@acc parallel loop;; for (int i = 0; i < n; i++) { double x[9000]; a[i] = x[i] = i; }", "x sliced"),
        ("@acc parallel loop;; for (int i = 0; i < n; i++) { double x[i + 1]; a[i] = x[i] = i; }", "x heap"),
        ("@acc parallel loop firstprivate(table);; for (int i = 0; i < n; i++) a[i] = table[0];", "table parameter"),
    ];
    assert_cases(&cases, |program, region| {
        let describe = |variable: &Variable| {
            let place = match variable.place {
                Place::Own(_) => "own",
                Place::Shared | Place::SharedSection(_) | Place::Callers => "shared",
                Place::Pooled => "pooled",
                Place::Slices { .. } => "sliced",
                Place::Heap => "heap",
                Place::Parameter => "parameter",
            };
            format!("{} {place}", program[variable.path.symbol.unwrap()].name)
        };
        region.kernels[0].body.variables.iter().map(describe).collect()
    });
}

#[test]
fn the_method_of_a_reduction_follows_its_size_and_its_level() {
    const I: &str = "for (int i = 0; i < n; i++)";
    let cases = [
        (&*format!("@acc parallel loop reduction(+: s);; {I} s += a[i];"), "partial"),
        (&format!("@acc parallel loop;; {I} s += a[i];"), "partial"),
        (
            &format!("@omp target teams;; {{ double x = 0; @omp parallel for reduction(+: x);; {I} x++; }}"),
            "into copies",
        ),
        (&format!("@acc parallel loop reduction(+: table);; {I} table[i % 8]++;"), "into memory"),
        (&format!("@acc parallel loop reduction(+: wide);; {I} wide[i % 100]++;"), "merge Team, atomic"),
        // The element is read too, so each thread needs a copy.
        (&format!("@acc parallel loop reduction(+: wide);; {I} a[i] = wide[0]++;"), "merge Alone"),
    ];
    assert_cases(&cases, |_, region| {
        let body = &region.kernels[0].body;
        let describe = |step: &Step| match step {
            Step::Combine(_, Combine::Partial { .. }) => Some("partial".into()),
            Step::Combine(_, Combine::IntoCopies(_)) => Some("into copies".into()),
            Step::Combine(_, Combine::IntoMemory(_)) => Some("into memory".into()),
            Step::Combine(_, Combine::Merge(group)) => Some(format!("merge {group:?}")),
            _ => None,
        };
        let atomics = body.rewrites.iter().filter(|(_, rewrite)| matches!(rewrite, Rewrite::Accumulate(_)));
        flatten(&body.steps).into_iter().filter_map(describe).chain(atomics.map(|_| "atomic".into())).collect()
    });
}

#[test]
fn an_array_is_read_only_if_no_name_can_write_it_first() {
    const LOOP: &str = "@omp target teams distribute parallel for;; for (int i = 0; i < n; i++)";
    let cases = [
        // The only store follows all the loads of its trip.
        (&*format!("{LOOP} a[i] = b[i];"), "b"),
        (&format!("{LOOP} {{ a[i] = b[i]; a[i] += b[i]; }}"), ""),
        (&format!("{LOOP} {{ a[i] = r[i]; a[i] += h[i]; }}"), "r, h"),
        (&format!("{LOOP} {{ a[i] = table[0]; a[i]++; }}"), "table"),
        (&format!("{LOOP} a[i] = g(r[i]);"), ""),
        ("@omp target teams distribute parallel for num_teams(1);; for (int i = 0; i < n; i++) a[i] = b[i];", ""),
    ];
    assert_cases(&cases, |program, region| {
        region.kernels[0].read_only.iter().map(|&array| program[array].name.to_string()).collect()
    });
}
