//! The names that one of gfortran's `.mod` files defines. They hide intrinsics and the names of a host, whether or not
//! a summary says what they are. It also says enough of variables and types for the host to pass them.
//!
//! The file is gzipped text: a heading, then lists in parentheses. The third holds the generic names, the last but one
//! the symbols, and the last their names.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::path::PathBuf;

use crate::limits::UNIT_BYTES;

/// What comes from these is intrinsic.
const INTRINSIC_ORIGINS: [&str; 3] = ["'(intrinsic)'", "'__iso_c_binding'", "'ieee_arithmetic'"];

const MOST_DIMENSIONS: usize = 15;

/// What a module's `.mod` file defines.
#[derive(Default)]
pub enum Names {
    /// There is no such file.
    #[default]
    Unknown,
    File(Box<ModuleFile>),
}

/// Most are reached only through other modules, and are never asked.
pub struct ModuleFile {
    bytes: Vec<u8>,
    declarations: OnceCell<Option<Declarations>>,
}

impl ModuleFile {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self { bytes, declarations: OnceCell::new() }
    }

    /// `None` if it cannot be read.
    pub fn declarations(&self) -> Option<&Declarations> {
        self.declarations.get_or_init(|| declarations(&self.bytes)).as_ref()
    }
}

impl Names {
    pub fn known(&self) -> Option<&Declarations> {
        if let Self::File(file) = self { file.declarations() } else { None }
    }
}

pub struct Declarations {
    names: HashSet<String>,
    /// The number of each name's symbol. The names of types start with a capital.
    numbers: HashMap<String, String>,
    variables: HashMap<String, Entity>,
    types: HashMap<String, Type>,
}

struct Type {
    components: Vec<(String, Entity)>,
    /// Its first component is its parent.
    is_extended: bool,
}

/// A variable or a component.
pub struct Entity {
    pub rank: usize,
    /// The number of its derived type.
    pub derived: Option<String>,
    pub is_allocatable: bool,
    pub is_pointer: bool,
}

