//! What the host does for a region's captured variables before its kernels run: implicit maps and scratch memory.

use std::collections::BTreeMap;

use super::data_clauses;
use super::writer::HostWriter;
use crate::emit::code::Code;
use crate::emit::globals;
use crate::plan::{DataFlag, Passing, Region};
use crate::source::quote;

impl<'a> HostWriter<'a> {
    /// Maps what only C++ can tell the type of, enters the region, and makes room for its scratch variables.
    pub fn enter_region(&self, region: &Region, code: &mut Code) -> HostWriter<'a> {
        let (emitter, op) = (self.emitter, &self.op);
        for capture in &region.captures {
            let Some(function) = by_type(capture.passing) else { continue };
            let (Some(symbol), Some(flags)) = (capture.symbol, &capture.implicit) else { continue };
            let (flags, label) = (data_clauses::flags(flags), quote(&emitter.program[symbol].name));
            let call = format!("offramp::{function}({op}, {flags}, {label}, {})", self.root(Some(symbol)));
            code.line(if emitter.program.is_pack(symbol) {
                format!("offramp::Each{{({call}, 0)...}};")
            } else {
                call + ";"
            });
        }
        for symbol in region.results() {
            code.line(format!("offramp::expect_result({op}, {});", self.root(Some(symbol))));
        }
        code.line(format!("offramp::enter_region({op});"));
        let types = self.types();
        let mut scratch = BTreeMap::new();
        for symbol in region.passed_as(Passing::Scratch) {
            let (name, ty) = (&emitter.program[symbol].name, types.of_definition(symbol, &self.text).id());
            scratch.insert(symbol, types.fresh(&format!("{name}_on_device")));
            code.line(format!("auto &{} = offramp::scratch<{ty}>({op}, {});", scratch[&symbol], quote(name)));
        }
        for symbol in region.passed_as(Passing::LiveOutPointer) {
            let (name, root) = (&emitter.program[symbol].name, self.root(Some(symbol)));
            scratch.insert(symbol, types.fresh(&format!("{name}_on_device")));
            code.line(format!("auto &{} = offramp::copy_pointer_in({op}, {}, {root});", scratch[&symbol], quote(name)));
        }
        Self { namer: types.namer.into_inner(), scratch, ..self.clone() }
    }

    /// The items for the captures that no clause names, as far as their types are known.
    pub(super) fn implicit_items(&self, region: &Region, code: &mut Code) {
        for capture in region.captures.iter().filter(|capture| by_type(capture.passing).is_none()) {
            let Some(flags) = &capture.implicit else { continue };
            let flags = data_clauses::flags(&[&flags[..], &[DataFlag::Implicit]].concat());
            let (op, root) = (&self.op, self.root(capture.symbol));
            code.line(match capture.symbol.map(|symbol| quote(&self.emitter.program[symbol].name)) {
                Some(label) => format!("OFFRAMP_MAP({op}, {flags}, {label}, {root});"),
                None => format!("offramp_map_this({op}, {flags}, this);"),
            });
        }
        for capture in &region.captures {
            if let (Some(pointer), Some(inferred)) = (capture.symbol, &capture.inferred) {
                self.inferred_item(pointer, inferred, code);
            }
        }
        for &symbol in &region.borrowed {
            let slot = symbol.map_or("0".into(), |symbol| globals::slot_address(self.emitter, symbol));
            code.line(format!("offramp_borrow_globals({}, {slot});", self.op));
        }
    }
}

/// The function that applies the implicit rules to a variable whose type only the compiler knows.
fn by_type(passing: Passing) -> Option<&'static str> {
    match passing {
        Passing::ByType | Passing::SharedByType => Some("map_unless_scalar"),
        Passing::BaseByType => Some("map_unless_pointer"),
        _ => None,
    }
}
