//! Which of a function's definitions each side runs, where `begin declare variant` gives it several.

use std::collections::{BTreeMap, HashMap};

use crate::directive::{ClauseKind, Construct, Context, Trait, TraitKind};
use crate::preprocess::{TokenId, TokenRange};
use crate::syntax::{FunctionId, FunctionKind, Program};

/// A function's name and parameters, and how many definitions with those precede it. It is the same on both sides.
pub type Key = (String, usize);

pub struct Block {
    /// With its two directives.
    range: TokenRange,
    /// With those of the blocks around it.
    selector: Vec<Trait>,
}

pub struct Group {
    /// The definition that stays in the file.
    pub kept: FunctionId,
    pub chosen: Option<FunctionId>,
}

pub struct Choices {
    pub groups: BTreeMap<Key, Group>,
    /// The directives, the blocks that suit neither side, and the definitions that do not stay.
    pub dropped: Vec<TokenRange>,
}

/// Those that the side alone decides. The others stay as they are, and device code may not call what they define.
pub fn blocks(program: &Program) -> Vec<Block> {
    let (mut open, mut found) = (Vec::<(TokenId, Option<Vec<Trait>>)>::new(), Vec::new());
    let is_of_side = |wanted: &Trait| match wanted.kind {
        TraitKind::Construct(construct) => construct == Construct::Target,
        TraitKind::Condition(condition) => program.clause_value(condition).is_some(),
        TraitKind::Device { .. } | TraitKind::Known(_) => true,
    };
    for directive in program.directives.iter().filter(|directive| directive.has(Construct::VariantBlock)) {
        if program.text(directive.words.start + 1) == "begin" {
            let own = directive.kinds().find_map(|kind| match kind {
                ClauseKind::Context { selector, .. } => selector.clone().filter(|all| all.iter().all(is_of_side)),
                _ => None,
            });
            let outer = open.last().map_or(Some(Vec::new()), |(_, outer)| outer.clone());
            open.push((directive.token, own.zip(outer).map(|(own, outer)| [outer, own].concat())));
        } else if let Some((start, Some(selector))) = open.pop() {
            found.push(Block { range: TokenRange::new(start, directive.token + 1), selector });
        }
    }
    found
}

impl Choices {
    pub fn of(program: &Program, is_device: bool) -> Self {
        let context = |is_device| Context::new(Vec::new(), is_device, program.unit.is_for_amd);
        let best = |is_device, candidates: Vec<(&[Trait], FunctionId)>| {
            context(is_device).best(candidates.into_iter(), |range| program.clause_value(range)).ok().flatten()
        };
        let suits = |block: &Block| {
            [false, true].into_iter().any(|side| best(side, vec![(&block.selector, FunctionId(0))]).is_some())
        };
        let (blocks, unsuited): (Vec<_>, Vec<_>) = blocks(program).into_iter().partition(suits);
        let mut dropped: Vec<_> = unsuited.iter().map(|block| block.range).collect();
        let block_of = |id: FunctionId| blocks.iter().find(|block| block.range.contains(program[id].name_token));
        let is_live = |&id: &FunctionId| !unsuited.iter().any(|block| block.range.contains(program[id].name_token));
        let (mut members, mut counts) = (BTreeMap::<Key, Vec<FunctionId>>::new(), HashMap::<String, usize>::new());
        for id in program.function_ids().filter(|&id| program[id].body.is_some()).filter(is_live) {
            let (signature, is_variant) = (signature(program, id), block_of(id).is_some());
            if is_variant && program[id].kind == FunctionKind::Lambda {
                continue;
            }
            let count = counts.entry(signature.clone()).or_default();
            members.entry((signature, if is_variant { 0 } else { *count })).or_default().push(id);
            *count += usize::from(!is_variant);
        }
        let mut unresolved = Vec::new();
        let mut group = |members: Vec<FunctionId>| {
            let base = members.iter().copied().find(|&id| block_of(id).is_none());
            let kept = base.unwrap_or(members[0]);
            let variants = members.iter().rev().filter_map(|&id| Some((&block_of(id)?.selector[..], id)));
            dropped.extend(members.iter().filter(|&&id| id != kept).map(|&id| with_template_head(program, id)));
            // The base is in another file or a library, where the host's calls must still go.
            let is_declared =
                |other: FunctionId| program[other].name == program[kept].name && block_of(other).is_none();
            if base.is_none()
                && members.len() == 1
                && program.function_ids().any(|other| is_declared(other) && program[other].body.is_none())
            {
                unresolved.push(program[kept].name_token);
            }
            Group { kept, chosen: best(is_device, variants.collect()).or(base) }
        };
        let groups = members.into_iter().map(|(key, members)| (key, group(members))).collect();
        let resolved = blocks.iter().filter(|block| !unresolved.iter().any(|&name| block.range.contains(name)));
        dropped.extend(resolved.flat_map(|block| [block.range.start, block.range.end - 1].map(TokenRange::single)));
        Self { groups, dropped }
    }
}

fn signature(program: &Program, id: FunctionId) -> String {
    let function = &program[id];
    let mut text =
        function.enclosing.map_or_else(|| program.qualifier(function.home), |outer| signature(program, outer));
    text += &function.name;
    for parameter in &function.parameters {
        let name = parameter.symbol.map(|symbol| program[symbol].token);
        let tokens = parameter.range.ids().filter(|&token| Some(token) != name).map(|token| program.text(token));
        text.extend([","].into_iter().chain(tokens.take_while(|&word| word != "=")));
    }
    text + if function.traits.is_const { " const" } else { "" }
}

fn with_template_head(program: &Program, id: FunctionId) -> TokenRange {
    let is_part = |&token: &TokenId| {
        !matches!(program.text(token), ";" | "{" | "}") && !program.text(token).starts_with("_Pragma")
    };
    let start = (0..program[id].range.start).rev().take_while(is_part).last();
    TokenRange { start: start.unwrap_or(program[id].range.start), ..program[id].range }
}
