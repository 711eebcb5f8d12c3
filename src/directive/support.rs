//! Keeps the table of directives and clauses in `docs/support.md` equal to the tables that the reader uses.

use super::signature::table_of;
use super::table::Leaf;
use super::{Construct, Model, Models, parse};
use crate::preprocess::testing::Fixture;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/support.md");
const START: &str = "<!-- From src/directive; `INSTA_UPDATE=always cargo test --lib` rewrites it. -->\n";

fn is_refused(sentinel: &str, leaf: &Leaf, clause: &str) -> bool {
    let fixture = Fixture::cxx(&format!("#pragma {sentinel} {} {clause}(x)", leaf.name));
    let directive = parse(&fixture.unit, Models { openmp: true, openacc: true }).remove(0);
    directive.problems.iter().any(|problem| problem.message == format!("the clause `{clause}` is not supported"))
}

fn table(model: Model, sentinel: &str) -> String {
    let table = table_of(model);
    let quoted = |names: Vec<&str>| names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
    let is_refused_whole = |leaf: &&Leaf| matches!(leaf.construct, Construct::Other(_) | Construct::Threadprivate);
    let (for_host, translated): (Vec<_>, Vec<_>) = table.leaves.iter().partition(is_refused_whole);
    let mut text = format!("\n### {}\n\n| Directive | Clauses | Refused clauses |\n|---|---|---|\n", table.standard);
    for leaf in translated {
        let (refused, taken) = leaf.clauses.split_whitespace().partition(|clause| is_refused(sentinel, leaf, clause));
        text += &format!("| `{}` | {} | {} |\n", leaf.name, quoted(taken), quoted(refused));
    }
    if !for_host.is_empty() {
        text += &format!("\nOnly in host code: {}.\n", quoted(for_host.iter().map(|leaf| leaf.name).collect()));
    }
    text
}

#[test]
fn the_page_lists_what_the_tables_hold() {
    let page = std::fs::read_to_string(PAGE).unwrap();
    let (prose, _) = page.split_once(START).unwrap();
    let expected = format!("{prose}{START}{}{}", table(Model::OpenMp, "omp"), table(Model::OpenAcc, "acc"));
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        return std::fs::write(PAGE, expected).unwrap();
    }
    assert!(page == expected, "docs/support.md is stale");
}
