//! The file as g++ is asked about it: without directives, and with all the calls that a GPU's compiler will see.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Write;

use crate::directive::{Argument, Clause, ClauseKind, Operator, Tag};
use crate::preprocess::{TokenId, TokenKind, TokenRange, Unit};
use crate::semantics::Memory;
use crate::syntax::{
    BinaryOp, Constness, ExprId, ExprKind, FunctionId, Node, Program, ScopeKind, StmtId, StmtKind, SymbolId,
    SymbolKind, Type,
};

/// The file in which token `n` has line `n + 1`, and the one in which system include `n` has.
pub const CODE: &str = "offramp-code";
pub const INCLUDES: &str = "offramp-includes";

/// The symbols of the prelude's functions.
pub const EITHER: &str = "_ZN13offramp_probe6eitherEb";
pub const SIDE: &str = "_ZN13offramp_probe4sideEv";
pub const BRANCH: &str = "_ZN13offramp_probe6branchEv";

/// As `OFFRAMP_OWN_STRINGS` does for the device's compile.
const OWN_STRINGS: &str =
    "#include <bits/c++config.h>\n#undef _GLIBCXX_EXTERN_TEMPLATE\n#define _GLIBCXX_EXTERN_TEMPLATE -1\n";

/// The name that device code calls in place of each of these.
pub type Substitutes = Vec<(TokenRange, String)>;

struct Probe<'p> {
    program: &'p Program<'p>,
    before: HashMap<TokenId, String>,
    after: HashMap<TokenId, String>,
    replaced: HashMap<TokenId, String>,
    /// The last one that has been entered.
    region: Option<StmtId>,
    /// The functions that `fix_lengths` has been through.
    fixed: HashSet<FunctionId>,
}

pub fn text(program: &Program, substitutes: &Substitutes) -> String {
    let (before, after, replaced, fixed) = Default::default();
    let mut probe = Probe { program, before, after, replaced, region: None, fixed };
    let outermost = program.functions.iter().filter(|function| function.enclosing.is_none());
    for node in outermost.filter_map(|function| function.body).flat_map(|body| program.descendants(body)) {
        match node {
            Node::Stmt(stmt) => probe.statement(stmt),
            Node::Expr(expr) => probe.expression(expr),
        }
    }
    program.sites.keys().for_each(|&index| probe.declared_reduction(index));
    substitutes.iter().for_each(|(range, name)| probe.replace(*range, name));
    probe.instantiate_extern_templates();
    probe.write()
}

