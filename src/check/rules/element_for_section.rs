//! A data clause names one element, at the index that is the array's length.
//!
//! nvc reads `a[n]` as the first `n` elements. To the standards, and to offramp, it is one element.
//!
//! ```c
//! #pragma acc enter data create(a[n])
//! #pragma acc parallel loop present(a)
//! for (int i = 0; i < n; i++) a[i] = 0;
//! ```
//!
//! Write `a[0:n]`.

use super::Facts;
use crate::check::sketch::{Formula, Item, NodeId, Sketch};
use crate::diagnostic::{Diagnostic, Rule};
use crate::directive::DataAction;

pub fn check(&Facts { sketch, .. }: &Facts, out: &mut Vec<Diagnostic>) {
    for (id, directive) in sketch.directives().filter(|_| !sketch.traits.is_fortran) {
        let mistaken: Vec<_> =
            directive.items.iter().filter_map(|item| Some((item, section_meant(sketch, id, item)?))).collect();
        let Some((first, _)) = mistaken.first() else { continue };
        let message = format!("`{}` is one element, and not the first so many", sketch.text(first.span));
        let sections: Vec<_> = mistaken.iter().map(|(_, section)| section.as_str()).collect();
        let problem = Diagnostic::new(Rule::ElementForSection, first.span, message)
            .help(format!("write `{}`", sections.join(", ")));
        out.push(mistaken[1..].iter().fold(problem, |problem, (item, _)| problem.label(item.span, "so is this")));
    }
}

/// The section that the item at `id` plainly stands for.
pub fn section_meant(sketch: &Sketch, id: NodeId, item: &Item) -> Option<String> {
    let ([section], Some(action)) = (&item.sections[..], item.role.action()) else { return None };
    let text = section.texts[0].filter(|_| section.texts[0] == section.texts[1] && !sketch.traits.is_fortran)?;
    let index = sketch.expanded(section.extent.first.as_ref()?, id)?;
    let is_length =
        |last: &Option<Formula>| last.as_ref().is_some_and(|last| last.plus(1, &Formula::constant(1)) == index);
    let is_meant = match sketch.bounds(item.variable, id).and_then(|(bounds, _)| bounds.first()?.last.clone()) {
        Some(last) if item.field.is_empty() => is_length(&Some(last)),
        // A loop goes through the elements before it, and no region reaches this one.
        _ => {
            let procedure = sketch.procedure_of(id);
            let in_regions =
                sketch.data_uses(item.variable, procedure).filter_map(|(at, _)| Some((sketch.region_of(at)?, at)));
            let last_reached =
                |(region, at)| sketch.expanded(sketch.index_ranges(region, at).first()?.last.as_ref()?, region);
            let lasts: Vec<_> = in_regions.map(last_reached).collect();
            let only_allocates = matches!(action, DataAction::Alloc)
                && index.as_constant().is_none()
                && sketch.outermost_loop(id).is_none();
            if lasts.is_empty() { only_allocates } else { lasts.iter().all(is_length) }
        }
    };
    is_meant.then(|| format!("{}[0:{}]", sketch.text(item.base), sketch.text(text)))
}
