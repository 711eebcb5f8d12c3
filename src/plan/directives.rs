//! Which directives concern the device.

use crate::diagnostic::{Cause, Diagnostic, Rule};
use crate::directive::{Construct, Directive, Model};
use crate::syntax::Program;

/// Whether a file with this directive needs translating.
pub fn concerns_device(directive: &Directive) -> bool {
    use Construct::*;
    let is_ours = |construct: &Construct| {
        matches!(construct, Target | Data | EnterData | ExitData | Update | Requires | Interop | Unknown)
            || matches!(construct, Taskwait | Taskgroup | Barrier | Metadirective)
            || matches!(construct, DeclareTarget | BeginDeclareTarget | EndDeclareTarget | DeclareMapper)
    };
    directive.model == Model::OpenAcc || directive.constructs.iter().any(is_ours)
}

/// Whether only host code can run the directive.
pub fn is_for_host(directive: &Directive) -> bool {
    use Construct::*;
    let first = directive.constructs[0];
    first.maps_data() || matches!(first, Update | HostData | Wait | Init | Shutdown | Set) || directive.is_compute()
}

/// It points at the token that could not be read, where that is known.
pub fn in_unread_code(program: &Program, index: usize) -> Diagnostic {
    let directive = &program.directives[index];
    let words = program.unit.span(directive.words);
    let found = match program.obstacle_around(directive.token).filter(|&token| token != directive.token) {
        Some(token) => Diagnostic::new(Rule::Syntax, program.token_span(token), "offramp cannot read this")
            .label(words, "this directive stands in the same declaration"),
        None => Diagnostic::new(Rule::Syntax, words, "this directive stands in code that cannot be read"),
    };
    found.because(Cause::UnreadCode)
}