impl Probe<'_> {
    /// Calls go from the outside in.
    fn wrap(&mut self, range: TokenRange, opening: &str, closing: &str) {
        self.before.entry(range.start).or_default().push_str(opening);
        self.after.entry(range.end - 1).or_default().insert_str(0, closing);
    }

    fn replace(&mut self, range: TokenRange, text: &str) {
        self.replaced.extend(range.ids().map(|token| (token, String::new())));
        self.replaced.insert(range.start, text.to_owned());
    }

    fn statement(&mut self, stmt: StmtId) {
        let program = self.program;
        match &program[stmt].kind {
            &StmtKind::Directive(index, Some(body)) => self.construct(index, stmt, body),
            StmtKind::Block(items) => items.iter().for_each(|&item| self.show_skipped_calls(item)),
            // A lambda cannot capture a member of a union with no name.
            _ if program.first_word(stmt) == "union" && program.text(program[stmt].range.end - 2) == "}" => {
                self.wrap(program[stmt].range, "static ", "");
            }
            StmtKind::If { head, then, otherwise } => {
                let (test, is_constexpr) = (program.expression(head[head.len() - 1]), program.is_if_constexpr(stmt));
                if program.test_on_device(stmt).is_some() {
                    // Both branches are kept, since the host's may launch a region.
                    self.replaced.extend(is_constexpr.then(|| (program[stmt].range.start + 1, String::new())));
                    self.wrap(
                        program[head[head.len() - 1]].range,
                        "::offramp_probe::side() ? ::offramp_probe::side() : bool(",
                        ")",
                    );
                } else if is_constexpr {
                    for &branch in [then].into_iter().chain(otherwise) {
                        self.wrap(program[branch].range, "{ ::offramp_probe::branch(); ", " }");
                    }
                } else {
                    test.into_iter().for_each(|test| self.hide_value(test));
                }
            }
            _ => {}
        }
    }

    fn expression(&mut self, expr: ExprId) {
        let program = self.program;
        match program[expr].kind {
            ExprKind::Conditional(test, ..) => self.hide_value(test),
            ExprKind::Binary(BinaryOp::And | BinaryOp::Or, left, _) => self.hide_value(left),
            ExprKind::Lambda(lambda) => self.moved_parameters(lambda),
            ExprKind::Call(callee, _) => {
                // A region's lambda has only a reference to the object, and g++ would go through its table.
                if let Some((object, name)) = program.exact_object(callee) {
                    let class = format!("::offramp_probe::Plain<decltype({})>::", program[object].name);
                    self.wrap(TokenRange::single(name), &class, "");
                }
                program.printing(expr).into_iter().for_each(|(range, text)| self.replace(range, text));
                let value = program.device_constant(expr);
                value.into_iter().for_each(|value| self.replace(program[expr].range, &u8::from(value).to_string()));
            }
            _ => {}
        }
    }

    /// An `offramp::Closure` hands its arguments on, and so moves those that the lambda takes by value.
    fn moved_parameters(&mut self, lambda: FunctionId) {
        let (program, function) = (self.program, &self.program[lambda]);
        let objects = function.parameters.iter().filter(|own| !own.ty.is_scalar() && !own.ty.is_reference());
        let named = objects.filter_map(|own| own.symbol).filter(|&symbol| !program.is_pack(symbol));
        for (symbol, body) in named.zip(function.body.into_iter().cycle()) {
            let text = format!(
                " if (::offramp_probe::either(false)) ::offramp_probe::hand_on<decltype({})>(0);",
                program[symbol].name
            );
            self.after.entry(program[body].range.start).or_default().push_str(&text);
        }
    }

    /// g++ drops the code that a constant condition skips, but the vendors' compilers check its calls.
    fn hide_value(&mut self, test: ExprId) {
        if self.may_be_constant(test) {
            self.wrap(self.program[test].range, "::offramp_probe::either(bool((", ")))");
        }
    }

    fn may_be_constant(&self, test: ExprId) -> bool {
        let program = self.program;
        let is_variable = |symbol: SymbolId| program[symbol].is_variable() && !program[symbol].ty.is_constant();
        let is_object = |symbol: SymbolId| program[symbol].is_variable() && !program[symbol].ty.is_scalar();
        let varies = |symbol| is_variable(symbol) || (is_object(symbol) && !program[symbol].is_static());
        // It makes no call early, and a class's own `&&` would not take a `bool`.
        let is_call =
            |part: ExprId| matches!(program[part].kind, ExprKind::Call(..) | ExprKind::Construct(..) | ExprKind::This);
        !program.symbols_in(program[test].range).any(varies) && !program.exprs_in(test).any(is_call)
    }

    /// g++ works out what it can of an initial value at once, `either` too, and makes none of the calls that it skips.
    fn show_skipped_calls(&mut self, declaration: StmtId) {
        let program = self.program;
        let mut skipped = Vec::new();
        for symbol in program.declared_by(declaration).iter().map(|&id| &program[id]) {
            let is_known = |test| symbol.ty.is_constant() || self.may_be_constant(test);
            let value = symbol.initializer.filter(|_| !symbol.is_constexpr);
            for expr in value.into_iter().flat_map(|value| program.exprs_in(value)) {
                match program[expr].kind {
                    ExprKind::Conditional(test, yes, no) if is_known(test) => skipped.extend([yes, no]),
                    ExprKind::Binary(BinaryOp::And | BinaryOp::Or, left, right) if is_known(left) => {
                        skipped.push(right)
                    }
                    _ => {}
                }
            }
        }
        let has = |operand: ExprId, is_wanted: fn(&ExprKind) -> bool| {
            program.exprs_in(operand).any(|part| is_wanted(&program[part].kind))
        };
        let is_odd = ["...", "[", "{"].iter().any(|word| program.has_word(program[declaration].range, word));
        skipped.retain(|&operand| !is_odd && has(operand, |kind| matches!(kind, ExprKind::Call(..))));
        for operand in skipped {
            let text = format!(" if (::offramp_probe::either(false)) (void)({});", program.spell(operand));
            self.after.entry(program[declaration].range.end - 1).or_default().push_str(&text);
        }
    }

    /// A region becomes a lambda at the place of its directive, which g++ emits for each instance of its function.
    fn construct(&mut self, index: usize, stmt: StmtId, body: StmtId) {
        let (program, directive) = (self.program, &self.program.directives[index]);
        if directive.is_compute() {
            let inner = program
                .directives_in(program[stmt].range)
                .map(|inner| self.copies_of(inner, |symbol| !program.declares(stmt, symbol)));
            let opening = format!("[&]() __attribute__((used)) {{ {}", inner.collect::<String>());
            self.wrap(program[stmt].range, &opening, " }();");
            self.fix_lengths(index);
            self.region = Some(stmt);
            return;
        }
        let region = self.region.filter(|&region| program.encloses(region, stmt));
        let is_local = |symbol| region.is_none_or(|region| program.declares(region, symbol));
        let copies = self.copies_of(index, |symbol| is_local(symbol) && !program.declares(body, symbol));
        if !copies.is_empty() {
            self.wrap(program[stmt].range, &format!("{{ {copies}"), " }");
        }
    }

    /// Statements that make the calls which the directive's clauses imply.
    fn copies_of(&self, index: usize, is_wanted: impl Fn(SymbolId) -> bool) -> String {
        let (program, mut text) = (self.program, String::new());
        for clause in &program.directives[index].clauses {
            for item in clause.kind.items() {
                let root = program.clause_expr(item.root);
                let ty = program.type_of(root);
                let is_plain = ty.element().unwrap_or(ty).innermost().is_scalar();
                if is_plain
                    || !program.variable(root).is_some_and(|symbol| is_wanted(symbol) && !program.is_pack(symbol))
                {
                    continue;
                }
                let name = program.unit.spell(item.root);
                let object = if item.steps.is_empty() { name } else { format!("::offramp_probe::element({name}, 0)") };
                implied_calls(clause)
                    .split_whitespace()
                    .for_each(|call| _ = write!(text, "::offramp_probe::{call}({object}, 0); "));
            }
        }
        text
    }

    /// A lambda cannot capture an array whose rows have run-time length, and the length changes no call.
    fn fix_lengths(&mut self, region: usize) {
        let program = self.program;
        let functions = std::iter::successors(program.sites[&region].function, |&inner| program[inner].enclosing);
        let Some(function) = functions.last().filter(|&last| self.fixed.insert(last)) else { return };
        let range = program[function].range;
        let is_declared =
            |&symbol: &SymbolId| range.contains(program[symbol].token) && program[symbol].kind != SymbolKind::Parameter;
        let declared = program.symbols_in(range).filter(is_declared);
        let casts = program[function].body.into_iter().flat_map(|body| program.exprs_in(body));
        let casts =
            casts.filter_map(|expr| if let ExprKind::Cast(ty, _) = &program[expr].kind { Some(ty) } else { None });
        for ty in declared.map(|symbol| &program[symbol].ty).chain(casts) {
            let levels: Vec<_> = std::iter::successors(Some(ty.clone()), Type::element).map(|ty| ty.length()).collect();
            let is_open = |&length: &ExprId| program.constness(length) != Constness::Constant;
            if levels[1..].iter().flatten().any(is_open) {
                for length in levels.into_iter().flatten().filter(is_open) {
                    let text = program.spell(length);
                    self.replace(program[length].range, &format!("__builtin_constant_p(+({text})) ? ({text}) : 1"));
                }
            }
        }
    }

    /// A function at the place of the directive, for each of its types.
    fn declared_reduction(&mut self, index: usize) {
        let (program, directive) = (self.program, &self.program.directives[index]);
        let Argument::Reduction { types, combiner, .. } = &directive.argument else { return };
        let unit = program.unit;
        let start = program.reduction_initializer(index).map_or(String::new(), |range| match unit.text(range.start) {
            "omp_priv" => format!("{{ ::offramp_probe::Plain<decltype(omp_orig)> {}; }}", unit.spell(range)),
            _ => format!("{};", unit.spell(range)),
        });
        for (number, &ty) in types.iter().enumerate() {
            let parameter = |name| format!("::offramp_probe::Plain<{}> &omp_{name}", unit.spell(ty));
            let parameters = ["out", "in", "priv", "orig"].map(parameter).join(", ");
            let body = format!("{{ {}; {start} }}", unit.spell(*combiner));
            let function = match program[program.sites[&index].scope].kind {
                ScopeKind::Block => format!("(void)[&]({parameters}) __attribute__((used)) {body};"),
                _ => format!("__attribute__((used)) static void offramp_reduce_{index}_{number}({parameters}) {body}"),
            };
            self.before.entry(directive.token).or_default().push_str(&function);
        }
    }

    /// The device needs its own instances of what the host takes from another file.
    fn instantiate_extern_templates(&mut self) {
        let (program, code) = (self.program, self.program.unit.code());
        for start in
            code.ids().filter(|&token| program.text(token) == "extern" && program.text(token + 1) == "template")
        {
            let end = (start..code.end).find(|&token| program.text(token) == ";").unwrap_or(start + 1);
            self.replace(TokenRange::new(start, end), "");
        }
    }

    fn write(&self) -> String {
        let unit = self.program.unit;
        let mut text = String::from(include_str!("prelude.h"));
        let mut includes = unit.system_includes.iter().enumerate().peekable();
        // A system header's macro may expand one of the user's.
        let mut changes: BTreeMap<TokenId, String> = BTreeMap::new();
        for (name, token, definition) in unit.macros.changes() {
            let definition = definition.map_or(String::new(), |id| unit.macros.get(id).definition() + "\n");
            _ = write!(changes.entry(token).or_default(), "#undef {name}\n{definition}");
        }
        let mut is_numbered = false;
        let is_unified = Memory::Separate.of_file(&self.program.directives) == Memory::Unified;
        for token in unit.code().ids() {
            while let Some((number, include)) = includes.next_if(|(_, include)| include.before <= token) {
                let (lines, header) = (&include.lines, &include.header);
                let (definitions, _) = lines.split_once("#if __has_include").unwrap_or((lines, ""));
                let strings = if is_unified && number == 0 { OWN_STRINGS } else { "" };
                _ = write!(text, "{definitions}{strings}#line {} \"{INCLUDES}\"\n#include {header}\n", number + 1);
                is_numbered = false;
            }
            if let Some(lines) = changes.get(&token) {
                text += lines;
                is_numbered = false;
            }
            let word = self.replaced.get(&token).map_or_else(|| own_text(unit, token), String::as_str);
            let is_macro = unit.tokens[token].kind == TokenKind::Identifier
                && unit
                    .macros
                    .at(word, token)
                    .is_some_and(|id| !unit.macros.get(id).takes_arguments() || unit.text(token + 1) == "(");
            if is_macro {
                _ = write!(text, "#pragma push_macro(\"{word}\")\n#undef {word}\n");
            }
            if !is_numbered || is_macro {
                _ = writeln!(text, "#line {} \"{CODE}\"", token + 1);
            }
            let [before, after] = [&self.before, &self.after].map(|texts| texts.get(&token).map_or("", String::as_str));
            text.extend([before, word, after, "\n"]);
            if is_macro {
                _ = writeln!(text, "#pragma pop_macro(\"{word}\")");
            }
            is_numbered = !is_macro && ![before, word].iter().any(|part| part.contains('\n'));
        }
        text
    }
}

