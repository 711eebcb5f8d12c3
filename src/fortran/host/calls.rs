//! The Fortran statements that call a launcher. They use the module in runtime-headers/fortran.

use crate::fortran::read::ITERATORS;
use crate::fortran::write::{Exposed, HostArgument, Launch, Object};

/// A `block` that follows a host directive would be all of that directive's construct, were it not for `continue`.
const OPENING: [&str; 3] = ["continue", "block", "use offramp_fortran"];
const INTRINSICS: [&str; 9] =
    ["allocated", "associated", "present", "lbound", "ubound", "shape", "size", "loc", "storage_size"];

fn slot(argument: usize) -> String {
    format!("offramp_list({})", argument + 1)
}

pub fn routine(name: &str) -> Vec<String> {
    [&OPENING[..], &[&format!("call {name}()"), "end block"]].concat().into_iter().map(Into::into).collect()
}

/// The call of what `write::allocation_tracker` has written. Without `target`, an optimiser takes it that nothing keeps the
/// address of the descriptor.
pub fn tracker_call(subroutine: &str, ty: &str, rank: usize, variable: &str, starts: bool) -> Vec<String> {
    let shape = if rank == 0 { String::new() } else { format!("({})", vec![":"; rank].join(",")) };
    let interface = format!(
        "interface;subroutine {subroutine}(offramp_it, offramp_starts);import;\
         {ty}, allocatable, target :: offramp_it{shape};integer(4), value :: offramp_starts;end subroutine;end interface"
    );
    let call = format!("call {subroutine}({variable}, {}_4)", u8::from(starts));
    OPENING[..2].iter().copied().chain(interface.split(';')).chain([&call, "end block"]).map(Into::into).collect()
}

/// If it exposes variables, it leaves blocks open for `closing`.
pub fn launch(Launch { function, arguments, exposed, flushes }: &Launch) -> Vec<String> {
    let passing = pass_all(arguments, "offramp_list");
    let mut lines: Vec<String> = OPENING.map(Into::into).into();
    lines.push(format!("type(offramp_argument) :: offramp_list({})", arguments.len().max(1)));
    lines.push("block".into());
    lines.extend(flushes.then(|| "integer :: offramp_status".into()));
    lines.push(format!("procedure(offramp_launcher), bind(c) :: {function}"));
    // The user may have variables of these names.
    let is_called = |name: &&str| {
        passing
            .iter()
            .any(|line| line.match_indices(&format!("{name}(")).any(|(at, _)| line[..at].ends_with([' ', '(', '['])))
    };
    let is_passed = |name: &&str| {
        arguments.iter().any(|own| matches!(own, HostArgument::Object(object) if object.text.to_ascii_lowercase().split(['%', '(']).next() == Some(name)))
    };
    let called: Vec<_> = INTRINSICS.into_iter().filter(is_called).filter(|name| !is_passed(name)).collect();
    lines.extend((!called.is_empty()).then(|| format!("intrinsic :: {}", called.join(", "))));
    lines.extend(passing);
    lines.extend(flushes.then(|| "flush (6, iostat=offramp_status)".into()));
    lines.extend([format!("call {function}(offramp_list)"), "end block".into()]);
    if exposed.is_empty() {
        lines.remove(OPENING.len() + 1);
    } else {
        lines.push("block".into());
        lines.extend(exposed.iter().map(shadow));
        lines.extend(exposed.iter().map(|own| format!("logical :: {}", existence(own))));
        lines
            .extend(exposed.iter().map(|own| format!("{} = {}%element_bytes > 0", existence(own), slot(own.argument))));
        lines.extend(exposed.iter().flat_map(associate_shadow));
    }
    lines
}

/// `has_data` says that the construct mapped something.
pub fn closing(launch: &Launch, has_data: bool) -> Vec<String> {
    let blocks = vec!["end block".to_owned(); if launch.exposed.is_empty() { 0 } else { 2 }];
    [blocks, if has_data { routine("offramp_close") } else { Vec::new() }].concat()
}

