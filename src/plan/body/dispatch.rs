//! Calls through pointers and virtual tables, which hold the host's addresses if they were made there.

use super::walker::Walker;
use crate::analysis::Callee;
use crate::plan::Rewrite;
use crate::preprocess::{TokenId, TokenRange};
use crate::syntax::{ExprId, ExprKind, FunctionId, FunctionKind, UnaryOp};

impl Walker<'_> {
    /// Has the kernel look at what it calls through. Says whether that takes the place of the callee's name.
    pub(super) fn guard_dispatch(&mut self, call: ExprId, callee: ExprId) -> bool {
        let (analysis, program) = (self.analysis, self.program);
        let callee = program.skip_parens(callee);
        if let Some((object, name)) = program.exact_object(callee) {
            if self.input.rules.is_some() && self.is_outer(object) {
                self.rewrite(TokenRange::single(name), Rewrite::Direct(object));
            }
            return false;
        }
        let is_indirect = match analysis.sites {
            Some(sites) => sites.calls_at(program, program[call].range.start).has_pointer,
            None => matches!(analysis.callee(call), Some(Callee::Pointer)) && !program.unit.is_from_fortran(),
        };
        let is_virtual = |name: TokenId| {
            let is_declared = |id: FunctionId| program[id].traits.is_virtual;
            program.text(name - 1) != "::" && analysis.functions_by_name(program.text(name)).any(is_declared)
        };
        let guarded = match program[callee].kind {
            ExprKind::Member { base, name, .. } if is_virtual(name) => base,
            _ if !is_indirect => return false,
            ExprKind::Name(name) if program.variable(callee).is_none() => {
                // A closure has its own way to the object.
                let is_method = is_virtual(name)
                    && program[self.input.function].kind != FunctionKind::Lambda
                    && program.references[name].is_some_and(|symbol| {
                        program
                            .overloads(symbol)
                            .iter()
                            .any(|&id| program[id].record.is_some() && !program[id].traits.is_static)
                    });
                if is_method {
                    self.out.captured.extend(self.input.rules.map(|_| None));
                    self.out.body.has_dispatch = true;
                    self.rewrite(program[callee].range, Rewrite::CallOnThis);
                }
                return is_method;
            }
            ExprKind::Member { name, .. } if analysis.functions_by_name(program.text(name)).next().is_some() => {
                return false;
            }
            ExprKind::Name(_)
            | ExprKind::Member { .. }
            | ExprKind::Index(..)
            | ExprKind::Unary(UnaryOp::Dereference, _) => callee,
            _ => return false,
        };
        if is_indirect {
            self.out.body.has_dispatch = true;
            self.rewrite(program[guarded].range, Rewrite::Callee);
        }
        false
    }
}
