//! Whether the declarations alone tell all that device code calls, so that g++ need not be asked.

use std::collections::HashSet;

use crate::analysis::{Analysis, Callee, Routine};
use crate::plan::declarations::Declared;
use crate::preprocess::TokenId;
use crate::syntax::{
    Constness, ExprId, ExprKind, FunctionId, FunctionKind, Node, RecordId, StmtKind, SymbolId, SymbolKind, Type,
    TypeKind, UnaryOp,
};

struct Checker<'a> {
    analysis: &'a Analysis<'a>,
    pending: Vec<FunctionId>,
    records: HashSet<RecordId>,
}

/// It holds for numbers and plain structures, the C library, and functions that are neither templates nor overloaded.
pub fn is_plain(analysis: &Analysis, declared: &Declared) -> bool {
    let program = analysis.program;
    let mut checker =
        Checker { analysis, pending: declared.functions.iter().copied().collect(), records: HashSet::new() };
    let is_plain_region = |(index, stmt)| {
        !program.sites[&index].function.is_some_and(|function| program.takes_types(function))
            && checker.code(Node::Stmt(stmt))
    };
    if !program.regions().all(is_plain_region) {
        return false;
    }
    let mut seen = HashSet::new();
    while let Some(id) = checker.pending.pop() {
        let Some(id) = analysis.definition(id).filter(|&id| seen.insert(id)) else { continue };
        let function = &program[id];
        let mut types = function.parameters.iter().map(|parameter| &parameter.ty).chain([&function.result]);
        let is_simple = function.kind == FunctionKind::Plain
            && !program.scopes_from(function.scope).any(|scope| program.is_template_scope(scope))
            && function.parameters.iter().all(|parameter| parameter.default.is_none());
        if !(is_simple && types.all(|ty| checker.ty(ty)) && function.body.is_some_and(|body| checker.code(body.into())))
        {
            return false;
        }
    }
    true
}

impl Checker<'_> {
    fn code(&mut self, root: Node) -> bool {
        let program = self.analysis.program;
        let range = program.range(root);
        let has_plain_type = |checker: &mut Self, symbol: SymbolId| {
            // Its initialiser is checked like any expression.
            let is_deduced = program[symbol].ty.deduced && range.contains(program[symbol].token);
            let is_typed = program[symbol].is_variable() || program[symbol].kind == SymbolKind::Type;
            !is_typed || is_deduced || checker.ty(&program[symbol].ty)
        };
        let mut callees = HashSet::new();
        program.symbols_in(range).all(|symbol| has_plain_type(self, symbol))
            && program.descendants(root).all(|node| match node {
                Node::Stmt(stmt) => !matches!(program[stmt].kind, StmtKind::Try(_)) && !program.is_if_constexpr(stmt),
                Node::Expr(expr) => self.expression(expr, &mut callees),
            })
    }

    fn expression(&mut self, expr: ExprId, callees: &mut HashSet<ExprId>) -> bool {
        let (analysis, program) = (self.analysis, self.analysis.program);
        match &program[expr].kind {
            ExprKind::Call(callee, _) => {
                callees.insert(program.skip_parens(*callee));
                match analysis.callee(expr) {
                    Some(Callee::System(_, routine)) => !matches!(routine, Routine::Unknown | Routine::HostOnly),
                    Some(Callee::User { functions, sure: true }) => {
                        let overloads = functions
                            .first()
                            .and_then(|&first| program.symbol_of(first))
                            .map(|name| program.overloads(name));
                        self.pending.extend(&functions);
                        overloads.is_some_and(|all| all.len() == functions.len())
                    }
                    _ => false,
                }
            }
            &ExprKind::Name(name) => callees.contains(&expr) || self.is_value(name),
            ExprKind::Literal => {
                !program.first_word(expr).rsplit('"').next().is_some_and(|suffix| suffix.contains('_'))
            }
            ExprKind::Cast(ty, _) | ExprKind::Construct(ty, _) | ExprKind::CompoundLiteral(ty, _) => self.ty(ty),
            &ExprKind::Unary(UnaryOp::Address, operand) => {
                program.variable(operand).is_none_or(|symbol| program.symbol_constness(symbol) != Constness::Constant)
            }
            ExprKind::Lambda(_) | ExprKind::Heap(..) | ExprKind::Opaque(_) | ExprKind::Unread(_) => false,
            _ => analysis.callee(expr).is_none(),
        }
    }

    /// A variable or an enumerator, or a constant of a system header such as `M_PI` or `acc_device_host`.
    fn is_value(&self, name: TokenId) -> bool {
        let (program, text) = (self.analysis.program, self.analysis.program.text(name));
        match program.references[name] {
            Some(symbol) => program.overloads(symbol).is_empty(),
            None => {
                let is_macro = !text.contains(char::is_lowercase)
                    || ["omp_", "acc_", "__func"].iter().any(|start| text.starts_with(start));
                is_macro && program.text(name - 1) != "::"
            }
        }
    }

    fn ty(&mut self, ty: &Type) -> bool {
        let program = self.analysis.program;
        match &*ty.kind {
            TypeKind::Void | TypeKind::Number(_) | TypeKind::Complex(_) | TypeKind::Enum(_) => true,
            TypeKind::Pointer(inner) | TypeKind::Reference(inner) | TypeKind::Array(inner, _) => self.ty(inner),
            TypeKind::Library(class, Some(element)) => {
                &**class == "complex" && element.is_float() && !self.analysis.has_overloads
            }
            &TypeKind::Record(record) => {
                let is_bare = |&field: &SymbolId| program[field].initializer.is_none();
                let record_is_plain = program[record].methods.is_empty()
                    && program[record].bases.is_empty()
                    && !self.analysis.has_overloads;
                record_is_plain
                    && (!self.records.insert(record)
                        || program[record].fields.iter().all(|field| is_bare(field) && self.ty(&program[*field].ty)))
            }
            TypeKind::Library(_, None) | TypeKind::Function(..) | TypeKind::Unknown => false,
        }
    }
}