fn pass_all(arguments: &[HostArgument], list: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for (position, argument) in arguments.iter().enumerate() {
        let slot = format!("{list}({})", position + 1);
        match argument {
            HostArgument::Value(text) => lines.push(format!("call offramp_pass_value({slot}, ({text}))")),
            HostArgument::Object(object) => lines.extend(pass(object, &slot)),
            HostArgument::DynamicType(guards, object) => {
                lines.push(format!("{slot}%value = 0"));
                lines.extend(guarded(guards, vec![format!("call offramp_pass_type({slot}, {object})")]));
            }
            HostArgument::Repeated(loops, each) => {
                lines.extend(["block".into(), format!("integer(8) :: {}", ITERATORS[..loops.len()].join(", "))]);
                lines.push(format!("{slot}%value = 0"));
                lines.extend(loops.iter().cloned());
                lines
                    .extend(["block".into(), format!("type(offramp_argument) :: offramp_trip({})", each.len().max(1))]);
                lines.extend(pass_all(each, "offramp_trip"));
                lines.extend([
                    format!("call offramp_append({slot}, offramp_trip, {}_8)", each.len()),
                    "end block".into(),
                ]);
                lines.extend(loops.iter().map(|_| "end do".into()).chain(["end block".into()]));
            }
        }
    }
    lines
}

fn pass(Object { text, guards, has_bounds, is_allocatable, located }: &Object, slot: &str) -> Vec<String> {
    let pass = if *is_allocatable { "offramp_pass_allocatable" } else { "offramp_pass" };
    let calls = match *located {
        None if *has_bounds => vec![format!("call {pass}({slot}, {text}, lbound({text}, kind=8))")],
        None => vec![format!("call {pass}({slot}, {text})")],
        Some(0) => vec![format!("call offramp_locate({slot}, loc({text}), storage_size({text}, 8))")],
        Some(rank) => {
            // gfortran 12 crashes on an associate name for a `class` dummy array, and only a section needs one.
            let is_section = text.ends_with(')');
            let array = if is_section { "offramp_it" } else { text };
            let element = |next: usize| {
                let subscript = |at: usize| format!("lbound({array}, {at}){}", if at == next { " + 1" } else { "" });
                format!("{array}({})", (1..=rank).map(subscript).collect::<Vec<_>>().join(", "))
            };
            // gfortran 12 crashes on the `storage_size` of a whole `class` array.
            let shape = format!("storage_size({}, 8), lbound({array}, kind=8), shape({array}, 8)", element(0));
            let mut lines = Vec::from_iter(is_section.then(|| format!("associate (offramp_it => {text})")));
            lines.push(format!("if (size({array}) > 0) call offramp_locate({slot}, loc({}), {shape})", element(0)));
            let step = |at| {
                format!(
                    "if (size({array}) > 0 .and. size({array}, {at}) > 1) call offramp_step({slot}, {at}_8, loc({}))",
                    element(at)
                )
            };
            lines.extend((1..=rank).map(step).chain(is_section.then(|| "end associate".into())));
            lines
        }
    };
    guarded(guards, calls)
}

fn guarded(guards: &[String], calls: Vec<String>) -> Vec<String> {
    guards.iter().rev().enumerate().fold(calls, |inner, (depth, guard)| match &inner[..] {
        [only] if depth == 0 => vec![format!("if ({guard}) {only}")],
        _ => [vec![format!("if ({guard}) then")], inner, vec!["end if".into()]].concat(),
    })
}

/// The flag for whether the variable is present and allocated.
pub fn existence(exposed: &Exposed) -> String {
    format!("offramp_has_{}", exposed.name.chars().take(50).collect::<String>())
}

fn shadow(Exposed { name, ty, rank, argument, .. }: &Exposed) -> String {
    match (ty, rank) {
        (None, _) => format!("type(offramp_address) :: {name}"),
        (Some(ty), 0) => format!("{ty}, pointer :: {name}"),
        (Some(ty), _) => {
            format!("{ty}, pointer, contiguous :: {name}({}), offramp_flat_{argument}(:)", vec![":"; *rank].join(","))
        }
    }
}

fn associate_shadow(Exposed { name, ty, rank, argument, .. }: &Exposed) -> Vec<String> {
    let slot = slot(*argument);
    let bounds = |at| format!("{slot}%lower({at}):{slot}%lower({at}) + {slot}%extent({at}) - 1");
    match (ty, rank) {
        (None, _) => vec![format!("{name} = {slot}%data")],
        (_, 0) => vec![format!("call offramp_c_f_pointer({slot}%data, {name})")],
        _ => vec![
            format!("call offramp_c_f_pointer({slot}%data, offramp_flat_{argument}, [{slot}%value])"),
            format!("{name}({}) => offramp_flat_{argument}", (1..=*rank).map(bounds).collect::<Vec<_>>().join(", ")),
        ],
    }
}
