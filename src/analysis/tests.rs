//! Each source has a function `f`, whose last statement is the code in question.

use std::collections::BTreeSet;

use super::access::{Access, Use};
use super::alias::Aliases;
use super::atomic::{self, AtomicAction, CaptureTime};
use super::context::{Analysis, Semantics};
use super::dependence::{Aliasing, LoopContext};
use super::forms::LoopForm;
use super::guard::Guard;
use super::launch::Launch;
use crate::syntax::testing::with_cxx;
use crate::syntax::{ExprKind, StmtId, StmtKind, SymbolId};

struct Subject<'a> {
    analysis: &'a Analysis<'a>,
    scope: StmtId,
    stmt: StmtId,
}

fn examine<T>(source: &str, semantics: Semantics, ask: impl FnOnce(Subject) -> T) -> T {
    with_cxx(source, |program| {
        let mut analysis = Analysis::new(program, None);
        analysis.semantics = semantics;
        let scope = analysis.functions_by_name("f").find_map(|function| program[function].body).unwrap();
        let stmt = *program.substatements(scope).last().unwrap();
        ask(Subject { analysis: &analysis, scope, stmt })
    })
}

/// Each access that is more than a read, and `calls` if a call may write.
fn effects(source: &str) -> String {
    examine(source, Semantics::default(), |Subject { analysis, stmt, .. }| {
        let (program, effects) = (analysis.program, analysis.effects(stmt));
        let describe = |access: &Access| format!("{:?} {}", access.kind, program.spell(access.expr));
        let accesses = effects.accesses.iter().filter(|access| access.kind != Use::Read).map(describe);
        accesses.chain(effects.calls.writes.then(|| "calls".into())).collect::<Vec<_>>().join(", ")
    })
}

#[test]
fn writes_are_found_however_they_are_spelt() {
    for (source, expected) in [
        ("void f(int a, int b) { (a, b) = 1; }", "Write b"),
        ("void f(int a, int b, bool c) { (c ? a : b) += 1; }", "Update a, Update b"),
        ("void f(int *a, int i) { i[a] = 1; }", "Write i[a]"),
        ("struct S { int x; }; void f(S s, int S::*m) { s.*m = 1; }", "Update s"),
        ("void f(int a) { const int &r = a; }", "ConstEscape a"),
        ("struct R { int &r; }; void f(int a) { R r = {a}; }", "Escape a"),
        ("void f(int a, int b) { std::max(a, b); }", ""),
        ("void f(int a) { decltype(auto) r = (a); r = 1; }", "Write r, Update a"),
        ("template <class T> void f(T a) { T r = a; r = 1; }", "Write r"),
        ("template <class T> void f(T &&a) { T r = a; r = 1; }", "Write r, Update a"),
        ("template <class V> void f(int a) { typename V::value_type r = a; r = 1; }", "Write r"),
        ("template <class V> void f(int a) { typename V::cell r = a; r = 1; }", "Write r, Update a"),
        ("void f(std::pair<int, int> p) { std::get<0>(p) = 1; }", "Escape p, Write std::get<0>(p)"),
        ("struct S { int n; operator int() { return n++; } }; void f(S s) { 1 + s; }", "Escape s"),
        ("struct S { mutable int n; int g() const { return ++n; } }; void f(S s) { s.g(); }", "Escape s, calls"),
    ] {
        assert_eq!(effects(source), expected, "{source}");
    }
}

#[test]
fn no_function_is_judged_by_its_name() {
    for (source, writes) in [
        ("namespace n { struct S { int k; }; int get(S *s) { return s->k++; } } void f(n::S *s) { get(s); }", true),
        ("int size(int); void f() { size(1); }", true),
        ("double norm(double *); void f(double *p) { norm(p); }", true),
        ("void f(double x) { library::sqrt(x); }", true),
        ("template <class T> void f(T stream) { stream.get(); }", true),
        ("int next; int g(int k = next++) { return k; } void f() { g(); }", true),
        ("int next; struct S { int k; S() : k(next++) {} }; void f() { S s; }", true),
        ("struct S { S(); }; void f() { S s; }", true),
        ("extern \"C\" double sqrt(double); void f(double x) { sqrt(x); }", false),
        ("void f() { std::numeric_limits<double>::max(); }", false),
        ("using L = std::numeric_limits<double>; void f() { L::max(); }", false),
        ("void f(std::array<int, 3> a) { a.size(); }", false),
    ] {
        assert_eq!(effects(source).ends_with("calls"), writes, "{source}");
    }
}

