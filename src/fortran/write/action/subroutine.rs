//! Calls of subroutines.

use super::pointer;
use crate::fortran::error::{Result, invalid};
use crate::fortran::resolve::{Value, ValueKind};
use crate::fortran::write::cxx::Text;
use crate::fortran::write::expression::{Expressions, call};

/// A `call` statement or a defined assignment. An elemental one is made for each element.
pub fn subroutine(writer: &mut Expressions, call: &Value) -> Result<()> {
    let arguments = call.children();
    if let ValueKind::Intrinsic(name, ..) = &*call.kind {
        if *name == "abort" {
            writer.stop(&writer.program.statements[writer.body.at].text());
            return Ok(());
        }
        if *name == "c_f_pointer" {
            return pointer::point_at_address(writer, &arguments);
        }
        let ("mvbits", [.., target, _]) = (*name, &arguments[..]) else {
            return Err(invalid(call.span, format!("`{name}` is a function")));
        };
        let extents = writer.extents(target)?;
        return writer.for_each(&extents, "", |writer, at| {
            let texts = arguments.iter().map(|argument| writer.element(argument, at)).collect::<Result<Vec<_>>>()?;
            writer.line(format!("{} = {};", texts[3], Text::library("mvbits", &texts)));
            Ok(())
        });
    }
    if call.rank > 0 {
        // The right side of a defined assignment is found before anything changes.
        for argument in arguments.iter().filter(|argument| argument.root().is_none()) {
            writer.stored(argument)?;
        }
        writer.nest.is_in_order |= writer.resolver.is_impure_call(call);
    }
    let extents = writer.extents(call)?;
    writer.for_each(&extents, "", |writer, at| {
        let text = call::call(writer, call, at, None)?;
        writer.line(format!("{text};"));
        Ok(())
    })
}
