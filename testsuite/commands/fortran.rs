//! Device code takes modules, flags and formats as gfortran's host code does.

use super::workspace::{Workspace, finish};

const FC: &str = "offramp fc --backend=sim -fopenacc";

/// Fails unless a region and the host agree on `value`.
fn comparing(uses: &str, value: &str) -> String {
    format!(
        "program main\n{uses}\nimplicit none\nreal :: r\n!$acc serial copyout(r)\nr = {value}\n!$acc end serial\nif (r /= {value}) stop 1\nend\n"
    )
}

fn sizes(value: u32) -> String {
    format!("module sizes\ninteger, parameter :: n = {value}\nend module\n")
}

#[test]
fn modules_are_searched_in_gfortrans_order() {
    let space = Workspace::with(&[
        ("src/main.f90", &comparing("use sizes", "n")),
        ("src/sizes.f90", &sizes(1)),
        ("other/sizes.f90", &sizes(2)),
        ("both.f90", &(sizes(3) + &comparing("use sizes", "n"))),
    ]);
    space.ok(&format!("{FC} -c -Jsrc src/sizes.f90"));
    space.ok(&format!("{FC} -c -Jother other/sizes.f90"));
    space.ok(&format!("{FC} -Iother -Jother other/sizes.f90 src/main.f90 -o program"));
    space.ok("./program");
    space.fails(&format!("{FC} -c -Isrc -Jother both.f90"), 1, "takes `sizes` from src/sizes.mod");
}

#[test]
fn a_module_that_is_older_than_one_it_uses_is_refused() {
    let model = "module model\nuse sizes\ninteger, parameter :: m = 10 * n\nend module\n";
    let space =
        Workspace::with(&[("sizes.f90", &sizes(1)), ("model.f90", model), ("main.f90", &comparing("use model", "m"))]);
    space.ok(&format!("{FC} -c sizes.f90 model.f90"));
    space.write("sizes.f90", &sizes(2));
    space.ok(&format!("{FC} -c sizes.f90"));
    space.fails(&format!("{FC} -fsyntax-only main.f90"), 1, "compiled with another version of `sizes`");
    space.ok(&format!("{FC} -fsyntax-only model.f90 main.f90"));
}

#[test]
fn a_foreign_module_hides_intrinsics_and_the_hosts_names() {
    let special =
        "module special\ninteger, parameter :: n = abs(-2)\ncontains\nfunction gamma(x)\ngamma = x\nend\nend\n";
    let inner = "parameter (n = 1)\ncall s(k)\nif (k /= 2) stop 1\ncontains\nsubroutine s(k)\nuse special\n!$acc serial copyout(k)\nk = n\n!$acc end serial\nend\nend\n";
    let device = "function f()\nuse special\n!$acc routine\nf = n\nend\n";
    let space = Workspace::with(&[("special.f90", special)]);
    space.ok("gfortran -c special.f90");
    for refused in [&comparing("use special", "gamma(2.0)"), device] {
        space.write("main.f90", refused);
        space.fails(&format!("{FC} -fsyntax-only main.f90"), 1, "may come from the module `special`");
    }
    space.write("main.f90", inner);
    space.ok(&format!("{FC} main.f90 special.o -o program"));
    space.ok("./program");
    space.write("main.f90", &comparing("use special, other => gamma", "abs(gamma(2.0))"));
    space.ok(&format!("{FC} -fsyntax-only main.f90"));
}

#[test]
fn flags_apply_to_device_code() {
    let text = r#"module text
character(*), parameter :: tabbed = 'a\tb'
end module
"#;
    let main = r#"module procedures
type pair
  integer :: k
  real :: x(2)
end type
contains
  recursive logical function starts_so()
    !$acc routine
    integer :: k(3), unsaved
    real :: x
    logical :: l
    character(2) :: c
    type(pair) :: p
    unsaved = 7
    starts_so = all(k == unsaved) .and. x /= x .and. l .and. c == 'AA' .and. p%k == 7 .and. p%x(2) /= p%x(2)
  end function
end module
subroutine step(is_first, before)
  logical :: is_first
  integer :: before, total
  common /a_block/ value
  !$acc declare create(/a_block/)
  if (is_first) total = 0
  before = total
  !$acc kernels
  total = total + 5
  !$acc end kernels
end subroutine
use procedures
use text
logical :: holds
!$acc serial copyout(holds)
holds = starts_so() .and. tabbed == 'a'//achar(9)//'b' .and. len('\n\\') == 2
!$acc end serial
call step(.true., k)
call step(.false., k)
if (.not. holds .or. k /= 5) stop 1
end
"#;
    let space = Workspace::with(&[("text.f90", text), ("main.f90", main)]);
    let flags = "-fno-automatic -fbackslash -fsecond-underscore -finit-integer=7 -finit-real=snan -finit-logical=true \
        -finit-character=65 -finit-derived -fshort-enums -fno-short-enums";
    space.ok(&format!("{FC} -c -fbackslash text.f90"));
    space.ok(&format!("{FC} {flags} main.f90 -o program"));
    space.ok("./program");
}

