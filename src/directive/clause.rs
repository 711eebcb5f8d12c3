//! Reads the operands of a clause in C and C++, once the table has said which clause it is.

use super::model::{Argument, ClauseKind, DataModifiers, ListIterator, Operator, ScheduleKind};
use super::openmp;
use super::operands::{Operands, Outcome};
use super::shape::{Node, range, split_colon};
use super::table::{Takes, lists};
use super::vocabulary::{ClauseHead, Construct, DataAction, Model, Modifier, Tag};
use crate::preprocess::TokenRange;

pub const HINT: ClauseKind = ClauseKind::Plain(Tag::Hint);

/// What stands in parentheses after the name of a directive.
pub fn argument(operands: &Operands) -> Outcome<Argument> {
    let nodes = operands.nodes()?;
    Ok(match operands.constructs[0] {
        Construct::Critical | Construct::DeclareVariant => Argument::Name(operands.whole(nodes)?),
        Construct::Flush | Construct::Threadprivate | Construct::Allocate => Argument::Items(operands.items(nodes)?),
        Construct::Routine => Argument::Name(operands.value()?),
        Construct::Cache => {
            let (labels, list) = split_colon(nodes);
            operands.modifiers(labels, "readonly", "")?;
            Argument::Items(operands.items(list)?)
        }
        Construct::DeclareReduction => {
            let (operator, rest) = split_colon(nodes);
            let (types, combiner) = split_colon(rest);
            Argument::Reduction {
                operator: operands.operator(operator)?,
                types: operands.expressions(types)?,
                combiner: operands.whole(combiner)?,
            }
        }
        Construct::DeclareMapper => {
            let (name, declaration) = split_colon(nodes);
            let name = if name.is_empty() { None } else { mapper_name(operands, name)? };
            Argument::Mapper { name, declaration: operands.whole(declaration)? }
        }
        _ => return Err(operands.takes_nothing()),
    })
}

