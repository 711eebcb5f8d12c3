//! Data clauses and mappers.

use super::writer::{HostWriter, Substitution};
use crate::analysis::is_nameable;
use crate::directive::Argument;
use crate::emit::code::Code;
use crate::emit::emitter::Emitter;
use crate::emit::paths;
use crate::plan::{Bounds, DataFlag, DataItem, Length, Path, PathStep};
use crate::preprocess::TokenRange;
use crate::rewrite::Edits;
use crate::source::quote;
use crate::syntax::{SymbolId, Type};

pub fn flags(flags: &[DataFlag]) -> String {
    let direction = match (flags.contains(&DataFlag::To), flags.contains(&DataFlag::From)) {
        (true, true) => Some("TOFROM"),
        (true, false) => Some("TO"),
        (false, true) => Some("FROM"),
        (false, false) => flags.is_empty().then_some("ALLOC"),
    };
    let others = flags.iter().filter_map(|flag| match flag {
        DataFlag::To | DataFlag::From => None,
        DataFlag::Always => Some("ALWAYS"),
        DataFlag::Present => Some("PRESENT"),
        DataFlag::IfPresent => Some("IF_PRESENT"),
        DataFlag::Delete => Some("DELETE"),
        DataFlag::Zero => Some("ZERO"),
        DataFlag::Implicit => Some("IMPLICIT"),
        DataFlag::AttachOnly => Some("ATTACH_ONLY"),
        DataFlag::Holder => Some("HOLDER"),
        DataFlag::IfChanged => Some("IF_CHANGED"),
    });
    direction.into_iter().chain(others).map(|flag| format!("OFFRAMP_{flag}")).collect::<Vec<_>>().join(" | ")
}

