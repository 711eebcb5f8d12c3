//! Follows `docs/tutorial.md` as a reader would.

use crate::Workspace;
use crate::workspace::{ROOT, finish};

/// Whether the line holds the text as shown, where `...` stands for anything and blanks may differ in number.
fn holds(line: &str, shown: &str) -> bool {
    let squeeze = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
    let line = squeeze(line);
    shown.split("...").try_fold(line.as_str(), |rest, part| Some(rest.split_once(&squeeze(part))?.1)).is_some()
}

#[test]
fn its_commands_print_what_it_shows() {
    let page = std::fs::read_to_string(format!("{ROOT}/docs/tutorial.md")).unwrap();
    let mut blocks = page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
    let space = Workspace::new();
    while let Some((kind, text)) = blocks.next() {
        match kind {
            "c" => space.write("heat.c", text),
            "diff" => {
                let (old, new) = text.strip_prefix('-').and_then(|lines| lines.split_once("\n+")).unwrap();
                let source = space.read("heat.c");
                assert!(source.contains(old), "`{old}` is not in:\n{source}");
                space.write("heat.c", &source.replace(old, new.trim_end()));
            }
            "sh" => {
                let Some(("text", shown)) = blocks.next() else { panic!("no output is shown for `{text}`") };
                let run = finish(space.command("sh").args(["-ec", text])).unwrap();
                assert_eq!(run.code, Some(i32::from(shown.contains("error: "))), "{}", run.transcript);
                for shown in shown.lines() {
                    let mut printed = run.stdout.lines().chain(run.stderr.lines());
                    assert!(printed.any(|line| holds(line, shown)), "`{shown}` is not in:\n{}", run.transcript);
                }
            }
            _ => panic!("a block of `{kind}` is out of place"),
        }
    }
    assert!(space.path("cuda/program").exists());
}
