//! Managed memory, where a test needs more than one program or a look at the profile.

use crate::workspace::Workspace;
use crate::{fails, succeeds};

/// Adds 1 to each of `n` numbers that lie two pointers deep.
const BUMP: &str =
    "void bump(int **rows, int n) {\n#pragma acc parallel loop\n  for (int i = 0; i < n; i++) rows[0][i]++;\n}\n";

const CALLS_BUMP: &str = r#"#include <stdio.h>
#include <stdlib.h>
void bump(int **rows, int n);
int main(void) {
  int **rows = malloc(sizeof *rows);
  rows[0] = calloc(4, sizeof(int));
  bump(rows, 4);
  printf("%d\n", rows[0][3]);
}
"#;

#[test]
fn a_million_objects_from_many_threads_take_few_calls_of_the_driver() {
    let program = r#"#include <stdio.h>
#include <stdlib.h>
enum { n = 1000000 };
int main(void) {
  int **cells = malloc(n * sizeof *cells);
  long total = 0;
#pragma omp parallel for num_threads(4)
  for (int i = 0; i < n; i++) *(cells[i] = malloc(4 + i % 100)) = 1;
#pragma omp target teams distribute parallel for reduction(+ : total)
  for (int i = 0; i < n; i++) total += *cells[i];
#pragma omp parallel for num_threads(4) schedule(static, 7)
  for (int i = 0; i < n; i++) free(cells[i]), free(malloc(1 + i % 3000));
  for (int i = 0; i < 300; i++) free(malloc(2 << 20));
  printf("%ld\n", total);
}
"#;
    let space = Workspace::with(&[("a.c", program)]);
    space.ok("offramp cc -O2 -mp=gpu -gpu=managed a.c");
    let run = succeeds(space.line("./a.out").env("OFFRAMP_TRACE", "1"));
    let calls = run.stderr.matches("allocate managed memory").count();
    assert!(run.stdout == "1000000\n" && (1..=20).contains(&calls), "{}", run.transcript);
}

#[test]
fn other_libraries_free_our_memory_and_we_free_theirs() {
    let library = r#"#include <cstdlib>
#include <string>
#include <vector>
int *make() { return new int[4]{1, 2, 3, 4}; }
void consume(int *array, void *block, std::vector<int> &grown, std::string &text) {
  delete[] array;
  std::free(std::realloc(block, 100000));
  grown.resize(1000), text.append(1000, 'x');
}
"#;
    let program = r#"#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>
int *make();
void consume(int *, void *, std::vector<int> &, std::string &);
int main() {
  int *theirs = make(), *ours = new int[4];
#pragma acc parallel loop copyin(theirs[0:4])
  for (int i = 0; i < 4; i++) ours[i] = theirs[i];
  std::vector<int> grown(ours, ours + 4);
  std::string text(100, 'y');
  delete[] theirs;
  consume(ours, std::malloc(5), grown, text);
  std::printf("%d %zu\n", grown[3], text.size());
}
"#;
    let space = Workspace::with(&[("other.cpp", library), ("a.cpp", program)]);
    space.ok("g++ -shared -fPIC other.cpp -o libother.so");
    for backend in ["sim", "cuda", "hip"] {
        space.ok(&format!("offramp c++ --backend {backend} -acc -gpu=managed a.cpp ./libother.so"));
        assert_eq!(space.ok("./a.out").stdout, "4 1100\n", "{backend}");
    }
}

#[test]
fn a_programs_own_operator_new_keeps_its_say() {
    // The runtime calls it too, so it counts one size.
    let own = "#include <cstdlib>\nint made;\nvoid *operator new(std::size_t n) { return made += n == 4444, (char *)std::malloc(n + 16) + 16; }\n\
        void operator delete(void *p) noexcept { std::free((char *)p - 16); }\n";
    let program = "#include <cstdio>\nextern int made;\nextern \"C\" void bump(int **, int);\nint main() {\n\
        int **rows = new int *(new int[1111]());\n  bump(rows, 4);\n  std::printf(\"%d %d\\n\", rows[0][3], made);\n  delete[] *rows;\n}\n";
    let space = Workspace::with(&[("own.cpp", own), ("a.cpp", program), ("bump.c", BUMP)]);
    assert_eq!(space.ok("offramp run -gpu=managed own.cpp a.cpp bump.c").stdout, "1 1\n");
}