impl HostWriter<'_> {
    /// The root of `path` and its first `steps` steps.
    pub(super) fn of_path(&self, path: &Path, steps: usize) -> String {
        let program = self.emitter.program;
        // Only the user's own words say which instance of a template a static variable belongs to.
        let is_instance = |symbol: SymbolId| program[symbol].is_static() && !is_nameable(program, symbol);
        let instance = path.root.filter(|root| root.end > root.start + 1 && path.symbol.is_some_and(is_instance));
        let computed = path.computed_root(program).or(instance).map(|root| format!("({})", self.text.words(root)));
        paths::follow(computed.unwrap_or_else(|| self.root(path.symbol)), &path.steps[..steps], &self.text)
    }

    pub(super) fn item(&self, item: &DataItem, code: &mut Code) {
        let (program, text) = (self.emitter.program, &self.text);
        if self.list_stand_in(item, code) {
            return;
        }
        for iterator in &item.iterators {
            let (declaration, name) = (text.words(iterator.declaration), text.token(iterator.declaration.end - 1));
            let [begin, end] = [iterator.begin, iterator.end].map(|bound| text.operand(program.clause_expr(bound)));
            let step = iterator.step.map(|step| text.operand(program.clause_expr(step)));
            let either_way = |step| format!("{step} > 0 ? {name} < {end} : {name} > {end}");
            let test = step.as_ref().map_or(format!("{name} < {end}"), either_way);
            let ty = if declaration == name { "int " } else { "" };
            code.open(format!("for ({ty}{declaration} = {begin}; {test}; {name} += {})", step.unwrap_or("1".into())));
        }
        self.one_item(item, code);
        item.iterators.iter().for_each(|_| code.close());
    }

    fn one_item(&self, item: &DataItem, code: &mut Code) {
        let (program, path, op) = (self.emitter.program, &item.path, &self.op);
        let (flags, label) = (flags(&item.flags), quote(&paths::describe(program, path)));
        // Subscripts at the end are sections of one element, so that the pointers on the way are attached.
        let subscripts = path.steps.iter().rev().take_while(|(step, _)| step.member().is_none()).count();
        let is_computed = path.computed_root(program).is_some();
        let is_this = path.symbol.is_none() && !is_computed && subscripts == path.steps.len();
        let is_whole = item.flags.contains(&DataFlag::AttachOnly) || is_this;
        let base = if is_whole { path.steps.len() } else { path.steps.len() - subscripts };
        let object = self.of_path(path, base);
        let sections: Vec<_> = (base..path.steps.len()).map(|at| self.section(path, at)).collect();
        let is_open = |ty: &Type| ty.is_array() && ty.length().is_none();
        let is_incomplete = match base.checked_sub(1) {
            Some(last) => !sections.is_empty() && is_open(&path.steps[last].1),
            None => is_open(&path.root_type) && path.symbol.is_some_and(|symbol| program[symbol].initializer.is_none()),
        };
        let mut rest = &sections[..];
        match rest {
            _ if object == "this[0]" => code.line(format!("offramp_map_this({op}, {flags}, this);")),
            _ if is_incomplete => code.line(format!("offramp_item({op}, {flags}, {label}, {object}, 0);")),
            // A computed pointer has no address, so nothing is attached.
            [[_, lower, length, stride], inner @ ..] if is_computed && base == 0 => {
                code.line(format!("offramp_item({op}, {flags}, {label}, OFFRAMP_ADDRESS({object}[0]), 0);"));
                code.line(format!("offramp_section({op}, 0, sizeof({object}[0]), {lower}, {length}, {stride});"));
                rest = inner;
            }
            [[_, lower, length, stride], inner @ ..] if stride == "1" => {
                code.line(format!("OFFRAMP_MAP_SECTION({op}, {flags}, {label}, {object}, {lower}, {length});"));
                rest = inner;
            }
            _ => code.line(format!("OFFRAMP_MAP({op}, {flags}, {label}, {object});")),
        }
        rest.iter().for_each(|section| code.line(format!("OFFRAMP_SECTION({op}, {});", section.join(", "))));
        if let Some((container, pointer)) = self.container(path, base) {
            code.line(format!("offramp_within({op}, {container}, {pointer});"));
        }
        if let Some(mapper) = item.mapper {
            let dimensions =
                std::iter::successors(Some(path.ty().clone()), |ty| ty.element().filter(|_| ty.is_array())).count() - 1;
            let element = format!("{object}{}", "[0]".repeat(sections.len() + dimensions));
            code.line(format!("offramp_use_mapper({op}, {}, sizeof({element}));", mapper_name(self.emitter, mapper)));
        }
    }

    /// What step `at` subscripts, then its lower bound, length and stride.
    fn section(&self, path: &Path, at: usize) -> [String; 4] {
        let bounds = match path.steps[at].0 {
            PathStep::Section(bounds) => bounds,
            PathStep::Index(index) => Bounds::element(index),
            PathStep::Member(_) | PathStep::Arrow(_) => unreachable!("members come before the sections"),
        };
        let members = path.steps.iter().rposition(|(step, _)| step.member().is_some()).map_or(0, |last| last + 1);
        let base = format!("{}{}", self.of_path(path, members), "[0]".repeat(at - members));
        let argument = |expr| macro_argument(self.text.inline(expr));
        let length = match bounds.length {
            Length::Given(length) => argument(length),
            Length::Fixed(length) => length.to_string(),
            Length::ToEnd => "OFFRAMP_TO_END".into(),
        };
        [base, bounds.lower.map_or("0".into(), argument), length, bounds.stride.map_or("1".into(), argument)]
    }

    /// The object that the first `steps` steps name a part of, and the address of the pointer that leads to it.
    fn container(&self, path: &Path, steps: usize) -> Option<(String, String)> {
        let address = |steps| format!("OFFRAMP_ADDRESS({})", self.of_path(path, steps));
        let follows_pointer = |&at: &usize| match path.steps[at].0 {
            PathStep::Member(_) => false,
            PathStep::Arrow(_) => true,
            _ => !path.type_after(at).is_array(),
        };
        match (0..steps).rev().find(follows_pointer) {
            Some(0) if path.symbol.is_none() => Some((self.of_path(path, 0), "0".into())),
            None if path.computed_root(self.emitter.program).is_some() => (steps > 0).then(|| (address(0), "0".into())),
            Some(at) if path.type_after(at).is_array() => Some((self.of_path(path, at), "0".into())),
            Some(at) => Some((self.of_path(path, at), address(at))),
            None if path.symbol.is_none_or(|symbol| self.emitter.program[symbol].is_field()) => {
                path.symbol.map(|_| ("this".into(), "0".into()))
            }
            None => (steps > 0).then(|| (address(0), "0".into())),
        }
    }
}