/// Whether the two sides of the last assignment may be the same memory.
fn overlap(source: &str, semantics: Semantics) -> bool {
    examine(source, semantics, |Subject { analysis, stmt, .. }| {
        let program = analysis.program;
        let ExprKind::Assign(_, target, value) = program[analysis.program.expression(stmt).unwrap()].kind else {
            panic!("no assignment in {source}")
        };
        let accesses = analysis.effects(stmt).accesses;
        let locate = |expr| analysis.location(accesses.iter().find(|access| access.expr == expr).unwrap());
        let aliases = Aliases { analysis, range: program[stmt].range, copies: &BTreeSet::new() };
        aliases.may_overlap(&locate(target), &locate(value))
    })
}

#[test]
fn names_overlap_unless_a_rule_keeps_them_apart() {
    for (source, expected) in [
        ("void f(int *a, int *b) { a[0] = b[1]; }", true),
        ("void f(int *a, double *b) { a[0] = b[1]; }", false),
        ("void f(char *a, double *b) { a[0] = b[1]; }", true),
        ("union U { int i; float x; }; void f(U *a, U *b) { a->i = b->x; }", true),
        ("void f(int *__restrict a, int *b) { a[0] = b[1]; }", false),
        ("void f(int *__restrict a) { int *b = a + 1; a[0] = b[1]; }", true),
        ("void f(int *__restrict a, int *b) { b = &a[1]; a[0] = b[1]; }", true),
        ("void f(int *__restrict *a, int *b) { a[0][0] = b[1]; }", true),
        ("int *g(); void f() { int s, *p = g(); s = p[0]; }", false),
        ("void f() { int s, *p = &s; s = p[0]; }", true),
        ("void f() { int s; const int &r = s; s = r; }", true),
        ("void g(int *); void f(int *p) { int s; g(&s); s = p[0]; }", false),
        ("int s; void f(int &r) { s = r; }", true),
        ("struct S { int n; void f(int *p) { n = p[0]; } };", true),
        ("void f() { int a[2], b[2]; a[0] = b[1]; }", false),
    ] {
        assert_eq!(overlap(source, Semantics::default()), expected, "{source}");
    }
    let puns = Semantics { puns_types: true, ..Semantics::default() };
    assert!(overlap("void f(int *a, double *b) { a[0] = b[1]; }", puns));
}

#[test]
fn a_value_is_live_if_anything_may_read_it() {
    const LOOP: &str = "for (int i = 0; i < 9; i++) t = i;";
    for (before, after, expected) in [
        ("", "", false),
        ("", "g(t);", true),
        ("", "t = 0; g(t);", false),
        ("", "if (c) t = 0; g(t);", true),
        ("", "c && (t = 0); g(t);", true),
        ("", "int sized[t];", true),
        ("const int &r = t;", "g(r);", true),
        ("auto get = [&] { return t; };", "g(get());", true),
        ("again: g(t);", "if (c) goto again;", true),
    ] {
        let source = format!("void g(int); void f(bool c) {{ int t = 0; {before} {LOOP} {after} }}");
        let is_live = examine(&source, Semantics::default(), |Subject { analysis, scope, .. }| {
            let program = analysis.program;
            let stmt = program.stmts_in(scope).find(|&stmt| matches!(program[stmt].kind, StmtKind::Loop { .. }));
            let variable = program.symbols.iter().position(|symbol| &*symbol.name == "t").unwrap();
            analysis.is_live_after(scope, stmt.unwrap(), SymbolId(variable))
        });
        assert_eq!(is_live, expected, "{source}");
    }
}

