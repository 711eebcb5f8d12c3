//! Whether the device can have a function that is not the user's.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::analysis::Routine;
use crate::callgraph::{Graph, InstanceId, InstanceKind, Place};
use crate::preprocess::{Library, TokenId, TokenKind, is_toolkit_folder};
use crate::semantics::Memory;
use crate::syntax::{Program, ScopeId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// The device has it, if it has what it calls.
    Follow,
    /// The vendor or the runtime has a version for the device.
    Supplied,
    /// A function of libstdc++, which the device has once it is marked.
    Standard,
    /// It lies in another library's header, which must be read like the user's.
    Unread,
    /// The reader has failed at this token, and so missed the function.
    Unreadable(TokenId),
    /// An instruction of the host's vector unit.
    Intrinsic,
    /// A member of this container that reaches the host's memory, or allocates.
    Container(&'static str),
    HostOnly,
}

impl Verdict {
    pub fn is_followed(self) -> bool {
        matches!(self, Self::Follow | Self::Standard | Self::Unread)
    }
}

/// The classes of libstdc++ that keep their contents on the heap.
const CONTAINERS: &str =
    "vector basic_string deque list map set multimap multiset unordered_map unordered_set valarray function";

/// The vendors have their own versions of what these declare.
const VENDORS: [&str; 4] = ["cmath", "cstdlib", "bits/std_abs.h", "new"];

/// Our `bits/c++config.h` and `offramp_like_gcc.h` make these stop the kernel.
const FAILURES: &str = "bad_alloc bad_array_new_length bad_optional_access bad_variant_access domain_error invalid_argument \
    length_error logic_error out_of_range out_of_range_fmt overflow_error runtime_error";

/// Whether a container's member leaves its size and its storage as they are. The device cannot free the host's memory.
fn is_accessor(symbol: &str, class: &str) -> bool {
    const NAMES: &str = "at data front back begin end rbegin rend find lower_bound upper_bound equal_range _S_compare \
        _S_max_size";
    let is_named = |name: &str| symbol.contains(&format!("E{}{name}E", name.len()));
    let is_subscript = symbol.contains("EixE") && !class.ends_with("map");
    symbol.starts_with("_ZNK") || is_subscript || NAMES.split_whitespace().any(is_named)
}

pub fn judge(program: &Program, graph: &Graph, memory: Memory, id: InstanceId) -> Verdict {
    let (instance, symbol) = (&graph[id], &*graph[id].symbol);
    if let Place::Token(token) = instance.place {
        // Any other is written by the compiler, at the name of its class.
        let is_function = program.text(token + 1) == "(" && program.unit.tokens[token].kind == TokenKind::Identifier;
        let obstacle = program.obstacle_around(token).or(is_function.then_some(token));
        return obstacle.map_or(Verdict::Follow, Verdict::Unreadable);
    }
    if symbol.starts_with("_ZSt")
        && FAILURES.split_whitespace().any(|name| instance.mentions(&format!("__throw_{name}")))
    {
        return Verdict::Supplied;
    }
    let class =
        symbol.trim_start_matches("_ZN").trim_start_matches(['K', 'R', 'O']).strip_prefix("St").unwrap_or_default();
    let is_class = |name: &&str| class.trim_start_matches("7__cxx11").starts_with(&format!("{}{name}I", name.len()));
    if let Some(name) = CONTAINERS.split_whitespace().find(is_class)
        && !(memory.reaches(name) && is_accessor(symbol, name))
    {
        return Verdict::Container(name.trim_start_matches("basic_"));
    }
    let header = graph.header(instance.place);
    let folder = header.and_then(|header| graph.split_header(header)).map(|(folder, _)| folder);
    let is_intrinsic = |header: &Path| {
        ["intrin.h", "arm_neon.h", "arm_sve.h"].iter().any(|end| header.to_string_lossy().ends_with(end))
    };
    match header.and_then(|header| graph.standard_name(header)) {
        _ if header.is_some_and(is_intrinsic) => Verdict::Intrinsic,
        // Debian keeps HIP's headers beside the C library's.
        _ if folder.is_some_and(|folder| is_toolkit_folder(folder) && !folder.join("stdio.h").exists()) => {
            Verdict::Supplied
        }
        _ if instance.kind == InstanceKind::External
            || folder.is_some_and(|folder| folder.join("offramp.h").is_file()) =>
        {
            match Routine::of_symbol(symbol) {
                Routine::Unknown | Routine::HostOnly if instance.kind == InstanceKind::External => Verdict::HostOnly,
                _ => Verdict::Supplied,
            }
        }
        Some(name) if name == "complex" => Verdict::Supplied,
        Some(name) if VENDORS.iter().any(|own| name == *own) => Verdict::Follow,
        Some(_) => Verdict::Standard,
        None if instance.mentions("offramp_probe") => Verdict::Follow,
        None if header.and_then(|header| library_of(graph, header)).is_some() => Verdict::Unread,
        None => Verdict::HostOnly,
    }
}

/// A forecast that saves asking g++ twice: whether a region names something from a namespace that uses them.
pub fn may_reach_intrinsics(program: &Program) -> bool {
    let outermost = |scope: ScopeId| program.scopes_from(scope).filter(|scope| scope.0 != 0).last();
    let is_intrinsic = |token: TokenId| ["_mm_", "vld1q_"].iter().any(|start| program.text(token).starts_with(start));
    let users = program.functions.iter().filter(|function| function.range.ids().any(is_intrinsic));
    let namespaces: HashSet<_> = users.filter_map(|function| outermost(function.home)).collect();
    let mut named = program.regions().flat_map(|(_, stmt)| program.symbols_in(program[stmt].range));
    !namespaces.is_empty()
        && named.any(|symbol| {
            let class = program[symbol].ty.innermost().record().map(|record| program[record].scope);
            class
                .into_iter()
                .chain([program[symbol].scope])
                .filter_map(outermost)
                .any(|scope| namespaces.contains(&scope))
        })
}

/// The headers that go with one. `None` for those of the C library.
pub fn library_of(graph: &Graph, header: &Path) -> Option<Library> {
    let (folder, name) = graph.split_header(header)?;
    let first = PathBuf::from(name.iter().next()?);
    // Such a folder has many libraries, and the C library among them.
    let is_shared = ["stdio.h", "bits", "stddef.h"].iter().any(|own| folder.join(own).exists());
    let is_of_c =
        is_shared && (first == Path::new("bits") || first == Path::new("sys") || folder.join("stddef.h").exists());
    (!is_of_c).then(|| Library { folder: folder.to_owned(), prefix: if is_shared { first } else { PathBuf::new() } })
}