pub fn clause(operands: &Operands, head: &ClauseHead) -> Outcome<ClauseKind> {
    let (row, is_openmp, plain) = (operands.row, operands.model == Model::OpenMp, ClauseKind::Plain(head.tag));
    let expressions = || operands.expressions(operands.nodes()?);
    let after_colon = || operands.nodes().map(|nodes| split_colon(nodes).1);
    Ok(match head.tag {
        _ if operands.on(Construct::DeclareSimd) => HINT,
        _ if operands.on(Construct::Interop) => return Err(operands.unsupported_clause()),
        Tag::Enter => ClauseKind::List(Tag::Enter, operands.list()?),
        Tag::Data(action) => data(operands, action, head)?,
        Tag::Lastprivate => ClauseKind::List(Tag::Lastprivate, operands.items(operands.after_modifiers()?.1)?),
        Tag::Linear => linear(operands)?,
        Tag::Reduction => reduction(operands)?,
        Tag::InReduction if operands.on(Construct::Target) => ClauseKind::Data {
            action: DataAction::ToFrom,
            modifiers: DataModifiers { always: true, in_reduction: true, ..DataModifiers::default() },
            items: operands.items(after_colon()?)?,
        },
        // A task on a device runs at once on the thread that meets it, so it may update the variable itself.
        Tag::InReduction | Tag::TaskReduction => ClauseKind::List(Tag::Shared, operands.items(after_colon()?)?),
        Tag::Initializer => ClauseKind::Initializer(operands.whole(operands.nodes()?)?),
        Tag::Default(_) | Tag::Bind(_) => operands.one_of(operands.nodes()?, row.keywords).map(|_| plain)?,
        Tag::Defaultmap(_) => defaultmap(operands).map(|()| plain)?,
        Tag::Allocate => allocate(operands)?,
        Tag::Allocator => ClauseKind::Allocator(operands.value()?),
        Tag::UsesAllocators => match operands.nodes()?.iter().find(|node| !node.children.is_empty()) {
            Some(traits) => return Err(operands.unsupported(Some(traits.range), "an allocator with traits")),
            None => HINT,
        },
        Tag::If if is_openmp => condition(operands)?,
        Tag::If => ClauseKind::If { only: None, condition: operands.value()? },
        Tag::RunOnHost => ClauseKind::RunOnHost(optional(operands)?),
        Tag::DeviceType if is_openmp => {
            ClauseKind::DeviceType(vec![operands.one_of(operands.nodes()?, row.keywords)?.into()])
        }
        Tag::DeviceType => ClauseKind::DeviceType(
            expressions()?.into_iter().map(|name| operands.unit.spell(name).to_lowercase()).collect(),
        ),
        Tag::DeviceName => ClauseKind::DeviceName(operands.value()?.end - 1),
        Tag::Teams if is_openmp => ClauseKind::Teams(vec![operands.expression(after_colon()?)?]),
        Tag::Teams => match expressions()? {
            counts if counts.len() <= 3 => ClauseKind::Teams(counts),
            _ => return Err(operands.invalid(None, "`num_gangs` takes at most three dimensions")),
        },
        Tag::Tile => ClauseKind::Tile(
            expressions()?.into_iter().map(|size| (operands.unit.spell(size) != "*").then_some(size)).collect(),
        ),
        Tag::Sizes => ClauseKind::Sizes(expressions()?),
        Tag::Gang => gang(operands)?,
        Tag::Worker => ClauseKind::Worker(optional(operands)?),
        Tag::Vector => ClauseKind::Vector(optional(operands)?),
        Tag::Schedule => schedule(operands)?,
        Tag::DistSchedule => ClauseKind::DistSchedule(kind_and_chunk(operands, operands.nodes()?, "static")?.1),
        Tag::Order => operands.one_of(operands.after_modifiers()?.1, "concurrent").map(|_| HINT)?,
        Tag::Ordered => plain,
        // To allow a call that the condition rules out does no harm.
        Tag::Indirect => plain,
        Tag::Nowait if operands.has_parentheses() => {
            return Err(operands.unsupported(None, format!("`{}` with an argument", operands.name)));
        }
        Tag::Depend => depend(operands, head)?,
        Tag::Async => ClauseKind::Async(optional(operands)?),
        Tag::Wait => wait(operands)?,
        Tag::Ordering | Tag::Requires(_) if row.takes == Takes::Words => unless_relaxed(operands, plain)?,
        _ if row.takes == Takes::Nothing && operands.has_parentheses() => return Err(operands.takes_nothing()),
        _ if row.takes == Takes::Nothing => plain,
        Tag::Hint | Tag::Doacross => operands.whole(operands.nodes()?).map(|_| HINT)?,
        tag if row.takes == Takes::Variables => ClauseKind::List(tag, operands.list()?),
        tag if row.takes == Takes::Expressions => ClauseKind::Value(tag, operands.value()?),
        _ => return Err(operands.unsupported_clause()),
    })
}

/// Where a private copy lies cannot change a result, but its alignment can.
fn allocate(operands: &Operands) -> Outcome<ClauseKind> {
    let modifiers = operands.split(split_colon(operands.nodes()?).0);
    match modifiers.into_iter().find(|part| operands.call(part, "align").is_some()) {
        Some(align) => Err(operands.unsupported(range(align), "`align` in the clause `allocate`")),
        None => Ok(HINT),
    }
}

// iterator: type? name '=' expression ':' expression (':' expression)?
fn iterator(operands: &Operands, nodes: &[Node]) -> Outcome<ListIterator> {
    let equals = nodes.iter().position(|node| operands.text(node) == "=");
    let (declaration, bounds) = nodes.split_at(equals.ok_or_else(|| operands.expected(nodes, "`name = begin:end`"))?);
    let (begin, rest) = split_colon(&bounds[1..]);
    let (end, step) = match split_colon(rest) {
        ([], end) => (end, None),
        (end, step) => (end, Some(operands.expression(step)?)),
    };
    Ok(ListIterator {
        declaration: operands.whole(declaration)?,
        begin: operands.expression(begin)?,
        end: operands.expression(end)?,
        step,
    })
}

