//! An array section reaches outside its array or its allocation, or has a negative length.
//!
//! The transfer or the reduction then reads and writes memory that belongs to something else. In C and C++ the
//! number after the colon is a length in elements, neither the last index nor a size in bytes.
//!
//! ```c
//! double sum[16];
//! #pragma omp target teams distribute parallel for reduction(+: sum[4:16])
//! ```
//!
//! Shorten the section, here to `sum[4:12]`.

use super::Facts;
use super::element_for_section::section_meant;
use crate::check::sketch::{Extent, Formula, Item, NodeId, Sketch, difference};
use crate::diagnostic::{Cause, Diagnostic, Rule};
use crate::directive::Model;

pub fn check(&Facts { sketch, .. }: &Facts, out: &mut Vec<Diagnostic>) {
    for (id, directive) in sketch.directives() {
        let is_judged = |item: &&Item| sketch.is_offloading(id) || item.role.maps();
        out.extend(directive.items.iter().filter(is_judged).filter_map(|item| judge(sketch, id, item)));
    }
}

fn judge(sketch: &Sketch, id: NodeId, item: &Item) -> Option<Diagnostic> {
    let name = sketch.text(item.base);
    let (bounds, source) = match item.field.is_empty() {
        true => sketch.bounds(item.variable, id).unzip(),
        false => (Some(item.field_extents.clone()), None),
    };
    let fault = |message: String| Diagnostic::new(Rule::SectionOutOfBounds, item.span, message);
    for (dimension, section) in item.sections.iter().enumerate() {
        let extent = section.extent.map(|bound| sketch.expanded(bound, id));
        match extent.count().and_then(|count| count.as_constant()) {
            Some(count) if count < 0 && !sketch.traits.is_fortran => {
                return Some(fault(format!("this section of `{name}` has the negative length {count}")));
            }
            Some(count) if count <= 0 => return None,
            _ => {}
        }
        let Some(array) = bounds.as_ref().and_then(|bounds| bounds.get(dimension)) else { continue };
        let is_after = |later: &Option<Formula>, earlier: &Option<Formula>| {
            difference(later, earlier).is_some_and(|excess| is_surely_positive(&excess, array))
        };
        let spell = |bound: &Option<Formula>| bound.as_ref().map(|bound| sketch.spell(bound)).unwrap_or_default();
        let ((own, index), (other, edge)) = if is_after(&extent.last, &array.last) {
            (("ends", &extent.last), ("ends", &array.last))
        } else if is_after(&array.first, &extent.first) {
            (("starts", &extent.first), ("starts", &array.first))
        } else if is_after(&extent.first, &array.last.as_ref().map(|last| last.plus(1, &Formula::constant(1)))) {
            (("starts", &extent.first), ("ends", &array.last))
        } else {
            continue;
        };
        let message = format!("this section {own} at index {}, but `{name}` {other} at {}", spell(index), spell(edge));
        let help = section_meant(sketch, id, item).map(|section| format!("this is one element; write `{section}`"));
        let is_for_nvc = help.is_some() && sketch.directive(id).is_some_and(|own| own.model == Model::OpenAcc);
        let cause = is_for_nvc.then_some(Cause::ElementForSection);
        return Some(Diagnostic { help, cause, ..fault(message).label_if(source, "it gets its size here") });
    }
    None
}

/// Whether the excess is a positive number, or a positive multiple of the array's own length.
fn is_surely_positive(excess: &Formula, array: &Extent) -> bool {
    let is_multiple = |count: Formula| {
        (1..=15).any(|times| count != Formula::default() && excess.plus(-times, &count) == Formula::default())
    };
    excess.as_constant().map_or_else(|| array.count().is_some_and(is_multiple), |excess| excess > 0)
}