#[test]
fn flags_that_device_code_cannot_follow_are_refused() {
    let space = Workspace::with(&[
        ("sizes.f90", &sizes(1)),
        ("main.f90", &comparing("use sizes", "n")),
        ("own.f90", &comparing("", "gamma(2.0)")),
    ]);
    space.fails(&format!("{FC} -c -fno-sign-zero own.f90"), 1, "own.f90:5");
    space.fails(&format!("{FC} -c -std=f2003 own.f90"), 1, "makes `gamma` an intrinsic");
    space.ok(&format!("{FC} -c -freal-4-real-8 sizes.f90"));
    space.fails(&format!("{FC} -c main.f90"), 1, "a flag that offramp cannot apply");
}

#[test]
fn formats_give_the_hosts_text() {
    let source = r#"subroutine show(k, x, d)
  !$acc routine
  integer :: k
  real :: x
  real(8) :: d
  print '(i2,1x,i0,i7.4,i3.0,i0.0,g6.2,l3,2x)', k, k, k, k, k, k, k > 0
  print '(f4.1,f3.2,f8.0,1x,f0.2,1x,f0.0,f30.20,f9.3,f2.1)', x, x, x, x, d, d, d, x
  print '(e12.4,e10.4,d13.5,es12.3,es9.0,e14.4e3,e10.3e1,1pe12.4,2x,/,g14.5)', x, x, d, d, x, d, d, x, d
  print '(g12.4,g9.3,g15.6e3,1x,g0,1x,g0,1x,g0.3)', x, x, d, x, d, x
  print *, k, x, d, 'a', 'b', k > 0, int(k, 8), int(mod(k, 100), 1), cmplx(x, -x), cmplx(d, 1, 8)
end subroutine
real(8) :: d(17), zero
zero = 0
d = [0d0, -0d0, 0.5d0, -0.004d0, 0.125d0, 2.5d0, 0.099999d0, 9.9996d0, -123.5d0, 99995d0, 1d9, 1.5d-7, -1d200, 1d-310, &
     1/zero, -1/zero, zero/zero]
do i = 1, size(d)
  k = (i - 3)**5
  print *, i
  !$acc serial
  call show(k, real(d(i)), d(i))
  !$acc end serial
end do
end
"#;
    let space = Workspace::with(&[("main.f90", source)]);
    space.ok("gfortran main.f90 -o host");
    space.ok(&format!("{FC} main.f90 -o device"));
    // gfortran buffers only what goes to a file.
    space.write("both", "./host > host.txt && ./device > device.txt\n");
    space.ok("sh both");
    assert_eq!(space.read("device.txt"), space.read("host.txt"));
}

/// The names that start with `prefix` and are followed by a parenthesis, outside comments.
fn routines_in<'a>(header: &'a str, prefix: &str) -> Vec<&'a str> {
    let declarations = header.lines().filter(|line| line.starts_with(char::is_alphabetic));
    let names = declarations.filter_map(|line| line.split_once('(')?.0.rsplit([' ', '*']).next());
    names.filter(|name| name.starts_with(prefix)).collect()
}