impl Declarations {
    pub fn contains(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    pub fn variable(&self, name: &str) -> Option<&Entity> {
        Some(self.through_class(self.variables.get(self.numbers.get(name)?)?))
    }

    /// The number of a type.
    pub fn derived(&self, name: &str) -> Option<&str> {
        let (first, rest) = name.split_at_checked(1)?;
        self.numbers.get(&(first.to_ascii_uppercase() + rest)).map(String::as_str)
    }

    pub fn component(&self, number: &str, name: &str) -> Option<&Entity> {
        let parent =
            |own: &&Type| self.types.get(own.components.first().filter(|_| own.is_extended)?.1.derived.as_ref()?);
        let line = std::iter::successors(self.types.get(number), parent).take(self.types.len());
        let (_, entity) = line.flat_map(|own| &own.components).find(|(own, _)| own == name)?;
        Some(self.through_class(entity))
    }

    /// gfortran keeps a `class` object in the component `_data` of a type of its own.
    fn through_class<'a>(&'a self, entity: &'a Entity) -> &'a Entity {
        let first = entity.derived.as_ref().and_then(|number| self.types.get(number)?.components.first());
        first.filter(|(name, _)| name == "_data").map_or(entity, |(_, data)| data)
    }
}

impl Entity {
    fn read(attributes: &str, ty: &str, shape: &str) -> Self {
        let derived = match inside(ty)[..] {
            ["DERIVED" | "CLASS", number, ..] => Some(number.into()),
            _ => None,
        };
        let (attributes, rank) = (inside(attributes), inside(shape).first().and_then(|rank| rank.parse().ok()));
        let has = |attribute| attributes.contains(&attribute);
        let (is_allocatable, is_pointer) = (has("ALLOCATABLE"), has("POINTER"));
        Self { rank: rank.unwrap_or(0).min(MOST_DIMENSIONS), derived, is_allocatable, is_pointer }
    }
}

/// (attributes components type _ _ _ shape ...)
fn variable(symbol: &str) -> Option<Entity> {
    let [attributes, _, ty, _, _, _, shape, ..] = inside(symbol)[..] else { return None };
    attributes.starts_with("(VARIABLE").then(|| Entity::read(attributes, ty, shape))
}

/// (attributes components ...), where a component is (number name type shape _ _ attributes ...)
fn derived_type(symbol: &str) -> Option<Type> {
    const EXTENSION_DEPTH: usize = 6;
    let [attributes, components, ..] = inside(symbol)[..] else { return None };
    let attributes = Some(inside(attributes)).filter(|own| own.first() == Some(&"DERIVED"))?;
    let component = |own| match inside(own)[..] {
        [_, name, ty, shape, _, _, attributes, ..] => Some((unquoted(name), Entity::read(attributes, ty, shape))),
        _ => None,
    };
    let components = inside(components).into_iter().filter_map(component).collect();
    Some(Type { components, is_extended: *attributes.get(EXTENSION_DEPTH)? != "0" })
}

fn unquoted(name: &str) -> String {
    name.trim_matches('\'').into()
}

/// The one that gfortran reads, with its bytes.
pub fn find(module: &str, folders: &[PathBuf]) -> Option<(PathBuf, Vec<u8>)> {
    let mut paths = folders.iter().map(|folder| folder.join(format!("{module}.mod")));
    paths.find_map(|path| Some((path.clone(), std::fs::read(path).ok()?)))
}

/// Without the heading, which names the source file.
pub fn contents(bytes: &[u8]) -> Option<String> {
    let mut text = Vec::new();
    flate2::read::GzDecoder::new(bytes).take(UNIT_BYTES as u64).read_to_end(&mut text).ok()?;
    Some(String::from_utf8_lossy(&text).strip_prefix("GFORTRAN module")?.split_once('\n')?.1.into())
}

/// `None` if it is no module file.
fn declarations(bytes: &[u8]) -> Option<Declarations> {
    let text = contents(bytes)?;
    let [_, _, generics, .., symbols, tree] = items(&text)[..] else { return None };
    let is_intrinsic = |symbol: &&[&str]| {
        let attributes = inside(symbol[5]).first().map_or(Vec::new(), |attributes| inside(attributes));
        INTRINSIC_ORIGINS.contains(&symbol[2]) || attributes.contains(&"INTRINSIC")
    };
    let (symbols, tree) = (inside(symbols), inside(tree));
    let intrinsics: HashSet<_> = symbols.chunks_exact(6).filter(is_intrinsic).map(|symbol| symbol[0]).collect();
    let specific = tree.chunks_exact(3).filter(|entry| !intrinsics.contains(entry[2])).map(|entry| entry[0]);
    let generic = inside(generics).into_iter().filter_map(|generic| match inside(generic)[..] {
        [name, origin, ..] if !INTRINSIC_ORIGINS.contains(&origin) => Some(name),
        _ => None,
    });
    Some(Declarations {
        names: specific.chain(generic).map(|name| unquoted(name).to_ascii_lowercase()).collect(),
        numbers: tree.chunks_exact(3).map(|entry| (unquoted(entry[0]), entry[2].into())).collect(),
        variables: symbols.chunks_exact(6).filter_map(|own| Some((own[0].into(), variable(own[5])?))).collect(),
        types: symbols.chunks_exact(6).filter_map(|own| Some((own[0].into(), derived_type(own[5])?))).collect(),
    })
}

fn inside(list: &str) -> Vec<&str> {
    items(list.strip_prefix('(').and_then(|list| list.strip_suffix(')')).unwrap_or_default())
}

/// The words, strings and lists that stand outside all parentheses.
fn items(text: &str) -> Vec<&str> {
    let (mut items, mut start, mut depth, mut is_quoted) = (Vec::new(), 0, 0, false);
    for (at, byte) in text.bytes().chain([b' ']).enumerate() {
        match byte {
            b'\'' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            b'(' => depth += 1,
            b')' => depth -= 1,
            b' ' | b'\n' if depth == 0 => {
                items.extend((start < at).then(|| &text[start..at]));
                start = at + 1;
            }
            _ => {}
        }
    }
    items
}