/// An argument for a macro, which would split it at a comma between angle brackets.
fn macro_argument(text: String) -> String {
    if text.contains('<') && text.contains(',') { format!("({text})") } else { text }
}

fn mapper_name(emitter: &Emitter, mapper: usize) -> String {
    let (program, site) = (emitter.program, &emitter.program.sites[&emitter.plan.mappers[mapper].directive]);
    let is_template = program.scopes_from(site.scope).any(|scope| program.is_template_scope(scope));
    let is_outside = site.function.is_none() && !is_template && !emitter.is_c();
    let qualifier = if is_outside { program.qualifier(site.scope) } else { String::new() };
    qualifier + &emitter.mappers[mapper]
}

/// A mapper is a function that lists the items of one element.
pub fn define_mapper(emitter: &Emitter, index: usize, edits: &mut Edits) {
    let (program, mapper, name) = (emitter.program, &emitter.plan.mappers[index], &emitter.mappers[index]);
    let directive = &program.directives[mapper.directive];
    let Argument::Mapper { declaration, .. } = directive.argument else { return };
    let place = TokenRange::single(directive.token);
    let (variable, ty) =
        (&program[mapper.variable].name, program.unit.spell(TokenRange { end: declaration.end - 1, ..declaration }));
    let substitution = Substitution { range: place, symbol: mapper.variable, text: format!("(*{variable})") };
    let mut host = HostWriter::new(emitter, &emitter.op, place, &[substitution]);
    let element = host.namer.fresh("element");
    let parameters = format!("offramp_op *{}, void *{element}", emitter.op);
    let is_local = program.sites[&mapper.directive].function.is_some();
    let mut code = Code::new(&emitter.margin(directive.token));
    code.line(emitter.directive_comment(mapper.directive));
    let is_lambda = is_local && !emitter.is_c();
    code.open(if is_lambda {
        format!("static const offramp_mapper {name} = []({parameters})")
    } else {
        format!("__attribute__((unused)) static void {name}({parameters})")
    });
    code.line(format!("{ty} *{variable} = ({ty} *){element};"));
    mapper.items.iter().for_each(|item| host.item(item, &mut code));
    code.close_with(if is_lambda { ";" } else { "" });
    if is_local && emitter.is_c() {
        edits.prologue(format!("static void {name}(offramp_op *, void *);"));
        edits.replace(place, emitter.directive_comment(mapper.directive));
        edits.epilogue(code.into_edit());
    } else {
        edits.replace(place, code.into_edit());
    }
}

#[cfg(test)]
mod tests {
    use super::{flags, macro_argument};
    use crate::plan::DataFlag::{Delete, From, Present, To};

    #[test]
    fn alloc_is_named_only_where_no_other_flag_is() {
        assert_eq!(flags(&[]), "OFFRAMP_ALLOC");
        assert_eq!(flags(&[Delete]), "OFFRAMP_DELETE");
        assert_eq!(flags(&[Present, From, To]), "OFFRAMP_TOFROM | OFFRAMP_PRESENT");
    }

    #[test]
    fn template_arguments_survive_a_macro_call() {
        assert_eq!(macro_argument("size<1, 2>()".into()), "(size<1, 2>())");
        assert_eq!(macro_argument("min(a, b)".into()), "min(a, b)");
    }
}