#[test]
fn the_modules_declare_every_routine_of_the_runtime() {
    let omp = include_str!("../../runtime-headers/include/omp.h");
    // The rest is the host library's.
    let omp = routines_in(omp.split_once("---- Threads ----").unwrap().0, "omp_");
    let acc = routines_in(include_str!("../../runtime-headers/include/openacc.h"), "acc_");
    assert!(omp.contains(&"omp_get_mapped_ptr") && acc.contains(&"acc_copyin"));
    let uses = |module: &str, names: &[&str]| {
        names.iter().map(|name| format!("use {module}, only: {name}\n")).collect::<String>()
    };
    let included = "      include 'omp_lib.h'\n      integer k(omp_initial_device + 2)\n      end\n";
    let space = Workspace::with(&[
        ("all.f90", &(uses("omp_lib", &omp) + &uses("openacc", &acc) + "end\n")),
        ("included.f", included),
    ]);
    space.ok(&format!("{FC} -fopenmp -fsyntax-only all.f90"));
    space.ok(&format!("{FC} -fopenmp -std=f2008 -fsyntax-only included.f"));
}

#[test]
fn a_program_may_declare_what_gfortrans_omp_lib_lacks() {
    let interface = "interface\ntype(c_ptr) function omp_get_mapped_ptr(p, n) bind(c)\nimport\n\
        type(c_ptr), value :: p\ninteger, value :: n\nend function\nend interface\n";
    let call = "if (c_associated(omp_get_mapped_ptr(c_null_ptr, omp_get_default_device()))) stop 1\nend\n";
    let space = Workspace::with(&[
        ("old.f90", "module old\nuse omp_lib\nend\n"),
        ("own.f90", &format!("use iso_c_binding\nuse omp_lib\n{interface}{call}")),
        ("later.f90", &format!("module later\nuse iso_c_binding\n{interface}end\n")),
        ("through.f90", &format!("use later\nuse omp_lib\n{call}")),
        ("mixed.f90", &format!("use iso_c_binding\nuse old\nuse omp_lib\nimplicit none\n{call}")),
    ]);
    space.ok("gfortran -c old.f90");
    space.ok(&format!("{FC} -fopenmp -fsyntax-only mixed.f90"));
    // Later versions declare the routine, and refuse such a program themselves.
    if finish(&mut space.line("gfortran -fsyntax-only own.f90")).unwrap().code == Some(0) {
        space.ok(&format!("{FC} -fopenmp -fsyntax-only own.f90 later.f90 through.f90"));
    }
}

/// The places that the errors of a failing command name, in order.
fn error_places(space: &Workspace, command: &str, text: &str) -> Vec<String> {
    let run = finish(&mut space.line(command)).unwrap();
    assert!(run.code == Some(1) && run.stderr.contains(text), "expected {text}: {}", run.transcript);
    let places = run.stderr.split_whitespace().filter(|word| word.contains(".f90:") || word.contains(".offramp"));
    places.map(|place| place.split(':').take(2).collect::<Vec<_>>().join(":")).collect()
}

#[test]
fn a_fault_in_a_module_is_reported_once_at_a_line_of_the_users() {
    let user = |name: &str, uses: &str| {
        format!(
            "subroutine {name}(k)\nuse {uses}\ntype(outer) :: w\n!$acc serial copy(k)\nk = 1\n!$acc end serial\n\
             !$acc serial private(w)\nw%in%k = k\n!$acc end serial\nend\n"
        )
    };
    let types = "use iso_fortran_env\ntype inner\ninteger :: k\nreal :: x(len(compiler_version()))\nend type\ntype outer\ntype(inner) :: in\nend type\n";
    let device = "contains\nsubroutine s()\n!$acc routine\ntype(outer) :: w\nw%in%k = 1\nend subroutine\n";
    let space = Workspace::with(&[
        ("wide.f90", &format!("module wide\n{types}end\n")),
        ("a.f90", &user("a", "wide")),
        ("b.f90", &user("b", "wide")),
        ("refused.f90", &format!("module refused\n{types}{device}end\n")),
        ("c.f90", &user("c", "refused")),
        ("broken.f90", "module broken\ninteger :: k = undefined\nend\n"),
        ("between.f90", "module between\nuse broken\nend\n"),
        ("d.f90", "use between\nend\n"),
    ]);
    for command in [&format!("{FC} -c"), "offramp translate --backend=cuda -fopenacc -o out"] {
        let declaration = "the module `wide` declares `real :: x(";
        assert_eq!(error_places(&space, &format!("{command} wide.f90 a.f90 b.f90"), declaration), ["a.f90:7"]);
        assert_eq!(error_places(&space, &format!("{command} refused.f90 c.f90"), "error"), ["refused.f90:5"]);
    }
    assert_eq!(error_places(&space, &format!("{FC} -c broken.f90 between.f90 d.f90"), "Error"), ["broken.f90:2"]);
}