/// `parallel`, the kinds of its guards, or the reason for its order.
fn verdict(source: &str) -> String {
    examine(source, Semantics::default(), |Subject { analysis, scope, stmt }| {
        let launch = Launch { body: stmt, leading: vec![stmt], copies: BTreeSet::new() };
        let context = LoopContext { scope, launch: Some(&launch), aliasing: Aliasing::Checked };
        let kind = |guard: &Guard| match guard {
            Guard::Disjoint(..) => "apart",
            Guard::InBounds(..) => "holds",
            Guard::NoWrap(..) => "fits",
            Guard::IsBoolean(_) => "truth",
            Guard::Reassociates { .. } | Guard::IsInteger(_) => "type",
        };
        match analysis.independence(&analysis.canonical_loop(stmt).unwrap(), None, context) {
            Ok(guards) if guards.is_empty() => "parallel".into(),
            Ok(guards) => Vec::from_iter(BTreeSet::from_iter(guards.iter().map(kind))).join(" "),
            Err(reason) => reason,
        }
    })
}

fn assert_verdicts(cases: &[(&str, &str, &str)]) {
    for (parameters, body, expected) in cases {
        let source = format!(
            "struct P {{ int *p, *q, n, x[9], y[9]; }}; union U {{ int a[9]; float b[9]; }}; struct B {{ int a : 3, b : 3; }};
             template <class T> void f(int n, {parameters}) {{ for (int i = 0; i < n; i++) {{ {body} }} }}"
        );
        let found = verdict(&source);
        let is_right = if expected.contains('`') { found.contains(expected) } else { found == *expected };
        assert!(is_right, "{parameters}: {body}\n  gave {found}, not {expected}");
    }
}

#[test]
fn elements_are_apart_only_by_proof() {
    assert_verdicts(&[
        ("int *a", "a[i] += 1;", "parallel"),
        ("int *a", "a[i + 1] = a[i];", "`a[i + 1]` and `a[i]`"),
        ("int *a", "a[2 * i + 1] = a[2 * i];", "parallel"),
        ("int *a, int *b", "a[i] = b[i];", "apart"),
        ("int **a", "a[i][0] += 1;", "`a[i]` may point to the same memory"),
        ("int **a", "a[0][i] += 1;", "parallel"),
        ("P s", "s.x[i] = s.y[i + 1];", "parallel"),
        ("P s", "s.p[i] = s.q[i + 1];", "apart"),
        ("U u", "u.a[i] = u.b[i + 1];", "`u.a[i]` and `u.b[i + 1]`"),
        ("B *b", "b[i].a = b[i + 1].b;", "`b[i].a` and `b[i + 1].b`"),
        ("int *a, int m", "for (int j = 0; j < m; j++) a[i * m + j] = 0;", "parallel"),
        ("int *a, unsigned m", "for (unsigned j = 0; j < m; j++) a[i * m + j] = 0;", "fits"),
        ("int *a", "a[i * 65536u * 65536u] += 1;", "fits"),
        ("int *a", "a[i * 3u] += 1;", "parallel"),
        ("int *a", "a[(unsigned char)i] += 1;", "`a[(unsigned char)i]` and"),
        ("volatile int *a", "a[i] = 0;", "`a[i]` is volatile"),
    ]);
}

#[test]
fn updates_are_reordered_only_if_that_is_exact() {
    assert_verdicts(&[
        ("double &s, float *a", "s += a[i];", "parallel"),
        ("long &s, short *a", "s = s + a[i] - 1;", "parallel"),
        ("int s, double *a", "s = s + a[i] + 1;", "`s` cannot be reordered"),
        ("int s, int *a", "s += sqrt(a[i]);", "`s` cannot be reordered"),
        ("bool s, int *a", "s += a[i];", "`s` cannot be reordered"),
        ("int m, short *a", "if (a[i] > m) m = a[i];", "parallel"),
        ("short m, int *a", "if (a[i] > m) m = a[i];", "`m` cannot be reordered"),
        ("int m, unsigned *a", "if (a[i] > m) m = a[i];", "`m` cannot be reordered"),
        ("double m, double *a", "m = fmax(m, a[i]);", "parallel"),
        ("double m, double *a", "m = a[i] > m ? a[i] : m;", "parallel"),
        ("double m, double *a", "m = m > a[i] ? m : a[i];", "`m` cannot be reordered, since a NaN"),
        ("T s, T *a", "s = a[i] * s;", "type"),
        ("bool ok, int *a", "ok = a[i] > 0 && ok;", "parallel"),
        ("bool ok, int *a", "ok = ok && a[i] > 0;", "holds"),
        ("int ok", "ok = ok && i > 0;", "truth"),
        ("bool ok, int *a", "ok = ok && a[a[i]] > 0;", "`ok` cannot be reordered"),
        ("bool ok", "ok = ok && 9 / (i - 5);", "`ok` cannot be reordered"),
        ("bool ok, int *a", "ok = ok && a[i]++;", "`ok` cannot be reordered"),
        ("int &s, int *a", "s += a[i];", "apart"),
    ]);
}

