//! The types that system headers are known to declare, since those headers are never read.

use super::types::{Number, Type};

/// The type that `name` has in the standard headers of a 64-bit Linux.
pub fn system_type(name: &str) -> Option<Type> {
    let integer = |bytes, signed| Some(Number::integer(bytes, signed).into());
    match name {
        "size_t" | "uintptr_t" | "uintmax_t" | "ulong" => integer(8, false),
        "ssize_t" | "ptrdiff_t" | "intptr_t" | "intmax_t" | "off_t" | "time_t" | "clock_t" => integer(8, true),
        "uint" => integer(4, false),
        "ushort" => integer(2, false),
        "float_t" => Some(Number::FLOAT.into()),
        "double_t" => Some(Number::DOUBLE.into()),
        _ => {
            let sized = name.strip_suffix("_t")?;
            let unsigned = sized.strip_prefix("uint").or_else(|| sized.strip_prefix("u_int"));
            let width = unsigned.or_else(|| sized.strip_prefix("int"))?;
            let bytes = match width.trim_start_matches("_least") {
                "8" | "_fast8" => 1,
                "16" => 2,
                "32" => 4,
                "64" | "_fast16" | "_fast32" | "_fast64" => 8,
                _ => return None,
            };
            integer(bytes, unsigned.is_none())
        }
    }
}

pub fn is_standard_class(name: &str) -> bool {
    const CLASSES: &str = "array atomic atomic_ref complex deque function fstream ifstream list map ofstream ostream pair set shared_ptr \
        span string stringstream tuple unique_ptr unordered_map unordered_set valarray vector";
    CLASSES.split(' ').any(|class| class == name)
}
