//! The tables that lead from the host's address of a function to the device's.

use super::code::Code;
use super::emitter::Emitter;
use crate::rewrite::Edits;
use crate::syntax::FunctionId;

pub const HEADER: &str = "offramp_dispatch.h";
const SLOT: &str = "offramp_host_code_slot";

pub fn register(emitter: &Emitter, edits: &mut Edits) {
    let (program, mut code) = (emitter.program, Code::new(""));
    let address = |&id: &FunctionId| {
        format!("__extension__(const void *){}{}", program.qualifier(program[id].home), program[id].name)
    };
    let slot = match &emitter.side {
        Some(side) => {
            code.line(format!("const void *{}(void);", side.exported(SLOT)));
            format!("{}()", side.exported(SLOT))
        }
        None => {
            code.line(on_device(emitter, ""));
            format!("offramp::own_slot(&{SLOT})")
        }
    };
    let arguments: Vec<_> =
        [slot].into_iter().chain(emitter.plan.indirect.iter().map(address)).chain(["0".into()]).collect();
    code.open("OFFRAMP_EARLY static void offramp_register_host_code(void)");
    code.line(code.call_text("OFFRAMP_HOST_CODE", &arguments) + ";");
    code.close();
    edits.epilogue(code.into_edit());
}

/// For the end of the file with the kernels. `namespace` holds the functions.
pub fn on_device(emitter: &Emitter, namespace: &str) -> String {
    let (program, mut code) = (emitter.program, Code::new(""));
    code.open("static __device__ void *offramp_indirect_function(int index __attribute__((unused)))");
    for (index, &id) in emitter.plan.indirect.iter().enumerate() {
        let (qualifier, name) = (program.qualifier(program[id].home), emitter.function_name(id));
        code.line(format!("if (index == {index}) return (void *){namespace}{qualifier}{name};"));
    }
    code.line("return nullptr;");
    code.close();
    if let Some(side) = &emitter.side {
        code.line(format!(
            "extern \"C\" const void *{}() {{ return offramp::own_slot(&{SLOT}); }}",
            side.exported(SLOT)
        ));
    }
    code.finish()
}