#[test]
fn a_canonical_loop_is_read_however_it_is_written() {
    for (head, expected) in [
        ("int i = 0; i < 10; i++", "Less, 10 trips"),
        ("int i{2}; 10 >= i; i += 4", "LessEqual, 3 trips"),
        ("k = 9; k > 0; k = k - 2", "Greater descending, 5 trips"),
        ("k = 0; k != 8; k = 2 + k", "NotEqual, 4 trips"),
        ("unsigned char c = 0; c < 255; c += 2", "Less, wraps"),
        ("k = 0; k == 8; k++", "compare its variable"),
        ("k = 1; k < 8; k *= 2", "add a fixed step"),
        ("k = 1; k < 8; k = 9 - k", "add a fixed step"),
        ("k = 1; k < k + 8; k++", "must not depend on its variable"),
        ("int i = 0, j = 0; i < 8; i++", "setting one variable"),
        ("float x = 0; x < 8; x++", "must be an integer"),
    ] {
        let source = format!("void f(int k) {{ for ({head}) ; }}");
        let found = examine(&source, Semantics::default(), |Subject { analysis, stmt, .. }| {
            let found = match analysis.canonical_loop(stmt) {
                Ok(found) => found,
                Err(problem) => return problem.message,
            };
            let LoopForm::Counted { test, descends, .. } = found.form else { panic!("{head} is not counted") };
            let trips = analysis.constant_trips(&found).map_or("wraps".into(), |trips| format!("{trips} trips"));
            format!("{test:?}{}, {trips}", if descends { " descending" } else { "" })
        });
        assert!(found.contains(expected), "{head} gave {found}");
    }
}

#[test]
fn an_atomic_takes_only_the_forms_of_its_clauses() {
    for (clauses, statement, expected) in [
        ("read", "v = x;", "read x, before"),
        ("write", "x = v + 1;", "update x"),
        ("", "x = v - x;", "reversed x"),
        ("", "x = x - v;", "update x"),
        ("", "x = v + 1;", "refused"),
        ("capture", "v = x++;", "update x, before"),
        ("capture", "v = --x;", "update x, after"),
        ("capture", "{ v = x; x = 3; }", "update x, before"),
        ("capture", "{ x = 3; v = x; }", "refused"),
        ("capture", "{ x *= 2; v = x; }", "update x, after"),
        ("", "if (x == 1) x = 2;", "refused"),
        ("compare", "x = x == 1 ? 2 : x;", "swap x"),
        ("compare capture", "if (x == 1) { x = 2; } else { v = x; }", "swap x, on failure"),
    ] {
        let source = format!("void f(int x, int v) {{\n#pragma omp atomic {clauses}\n{statement}\n}}");
        let found = examine(&source, Semantics::default(), |Subject { analysis, .. }| {
            let program = analysis.program;
            let Ok(atomic) = atomic::read(analysis, 0, program.directive_body(0).unwrap()) else {
                return "refused".into();
            };
            let action = match &atomic.action {
                AtomicAction::Read(_) => "read",
                AtomicAction::Update(update) if update.reversed => "reversed",
                AtomicAction::Update(_) => "update",
                AtomicAction::SwapIf { .. } => "swap",
            };
            let capture = atomic.capture.map_or("", |capture| match capture.when {
                CaptureTime::Before => ", before",
                CaptureTime::After => ", after",
                CaptureTime::OnFailure => ", on failure",
            });
            format!("{action} {}{capture}", program.spell(atomic.action.target()))
        });
        assert_eq!(found, expected, "{clauses}: {statement}");
    }
}
