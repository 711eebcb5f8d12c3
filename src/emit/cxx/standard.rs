//! Copies of libstdc++'s headers, in which the functions that device code calls are marked for it.

use crate::plan::MarkedHeader;
use crate::source::{path_text, quote};

/// Our `bits/c++config.h` defines it, since these headers are read before the vendor's.
const MARK: &str = " OFFRAMP_BOTH_SIDES ";

pub fn copy(header: &MarkedHeader) -> String {
    let mut text = format!("#pragma GCC system_header\n#line 1 {}\n", quote(&path_text(&header.original)));
    let mut done = 0;
    for &mark in &header.marks {
        text.extend([&header.text[done..mark as usize], MARK]);
        done = mark as usize;
    }
    text += &header.text[done..];
    // Its neighbours are no longer beside it.
    let folder = path_text(&header.name.with_file_name(""));
    let searched = |line: &str| match line.strip_prefix("#include \"").and_then(|rest| rest.split_once('"')) {
        Some((name, rest)) => format!("#include <{folder}{name}>{rest}"),
        None if header.name.ends_with("span") && line.contains("no_unique_address") => {
            line.replacen(';', "; OFFRAMP_NO_ROOM(false)", 1)
        }
        None => line.to_owned(),
    };
    text.split_inclusive('\n').map(searched).collect()
}
