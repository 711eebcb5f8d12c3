//! A loop in a region reaches past the section that is mapped.
//!
//! Only the section exists on the device, so the access lands in other memory.
//!
//! ```c
//! #pragma omp target teams distribute parallel for map(to: a[0:n]) map(from: d[0:n])
//! for (int i = 0; i < n; i++) d[i] = a[i + 1] - a[i];
//! ```
//!
//! Widen the section, here to `a[0:n+1]`, or shorten the loop. In C and C++ a section is `[first:length]`.

use std::collections::BTreeSet;

use super::Facts;
use super::element_for_section::section_meant;
use crate::check::analysis::mapping::first_mapping;
use crate::check::sketch::{Access, Extent, Formula, NodeId, Sketch, VariableId, atoms, is_positive};
use crate::diagnostic::{Diagnostic, Rule};
use crate::directive::DataAction;

pub fn check(&Facts { sketch, .. }: &Facts, out: &mut Vec<Diagnostic>) {
    for (region, _) in sketch.regions() {
        let is_indexed = |(_, access): &(NodeId, &Access)| !access.subscripts.is_empty();
        let variables: BTreeSet<_> = sketch.accesses_in(region).filter(is_indexed).map(|(_, a)| a.variable).collect();
        out.extend(variables.into_iter().filter_map(|variable| judge(sketch, region, variable)));
    }
}

fn judge(sketch: &Sketch, region: NodeId, variable: VariableId) -> Option<Diagnostic> {
    let (mapper, item) =
        first_mapping(sketch, variable, region).filter(|&(at, item)| section_meant(sketch, at, item).is_none())?;
    let mapped: Vec<_> =
        item.sections.iter().map(|s| s.extent.map(|bound| sketch.forwarded(bound, mapper, region))).collect();
    // Such clauses only look up what a caller has mapped.
    let is_lookup = matches!(item.role.action()?, DataAction::Present | DataAction::NoCreate)
        || mapped.first()?.count().and_then(|count| count.as_constant()) == Some(0);
    if is_lookup || sketch.may_be_shared(variable) || sketch[variable].is_resident || sketch[variable].is_per_element()
    {
        return None;
    }
    let is_sure = |&(id, access): &(NodeId, &Access)| {
        access.kind.is_direct() && !sketch.is_private(region, id) && !sketch.is_conditional(region, id)
    };
    sketch.data_uses(variable, region).filter(is_sure).find_map(|(id, _)| {
        let (index, edge, side) = sketch.index_ranges(region, id).iter().zip(&mapped).find_map(|(reach, mapped)| {
            let reach = reach.map(|bound| sketch.expanded(bound, region));
            let beyond = |index: &Option<Formula>, edge: &Option<Formula>, sign| {
                let (index, edge) = (index.clone()?, edge.clone()?);
                let excess = Formula::default().plus(sign, &index.plus(-1, &edge));
                let counts = |atom| sketch.ancestors(region).any(|at| sketch.is_loop_over(at, atom));
                let side = if sign > 0 { "ends" } else { "starts" };
                (is_excess(&excess, mapped) && !atoms(&excess).any(counts)).then_some((index, edge, side))
            };
            beyond(&reach.last, &mapped.last, 1).or_else(|| beyond(&reach.first, &mapped.first, -1))
        })?;
        let (index, edge, name) = (sketch.spell(&index), sketch.spell(&edge), &sketch[variable].name);
        let message = format!("this reaches index {index} of `{name}`, but the mapped section {side} at {edge}");
        let problem = Diagnostic::new(Rule::AccessOutsideSection, sketch[id].span, message);
        Some(problem.label(item.span, "the section").help("widen the section, or shorten the loop"))
    })
}

/// Whether the excess is positive for all but the smallest sizes, given that it is built from the section's own.
fn is_excess(excess: &Formula, mapped: &Extent) -> bool {
    let Some(count) = mapped.count() else { return excess.as_constant().is_some_and(|excess| excess > 0) };
    let is_related = |(term, _): (&[VariableId], i128)| {
        term.is_empty() || term.iter().any(|&atom| atoms(&count).any(|own| own == atom))
    };
    let is_one_element = count.as_constant() == Some(1);
    is_positive(excess) && (is_one_element || excess.terms().all(is_related))
}
