use crate::{KERNEL, PLAIN, Workspace};

const TRANSLATE: &str = "offramp translate --backend cuda a.c -o deep/out";

#[test]
fn a_folder_can_be_written_again() {
    let space = Workspace::with(&[("a.c", KERNEL)]);
    space.ok(TRANSLATE);
    space.write("deep/out/notes", "mine");
    space.write("a.c", &KERNEL.replace("42", "4711"));
    assert_eq!(space.ok(TRANSLATE).stderr, "");
    assert!(space.read("deep/out/a.kernels.cu").contains("4711") && space.read("deep/out/notes") == "mine");
}

#[test]
fn edits_in_a_folder_are_kept() {
    let space = Workspace::with(&[("a.c", KERNEL)]);
    space.ok(TRANSLATE);
    let (host, edited) = (space.read("deep/out/a.c"), ["a.kernels.cu", "Makefile", "offramp/include/omp.h"]);
    edited.iter().for_each(|name| space.write(&format!("deep/out/{name}"), "tuned"));
    assert!(space.ok(TRANSLATE).stderr.contains("kept your edits to `deep/out/a.kernels.cu`"));

    space.write("a.c", &KERNEL.replace("42", "4711"));
    space.fails(TRANSLATE, 1, "your edits to `deep/out/a.kernels.cu`, so nothing was written; move each aside");
    assert_eq!(space.read("deep/out/a.c"), host);
    assert_eq!(edited.map(|name| space.read(&format!("deep/out/{name}"))), ["tuned"; 3]);

    space.ok("mv deep/out/a.kernels.cu deep/out/tuned.cu");
    space.ok(TRANSLATE);
    assert!(space.read("deep/out/a.kernels.cu").contains("4711") && space.read("deep/out/Makefile") == "tuned");
}

#[test]
fn a_folder_with_no_record_has_its_changed_files_saved() {
    let space = Workspace::with(&[("a.c", KERNEL)]);
    space.ok(TRANSLATE);
    space.write("deep/out/a.c", "perhaps tuned");
    space.write("deep/out/offramp/written.json", r#"{"version": 2, "files": {}}"#);
    space.fails(TRANSLATE, 1, "from a later offramp");
    space.ok("rm deep/out/offramp/written.json");
    assert!(space.ok(TRANSLATE).stderr.contains("saved in `deep/out/replaced-1`"));
    assert!(space.read("deep/out/replaced-1/a.c") == "perhaps tuned" && space.read("deep/out/a.c").contains("main"));
}

#[test]
fn the_users_files_are_never_overwritten() {
    let space = Workspace::with(&[("a.c", KERNEL), ("project/Makefile", "mine")]);
    space.fails("offramp translate --backend hip a.c -o .", 1, "holds the input `a.c`");
    space.fails("offramp translate --backend hip a.c -o project", 1, "did not write");
    space.fails("offramp translate --backend hip a.c -o a.c", 1, "a.c");
    assert_eq!([space.read("a.c"), space.read("project/Makefile")], [KERNEL, "mine"]);
    assert_eq!(space.listing(), ["a.c", "project"]);
}

#[test]
fn a_refusal_leaves_no_folder() {
    let space = Workspace::with(&[("a.c", KERNEL), ("b.c", "void f(void) {\n#pragma acc serial nonsense\n{}\n}\n")]);
    space.fails("offramp translate --backend cuda a.c b.c -o out", 1, "b.c:2:");
    assert_eq!(space.listing(), ["a.c", "b.c"]);
}

#[test]
fn sources_of_one_name_stay_apart() {
    let space = Workspace::with(&[("one/a.c", PLAIN), ("two/a.c", "int second;\n")]);
    space.ok("offramp translate --backend cuda one/a.c two/a.c -o out");
    assert!(space.read("out/a.c").contains("plain") && space.read("out/a-2.c").contains("second"));
}