fn mapper_name(operands: &Operands, nodes: &[Node]) -> Outcome<Option<String>> {
    let name = operands.unit.spell(operands.whole(nodes)?);
    Ok((name != "default").then_some(name))
}

fn data(operands: &Operands, action: DataAction, head: &ClauseHead) -> Outcome<ClauseKind> {
    let (labels, list) = operands.after_modifiers()?;
    let [always, present, zero] = [Modifier::Always, Modifier::Present, Modifier::Zero].map(|own| head.has(own));
    let (mut modifiers, mut has_type) = (DataModifiers { always, present, zero, ..DataModifiers::default() }, false);
    for label in labels {
        match Modifier::named(label.name) {
            Some(Modifier::Iterator) => {
                for part in operands.split(label.argument) {
                    modifiers.iterators.push(iterator(operands, part)?);
                }
            }
            Some(Modifier::Mapper) => modifiers.mapper = mapper_name(operands, label.argument)?,
            Some(Modifier::MapType(_)) if std::mem::replace(&mut has_type, true) => {
                return Err(operands.invalid(Some(label.range), "a `map` clause has one map type"));
            }
            _ => {}
        }
    }
    Ok(ClauseKind::Data { action, modifiers, items: operands.items(list)? })
}

fn linear(operands: &Operands) -> Outcome<ClauseKind> {
    let (mut list, after) = match split_colon(operands.nodes()?) {
        ([], list) => (list, Vec::new()),
        (list, after) => (list, operands.split(after)),
    };
    if let Some(values) = operands.call(list, "val") {
        list = values;
    }
    let steps: Vec<_> = after.into_iter().filter(|part| operands.word(part) != Some("val")).collect();
    let step = match steps[..] {
        [] => None,
        [step] => Some(operands.expression(operands.call(step, "step").unwrap_or(step))?),
        _ => return Err(operands.invalid(None, "a `linear` clause has one step")),
    };
    Ok(ClauseKind::Linear { items: operands.items(list)?, step })
}

fn reduction(operands: &Operands) -> Outcome<ClauseKind> {
    let (head, list) = split_colon(operands.nodes()?);
    let (modifiers, operator) = match operands.split(head)[..] {
        [modifier, operator] if operands.model == Model::OpenMp => {
            (operands.modifiers(modifier, operands.row.keywords, "")?, operator)
        }
        _ => (Vec::new(), head),
    };
    // In order, a scan is a variable that each trip hands to the next.
    if modifiers.iter().any(|modifier| modifier.name == "inscan") {
        return Ok(ClauseKind::List(Tag::Lastprivate, operands.items(list)?));
    }
    match operands.operator(operator)? {
        Operator::Named(name) if operands.model == Model::OpenAcc => {
            Err(operands.invalid(range(head), format!("OpenACC has no `{name}` reduction")))
        }
        operator => Ok(ClauseKind::Reduction { operator, items: operands.items(list)? }),
    }
}

fn defaultmap(operands: &Operands) -> Outcome<()> {
    let behaviour = match split_colon(operands.nodes()?) {
        ([], behaviour) => behaviour,
        (behaviour, category) => operands.one_of(category, "scalar pointer aggregate all").map(|_| behaviour)?,
    };
    operands.one_of(behaviour, operands.row.keywords).map(drop)
}

fn condition(operands: &Operands) -> Outcome<ClauseKind> {
    let (modifier, condition) = split_colon(operands.nodes()?);
    let only = range(modifier).map(|range| {
        let name = operands.unit.spell(range);
        let leaf = openmp::TABLE.leaf(&name).filter(|leaf| operands.on(leaf.construct));
        let leaf = leaf.ok_or_else(|| operands.invalid(Some(range), format!("`{name}` is no part of this directive")));
        let refusal = || operands.invalid(Some(range), format!("`{name}` does not take the clause `if`"));
        leaf.and_then(|leaf| lists(leaf.clauses, "if").then_some(leaf.construct).ok_or_else(refusal))
    });
    Ok(ClauseKind::If { only: only.transpose()?, condition: operands.expression(condition)? })
}

