//! The Fortran modules that the sources of one command have defined so far, and what has been said against them.

use std::collections::HashSet;

use crate::diagnostic::{Diagnostic, Severity};
use crate::fortran::{ModuleFault, Summary};
use crate::translate::ModuleFacts;

#[derive(Default)]
pub struct Modules {
    pub summaries: Vec<Summary>,
    /// Those whose file was not compiled. The user has been told why.
    failed: HashSet<String>,
    reported: Vec<ModuleFault>,
}

impl Modules {
    /// Removes what an earlier file has reported, and says whether this file fails for such a reason.
    pub fn drop_known_faults(&mut self, facts: &ModuleFacts, diagnostics: &mut Vec<Diagnostic>) -> bool {
        let is_known = |fault: &&ModuleFault| self.failed.contains(&fault.module) || self.reported.contains(fault);
        let known: Vec<_> = facts.faults.iter().filter(is_known).map(|fault| &fault.message).collect();
        let has_known_error =
            diagnostics.iter().any(|found| found.severity == Severity::Error && known.contains(&&found.message));
        diagnostics.retain(|found| !known.contains(&&found.message));
        self.reported.extend_from_slice(&facts.faults);
        // gfortran would only complain that the `.mod` file is missing, or take an old one.
        has_known_error || facts.used.iter().any(|module| self.failed.contains(module))
    }

    /// For the modules of one file.
    pub fn note(&mut self, summaries: &[Summary], has_failed: bool) {
        self.summaries.extend_from_slice(summaries);
        for Summary { module, .. } in summaries {
            if has_failed {
                self.failed.insert(module.clone());
            } else {
                self.failed.remove(module);
            }
        }
    }
}