/// Of the pragmas, only `pack` can change what compiles.
fn own_text(unit: &Unit, token: TokenId) -> &str {
    match unit.tokens[token].kind {
        TokenKind::Pragma(_) if !unit.text(token).starts_with("_Pragma(\"pack") => "",
        _ => unit.text(token),
    }
}

/// The functions of the prelude that do to an object what the clause does.
fn implied_calls(clause: &Clause) -> String {
    const COPY: &str = "copy copy_changeable move";
    const ASSIGN: &str = "assign move_assign";
    match (&clause.kind, clause.head.tag) {
        (ClauseKind::Reduction { operator, .. }, _) => {
            let combine = match operator {
                Operator::Sum => "add",
                Operator::Product => "multiply from_number",
                Operator::BitAnd => "bit_and from_number",
                Operator::BitOr => "bit_or from_number",
                Operator::BitXor => "bit_xor from_number",
                Operator::And => "all_of from_number",
                Operator::Or => "any_of from_number",
                Operator::Min | Operator::Max => "compare",
                Operator::Named(_) => "",
            };
            format!("make {COPY} {ASSIGN} {combine}")
        }
        (_, Tag::Private) => "make".into(),
        (_, Tag::Firstprivate) => COPY.into(),
        (_, Tag::Lastprivate) => format!("make {ASSIGN}"),
        _ => String::new(),
    }
}
