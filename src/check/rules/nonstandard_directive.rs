//! A directive breaks the letter of its standard, but has one plain meaning, which offramp translates.
//!
//! | You write | It means |
//! |---|---|
//! | A scalar with no clause under `default(none)`, if the region leaves no result in it | `firstprivate` |
//! | `return` inside `data` or `host_data` | The construct ends first. |
//! | `loop seq independent`, or an inner `worker` or `vector` loop that can end early | `seq` |
//! | In Fortran, a name that a directive lists twice | It counts once. Two data clauses both apply. |
//! | In Fortran, `allocated(a%p)` of a pointer component, or `flag == .true.` | `associated(a%p)`, `flag .eqv. .true.` |
//! | `end parallel do` in OpenACC | `end parallel loop` |
//!
//! ```c
//! #pragma acc loop seq independent
//! for (int i = 1; i < n; i++) a[i] += a[i - 1];
//! ```
//!
//! Other compilers may refuse it or read it otherwise, so write what the table says.

use super::Facts;
use crate::check::sketch::{Jump, NodeId, NodeKind};
use crate::diagnostic::{Diagnostic, Rule};
use crate::directive::{Construct, Tag};

pub fn check(&Facts { sketch, .. }: &Facts, out: &mut Vec<Diagnostic>) {
    for (id, directive) in sketch.directives().filter(|(_, directive)| !directive.is_flawed) {
        if directive.has_clause(Tag::Seq) && directive.has_clause(Tag::Independent) {
            let message = "`independent` cannot be combined with `seq`, so this loop runs in order";
            out.push(Diagnostic::new(Rule::NonstandardDirective, directive.span, message).help("remove one of them"));
        }
        let returns =
            |&at: &NodeId| matches!(sketch[at].kind, NodeKind::Jump(Jump::Return)) && sketch.region_of(at).is_none();
        if let Some(jump) =
            sketch.inside(id).filter(|_| directive.has_any(&[Construct::Data, Construct::HostData])).find(returns)
        {
            let message = format!("control may not leave a `{}` construct, so it ends here first", directive.name);
            let problem = Diagnostic::new(Rule::NonstandardDirective, sketch[jump].span, message);
            out.push(
                problem.label(directive.span, "it starts here").help("set a flag, and return after the construct"),
            );
        }
    }
}