#[test]
fn gfortran_blames_the_directive_for_what_stands_for_it() {
    let source = "subroutine s(p, q)\nreal, pointer :: p(:)\nreal :: q(4)\n!$acc declare copy(q(1:2, 1))\nq = 1\n\
        !$acc enter data copyin(p) if(q(1) > 0 .and. q(2) > 0 .and. q(3) > 0 .and. allocated(p))\nend\n";
    let space = Workspace::with(&[("main.f90", source)]);
    assert_eq!(error_places(&space, &format!("{FC} -c main.f90"), "allocated"), ["main.f90:4", "main.f90:6"]);
}

#[test]
fn cuda_fortran_is_refused_at_its_first_use() {
    let rest = "real, device :: later(2)\n!$acc serial\ncall unknown(later)\n!$acc end serial\nend\n";
    let space = Workspace::with(&[("own.f90", "module cudafor\nend\n"), ("kernel.cuf", "end\n")]);
    for first in [
        "use cudafor",
        "attributes(global) subroutine k()",
        "attributes(managed) :: x",
        "real, allocatable, pinned :: x(:)",
        "call k<<<1, 32>>>()",
    ] {
        space.write("main.f90", &format!("!@cuf use cudafor\n{first}\n{rest}"));
        assert_eq!(error_places(&space, &format!("{FC} -c main.f90"), "is CUDA Fortran"), ["main.f90:2"]);
    }
    space.fails(&format!("{FC} -c kernel.cuf"), 1, "CUDA Fortran");
    let portable = "use cudafor\n#ifdef _CUDA\nreal, device :: y\n#endif\ninteger :: device, attributes(2), shared\n\
        device = 1\nattributes(device) = 1\n!$cuf kernel do\ndo shared = 1, attributes(device)\nend do\nend\n";
    space.write("portable.F90", portable);
    let warnings = space.ok(&format!("{FC} -c own.f90 portable.F90")).stderr;
    assert!(warnings.contains("warning[ignored-directive]") && warnings.contains("portable.F90:8"), "{warnings}");
}

#[test]
fn objects_with_bound_procedures_need_no_summary_to_be_mapped() {
    let boxes = "module boxes
type box
  integer :: n = 3
contains
  procedure, nopass :: nothing
end type
type, extends(box) :: crate
  type(box) :: inner(2)
  type(box), allocatable :: more(:)
end type
type, extends(crate) :: ship
end type
type(ship) :: fleet(2, 2)
class(box), allocatable :: any_box, some(:), none(:)
contains
subroutine nothing()
end subroutine
end module
";
    let main = "use boxes, vessels => fleet
type own
  type(box) :: part
end type
type(box), target :: b, row(4)
type(box), pointer :: odd(:)
type(own) :: o
odd => row(::2)
allocate (any_box)
allocate (crate :: some(2))
!$acc data copy(b, odd, o%part, vessels(1, 2)%inner, vessels(2, :), vessels(1, 1)%more, any_box, some, none)
b%n = 0
row%n = 0
o%part%n = 0
vessels(1, 2)%inner%n = 0
vessels%n = 0
any_box%n = 0
some(2)%n = 0
!$acc end data
if (some(2)%n /= 3) stop 2
if (any([b%n, row%n, o%part%n, vessels(1, 2)%inner%n, vessels%n, any_box%n] /= [3, 3, 0, 3, 0, 3, 3, 3, 0, 3, 0, 3, 3])) stop 1
end
";
    let space = Workspace::with(&[("boxes.f90", boxes), ("main.f90", main)]);
    space.ok("gfortran -c boxes.f90");
    space.ok(&format!("{FC} main.f90 boxes.o -o program"));
    space.ok("./program");
}

#[test]
fn a_translated_file_has_a_depfile() {
    let space = Workspace::with(&[("sizes.f90", &sizes(1)), ("main.F90", &comparing("use sizes\nuse omp_lib", "n"))]);
    space.ok(&format!("{FC} -c sizes.f90"));
    space.ok(&format!("{FC} -MD -c main.F90"));
    let listed = space.read("main.d");
    assert!(listed.starts_with("main.o") && listed.contains("sizes.mod") && !listed.contains("omp_lib"), "{listed}");
}