fn kind_and_chunk<'a>(operands: &Operands<'a>, nodes: &[Node], kinds: &str) -> Outcome<(&'a str, Option<TokenRange>)> {
    match operands.split(nodes)[..] {
        [kind, chunk] => Ok((operands.one_of(kind, kinds)?, Some(operands.expression(chunk)?))),
        _ => Ok((operands.one_of(nodes, kinds)?, None)),
    }
}

fn schedule(operands: &Operands) -> Outcome<ClauseKind> {
    let (_, rest) = operands.after_modifiers()?;
    let (kind, chunk) = kind_and_chunk(operands, rest, "static dynamic guided auto runtime")?;
    Ok(ClauseKind::Schedule { kind: if kind == "static" { ScheduleKind::Static } else { ScheduleKind::Any }, chunk })
}

fn depend(operands: &Operands, head: &ClauseHead) -> Outcome<ClauseKind> {
    // On a device these run in the order of the program. Elsewhere they are the host compiler's.
    if [Construct::Ordered, Construct::Task, Construct::Taskwait].into_iter().any(|construct| operands.on(construct)) {
        return Ok(ClauseKind::Plain(Tag::Depend));
    }
    let (types, list) = operands.after_modifiers()?;
    if head.has(Modifier::AnyStorage) {
        return Ok(ClauseKind::DependOnAll);
    }
    let [kind] = &types[..] else {
        return Err(operands.invalid(None, "`depend` needs one type, such as `in:` or `out:`, before its list"));
    };
    let items = operands.items(list)?;
    Ok(ClauseKind::Depend { writes: kind.name != "in", items })
}

fn unless_relaxed(operands: &Operands, kind: ClauseKind) -> Outcome<ClauseKind> {
    let order = operands.one_of(operands.nodes()?, "relaxed acquire release acq_rel seq_cst")?;
    Ok(if order == "relaxed" { HINT } else { kind })
}

/// The expression in `name([label:] expression)`, if there are parentheses.
fn optional(operands: &Operands) -> Outcome<Option<TokenRange>> {
    operands.has_parentheses().then(|| operands.expression(operands.after_modifiers()?.1)).transpose()
}

fn gang(operands: &Operands) -> Outcome<ClauseKind> {
    let (mut count, mut dimension) = (None, None);
    let arguments = if operands.has_parentheses() { operands.split(operands.nodes()?) } else { Vec::new() };
    for argument in arguments {
        let (label, value) = split_colon(argument);
        let label = if label.is_empty() { "num" } else { operands.one_of(label, operands.row.keywords)? };
        let value = operands.expression(value)?;
        let earlier = match label {
            "num" => count.replace(value),
            "dim" => dimension.replace(value),
            // `static` promises that like loops give like trips to the same gang, which they always do. Nothing tells a
            // program which gang that is.
            _ => None,
        };
        if earlier.is_some() {
            return Err(operands.invalid(Some(value), format!("`gang` has two `{label}` arguments")));
        }
    }
    Ok(ClauseKind::Gang { count, dimension })
}

// wait-argument: ('devnum' ':' expression ':')? ('queues' ':')? expression (',' expression)*
fn wait(operands: &Operands) -> Outcome<ClauseKind> {
    if !operands.has_parentheses() {
        return Ok(ClauseKind::Wait { device: None, queues: Vec::new() });
    }
    let (mut rest, mut device) = (operands.nodes()?, None);
    if let Some(after) = labelled(operands, rest, "devnum") {
        let (number, queues) = split_colon(after);
        if number.is_empty() {
            return Ok(ClauseKind::Wait { device: Some(operands.expression(after)?), queues: Vec::new() });
        }
        (rest, device) = (queues, Some(operands.expression(number)?));
    }
    Ok(ClauseKind::Wait { device, queues: operands.expressions(labelled(operands, rest, "queues").unwrap_or(rest))? })
}

fn labelled<'a>(operands: &Operands, nodes: &'a [Node], label: &str) -> Option<&'a [Node]> {
    let (head, rest) = split_colon(nodes);
    (operands.word(head) == Some(label)).then_some(rest)
}
