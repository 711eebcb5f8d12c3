//! Declarators, types, constants, name lookup and captures. The variable in question is called `x`.

use super::captures::Captured;
use super::ids::ExprId;
use super::program::Program;
use super::testing::{symbol, with_c, with_cxx};
use super::tree::ExprKind;
use super::types::{Type, TypeKind};

fn describe(program: &Program, ty: &Type) -> String {
    let kind = match &*ty.kind {
        TypeKind::Void => "void".into(),
        TypeKind::Number(number) => number.name.into(),
        TypeKind::Complex(part) => format!("complex {}", part.name),
        TypeKind::Enum(_) => "enum".into(),
        &TypeKind::Record(record) => program[record].tag.as_deref().unwrap_or("record").into(),
        TypeKind::Pointer(target) => format!("*{}", describe(program, target)),
        TypeKind::Reference(target) => format!("&{}", describe(program, target)),
        TypeKind::Array(element, length) => {
            format!(
                "[{}]{}",
                length.map(|length| program.spell(length)).unwrap_or_default(),
                describe(program, element)
            )
        }
        TypeKind::Function(result, _) => format!("(){}", describe(program, result)),
        TypeKind::Library(class, _) => format!("std::{class}"),
        TypeKind::Unknown => "?".into(),
    };
    if ty.qualifiers.constant { format!("const {kind}") } else { kind }
}

fn initializer(program: &Program) -> ExprId {
    symbol(program, "x").initializer.unwrap()
}

#[test]
fn declarators_are_read_from_the_name_outwards() {
    for (source, expected) in [
        ("int *x[3];", "[3]*int"),
        ("int (*x)[3];", "*[3]int"),
        ("double (*x[2])(int);", "[2]*()double"),
        ("float (*x(void))[4];", "()*[4]float"),
        ("const char *const x = 0;", "const *const char"),
        ("long unsigned const long x = 0;", "const unsigned long long"),
        ("typedef int Row[4]; Row x[2];", "[2][4]int"),
        ("void f(int n, double x[n][n]);", "*[n]double"),
        ("void f(int x(void));", "*()int"),
        ("int f(a, x) int a; float x[]; { return a; }", "*float"),
        ("float complex x;", "complex float"),
        ("uint_fast16_t x;", "unsigned long"),
        ("MPI_Comm *x;", "*?"),
    ] {
        assert_eq!(with_c(source, |program| describe(program, &symbol(program, "x").ty)), expected, "{source}");
    }
}

#[test]
fn the_symbol_table_tells_a_declaration_from_a_product() {
    let declares = |source| with_c(source, |program| program.symbols.iter().any(|symbol| &*symbol.name == "x"));
    assert!(declares("typedef int a; void f(void) { a * x; }"));
    assert!(!declares("typedef int a; void f(int a) { a * x; }"));
    let is_cast =
        |source| with_c(source, |program| matches!(program.kind_of(initializer(program)), ExprKind::Cast(..)));
    assert!(is_cast("typedef int a; void f(int *p) { int x = (a) * p; }"));
    assert!(!is_cast("void f(int a, int p) { int x = (a) * p; }"));
}

#[test]
fn expressions_follow_the_usual_arithmetic_conversions() {
    const PARAMETERS: &str = "char c, short h, int i, unsigned u, long l, float r, double *p, const S &s, T t";
    for (expr, expected) in [
        ("c + h", "int"),
        ("-c", "int"),
        ("i + u", "unsigned"),
        ("u + l", "long"),
        ("l * r", "float"),
        ("r * 2.0", "double"),
        ("h << l", "int"),
        ("i ? u : r", "float"),
        ("i < r", "bool"),
        ("1 + p", "*double"),
        ("p - p", "long"),
        ("s.a[1]", "const float"),
        ("(c, s.a)", "*const float"),
        ("sizeof i", "unsigned long"),
        // Only the compiler knows these.
        ("t + i", "?"),
        ("t < i", "?"),
        ("3000000000", "?"),
    ] {
        let source = format!("struct S {{ float a[2]; }}; template <class T> void f({PARAMETERS}) {{ T x = {expr}; }}");
        let found = with_cxx(&source, |program| describe(program, &program.type_of(initializer(program))));
        assert_eq!(found, expected, "{expr}");
    }
}