#[test]
fn the_link_needs_no_flag() {
    let space = Workspace::with(&[("main.c", CALLS_BUMP), ("bump.c", BUMP)]);
    space.ok("offramp cc -fPIC -flto -gpu=managed -c main.c bump.c");
    space.ok("ar rcs liball.a main.o bump.o");
    space.ok("offramp cc -shared bump.o -o libbump.so");
    for inputs in ["main.o bump.o", "-L. -lall", "main.o ./libbump.so"] {
        space.ok(&format!("offramp cc {inputs}"));
        assert_eq!(space.ok("./a.out").stdout, "1\n", "{inputs}");
    }
    space.ok("offramp cc --backend cuda -gpu=managed -static main.c bump.c");
    assert_eq!(space.ok("./a.out").stdout, "1\n");
}

#[test]
fn a_library_that_is_loaded_late_needs_the_programs_help() {
    let loader = "#include <dlfcn.h>\nint main(void) { return ((int (*)(void))dlsym(dlopen(\"./plugin.so\", RTLD_NOW), \"run\"))(); }\n";
    let space = Workspace::with(&[
        ("main.c", &CALLS_BUMP.replace("}\n", "return 0; }\n")),
        ("bump.c", BUMP),
        ("load.c", loader),
    ]);
    space.ok("offramp cc -shared -fPIC -gpu=managed -Dmain=run main.c bump.c -o plugin.so");
    space.ok("gcc load.c -o plain");
    fails(&mut space.line("./plain"), 1, "the program has another `malloc`");
    assert_eq!(space.ok("env LD_PRELOAD=./plugin.so ./plain").stdout, "1\n");
    space.ok("offramp cc -gpu=managed load.c -o helpful");
    assert_eq!(space.ok("./helpful").stdout, "1\n");
}

#[test]
fn a_translated_folder_has_it_too() {
    let space = Workspace::with(&[("main.c", CALLS_BUMP), ("bump.c", BUMP)]);
    space.ok("offramp translate --backend cuda --arch sm_90 -gpu=managed main.c bump.c -o out");
    space.ok("make -C out -j2");
    assert!(space.ok("nm out/build/main.c.o").stdout.contains("U offramp_managed_calloc"));
    assert_eq!(space.ok("out/program").stdout, "1\n");
}

#[test]
fn the_profile_shows_what_would_migrate() {
    let program = r#"#include <stdio.h>
#include <stdlib.h>
enum { n = 1 << 17 };
int main(void) {
  double *a = calloc(n, sizeof *a), *untouched = malloc(n * sizeof *a), seen = 0;
#ifdef MAPS
#pragma acc enter data copyin(a[0:n])
#endif
  for (int step = 0; step < 3; step++) {
#pragma acc parallel loop
    for (int i = 0; i < n; i += 512) untouched[i] = ++a[i];
  }
#ifdef MAPS
#pragma acc update self(a[0:n / 2])
#endif
  FILE *file = fopen("half", "w");
  return fwrite(a, sizeof *a, n / 2, file) != n / 2 || a[0] != 3 || seen;
}
"#;
    let space = Workspace::with(&[("a.c", program)]);
    for (flag, expected) in [("", [1 << 20, 1 << 19]), ("-DMAPS", [0, 0])] {
        space.ok(&format!("offramp cc -gpu=managed {flag} a.c"));
        space.ok("env OFFRAMP_PROFILE=p.json ./a.out");
        let profile: serde_json::Value = serde_json::from_str(&space.read("p.json")).unwrap();
        let region = profile["directives"].as_array().unwrap().iter().find(|row| row["line"] == 10).unwrap();
        let moved = ["bytes_migrated_to_device", "bytes_migrated_to_host"].map(|key| region[key].as_u64().unwrap());
        assert_eq!((moved, region["bytes_to_device"].as_u64()), (expected, Some(0)), "{profile}");
    }
    let table = space.ok("env OFFRAMP_PROFILE=1 ./a.out").stderr;
    assert!(table.contains("would migrate") && table.contains("prefetch back"), "{table}");
}

#[test]
fn stdpar_gives_it_unless_a_flag_says_otherwise() {
    let program = "use openacc\nreal, allocatable :: a(:)\nallocate (a(4))\nprint '(l1)', acc_is_present(a)\nend\n";
    let space = Workspace::with(&[("a.f90", program), ("b.cpp", "#include <execution>\n")]);
    assert_eq!(space.ok("offramp run -stdpar=gpu a.f90").stdout, "T\n");
    assert_eq!(space.ok("offramp run -stdpar=gpu -gpu=mem:separate a.f90").stdout, "F\n");
    space.fails("offramp c++ -stdpar=gpu -c b.cpp", 1, "offloads no parallel algorithm");
}

#[test]
fn freeing_twice_stops_the_program() {
    let program = "#include <stdlib.h>\nint main(void) { void *volatile p = malloc(8); free(p); free(p); }\n";
    Workspace::with(&[("a.c", program)]).fails("offramp run -gpu=managed a.c", 1, "freed already");
}
