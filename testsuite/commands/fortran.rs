//! Device code takes modules, flags and formats as gfortran's host code does.

use super::workspace::Workspace;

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