#[test]
fn a_constant_has_a_value_only_if_that_is_certain() {
    const DECLARATIONS: &str = "enum { A = 3, B }; const int n = 010; int v = 1; const unsigned char byte = 257;
        struct Padded { char c; double d; short s; }; struct Bits { int b : 3; };
        template <class T> struct Traits { static const int size = 4; };";
    for (expr, expected) in [
        ("B * n + 0x10", Some(48)),
        ("byte", Some(1)),
        ("-7 / 2", Some(-3)),
        ("-1 < 0u", Some(0)),
        ("0u - 1", Some(4294967295)),
        ("(signed char)200", Some(-56)),
        ("n > 0 ? 1'000 : v", Some(1000)),
        ("sizeof(Padded)", Some(24)),
        ("sizeof(int[n])", Some(32)),
        ("v", None),
        ("1 / 0", None),
        ("(float)1", None),
        ("sizeof(Bits)", None),
        ("sizeof \"text\"", None),
        ("Traits<int>::size", None),
    ] {
        let found =
            with_cxx(&format!("{DECLARATIONS} long x = {expr};"), |program| program.value(initializer(program)));
        assert_eq!(found, expected, "{expr}");
    }
}

/// In each source the declaration that must be found has the value 1.
#[test]
fn a_name_finds_the_declaration_that_the_compiler_would() {
    for source in [
        "const int n = 0; void f() { const int n = 1; int x = n; }",
        "const int n = 1; void f() { const int n = 0; int x = ::n; }",
        "const int n = 1; void f() { { const int n = 0; } int x = n; }",
        "const int n = 1; void f() { for (const int n = 0; ;) ; int x = n; }",
        "namespace a { inline namespace v { const int n = 1; } } const int n = 0; int x = a::n;",
        "namespace a { const int n = 1; } namespace b = a; using namespace b; int x = n;",
        "const int n = 0; struct B { static const int n = 1; }; struct D : B { void f() { int x = n; } };",
        "const int n = 0; struct S { void f() { int x = n; } static const int n = 1; };",
        "const int n = 0; struct S { static const int n = 1; void f(); }; void S::f() { int x = n; }",
        "const int n = 1; enum class E { n }; int x = n;",
    ] {
        assert_eq!(with_cxx(source, |program| program.value(initializer(program))), Some(1), "{source}");
    }
}

#[test]
fn a_lambda_captures_what_it_names_from_outside() {
    for (lambda, expected) in [
        ("[=] { return a + global; }", "a"),
        ("[&, a] { return a + b; }", "a &b"),
        ("[=, &b] { return a + b; }", "a &b"),
        ("[a, b] { return b; }", "b"),
        ("[=] { return n + half; }", "half"),
        ("[=](int a) { int b = a; return b; }", ""),
        ("[=] { return member; }", "&member"),
        ("[*this] { return member; }", "member"),
        ("[c = a & b, &r = b] { return c + r; }", "c &r"),
    ] {
        let source = format!(
            "int global; struct S {{ int member;
             void f(int a, int b) {{ const int n = 2; const double half = .5; auto x = {lambda}; }} }};"
        );
        let found = with_cxx(&source, |program| {
            let &ExprKind::Lambda(id) = program.kind_of(initializer(program)) else { panic!("{lambda} is not read") };
            let spell =
                |own: Captured| format!("{}{}", if own.is_by_reference { "&" } else { "" }, program[own.symbol].name);
            program.captures(id).into_iter().map(spell).collect::<Vec<_>>().join(" ")
        });
        assert_eq!(found, expected, "{lambda}");
    }
}

#[test]
fn unread_code_keeps_its_names_and_spares_what_follows() {
    with_c("void f(int a) { a + + ) 3; int x = 1; }", |program| {
        let unread = program.exprs.iter().find_map(|expr| match &expr.kind {
            ExprKind::Unread(names) => Some(names),
            _ => None,
        });
        let named = program.variable(unread.unwrap()[0]).unwrap();
        assert_eq!(&*program[named].name, "a");
        assert_eq!(program.value(initializer(program)), Some(1));
    });
}
