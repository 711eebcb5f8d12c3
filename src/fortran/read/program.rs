//! Scopes, symbols and derived types, of this file and of the modules that it uses.

use std::collections::{BTreeSet, HashMap};
use std::ops::{Index, IndexMut, Range};
use std::rc::Rc;

use super::directive::Directive;
use super::tree::{Expr, TypeSpec};
use crate::fortran::dialect::{Dialect, Kinds};
use crate::fortran::module_file::Names;
use crate::fortran::prescan::{Statement, Token};
use crate::source::Span;

pub type Name = Rc<str>;

#[derive(Default)]
pub struct Program {
    /// This file's come first.
    pub statements: Vec<Statement>,
    pub own_statements: usize,
    /// For each statement, the scope that it opens or else stands in.
    pub scope_of: Vec<ScopeId>,
    pub is_specification: Vec<bool>,
    pub scopes: Vec<Scope>,
    pub symbols: Vec<Symbol>,
    pub records: Vec<Record>,
    /// The error says why a module is not known.
    pub modules: HashMap<Name, Result<ScopeId, String>>,
    pub module_names: HashMap<Name, Names>,
    /// The procedures of this file that are outside any module or program.
    pub externals: HashMap<Name, ScopeId>,
    pub user_definitions: Vec<UserDefinition>,
    /// The directives that name another procedure for some calls: `declare variant`, and `routine` with `bind`.
    pub variants: Vec<usize>,
    /// What the host compiler gets for each `metadirective` that is not a target directive or inside one.
    pub host_variants: HashMap<usize, Option<String>>,
    pub kinds: Kinds,
    pub dialect: Dialect,
    pub is_amd: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ScopeKind {
    #[default]
    File,
    Module,
    Main,
    Procedure,
    /// A procedure's interface body.
    Interface,
    /// `block`, `associate`, and a branch of `select type` or `select rank`.
    Construct,
}

#[derive(Default)]
pub struct Scope {
    pub kind: ScopeKind,
    pub name: Option<Token>,
    pub parent: Option<ScopeId>,
    /// Derived types are under `type name`, and operators under `operator(+)`.
    pub names: HashMap<Name, SymbolId>,
    pub uses: Vec<Use>,
    /// By first letter. `None` is `implicit none`; a letter that is missing follows the parent.
    pub implicit: HashMap<char, Option<TypeSpec>>,
    pub is_private_by_default: bool,
    pub is_public: HashMap<Name, bool>,
    /// Under `/name/`.
    pub commons: HashMap<Name, Vec<SymbolId>>,
    pub common_bindings: HashMap<Name, String>,
    /// The sets of its `equivalence` statements, in order.
    pub equivalences: Vec<Vec<Expr>>,
    /// The objects and the values of each set in its `data` statements.
    pub data: Vec<[Rc<[Token]>; 2]>,
    pub saves_all: bool,
    /// From its first statement through its last.
    pub statements: Range<usize>,
    /// The executable statements. The specification ends where they start.
    pub body: Range<usize>,
    /// It includes a file that we could not read, which may declare anything.
    pub missing_include: Option<String>,
    pub dummies: Vec<SymbolId>,
    pub result: Option<SymbolId>,
    pub is_elemental: bool,
    pub is_pure: bool,
    pub is_recursive: bool,
    /// It has `entry` statements.
    pub has_entries: bool,
    /// Its interface is in a module and its body may be in a submodule.
    pub is_separate: bool,
    /// A directive stands for it, and its statements are made from that.
    pub is_implied: bool,
    /// Its name for C, if it has `bind(c)`.
    pub binding: Option<String>,
    /// The statement of its `routine` or `declare target` directive.
    pub routine: Option<usize>,
}

pub struct Use {
    pub module: Name,
    pub is_only: bool,
    /// Each local name with the module's own.
    pub names: Vec<(Name, Name)>,
}

pub struct Symbol {
    pub name: Token,
    pub scope: ScopeId,
    pub role: Role,
    pub ty: Option<TypeSpec>,
    pub dimensions: Vec<Dimension>,
    pub attributes: Vec<Attribute>,
    pub initializer: Option<Expr>,
    pub binding: Option<String>,
    pub common: Option<Name>,
    /// For an external procedure with no interface, the statement of its `routine` directive.
    pub routine: Option<usize>,
    /// The interface body of a dummy procedure.
    pub interface: Option<ScopeId>,
    /// The Cray pointer that holds its address.
    pub cray_pointer: Option<SymbolId>,
}

#[derive(Clone)]
pub enum Role {
    /// A variable, a constant, or a function of which only the type is known.
    Entity,
    Procedure(ScopeId),
    /// Holds the names of its specific procedures.
    Generic(Vec<Name>),
    Type(RecordId),
    /// An associate name, with its selector.
    Alias(Expr),
    StatementFunction(Vec<Name>, Expr),
    Unreadable(Span),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute {
    Parameter,
    Allocatable,
    Pointer,
    Target,
    Contiguous,
    Optional,
    Value,
    In,
    Out,
    Dummy,
    Save,
    External,
    Intrinsic,
    /// Or `asynchronous`.
    Volatile,
    /// Other names stand for its storage.
    Equivalenced,
    /// `(..)`
    AssumedRank,
    /// It is the associate name of a `rank` case, whose rank its dimensions give.
    Ranked,
    /// No statement declares it.
    Implicit,
    /// OpenACC's `declare` gives it a device copy.
    Declared,
    /// `declare target` does.
    DeclaredTarget,
    /// It is on the device while a clause maps it.
    Linked,
    DevicePointer,
}

#[derive(Clone)]
pub struct Dimension {
    pub lower: Option<Expr>,
    pub upper: Upper,
}

impl Dimension {
    pub fn bounds(&self) -> impl Iterator<Item = &Expr> {
        self.lower.iter().chain(if let Upper::Given(upper) = &self.upper { Some(upper) } else { None })
    }
}

#[derive(Clone)]
pub enum Upper {
    Given(Expr),
    /// `:`
    Deferred,
    /// `*`
    Assumed,
}

pub struct Record {
    pub name: Token,
    pub scope: ScopeId,
    /// In order. The parent of an extended type is the first.
    pub components: Vec<SymbolId>,
    pub is_extended: bool,
    pub bindings: Vec<Binding>,
    /// It has bound or final procedures, so it cannot be passed as `type(*)`.
    pub has_procedures: bool,
    /// A statement in it that we could not read.
    pub unreadable_at: Option<Span>,
}

pub struct Binding {
    pub name: Name,
    /// Specific procedures or, for a generic binding, other bindings.
    pub targets: Vec<Name>,
    pub is_generic: bool,
    /// That of a deferred binding, which has no procedure.
    pub interface: Option<Name>,
    /// No extension can override it.
    pub is_final: bool,
    pub pass: Pass,
}

#[derive(Clone)]
pub enum Pass {
    First,
    Named(Name),
    No,
}

/// A reduction or a mapper for one type.
pub struct UserDefinition {
    /// The scope of its directive.
    pub scope: ScopeId,
    pub name: Name,
    pub kind: UserDefinitionKind,
    /// The combiner, or for a mapper the procedure whose one statement is the directive. Its first dummy has the type.
    pub procedure: ScopeId,
}

#[derive(Clone, Copy)]
pub enum UserDefinitionKind {
    Reduction { initializer: ScopeId, starts_as_zero: bool },
    Mapper,
}

impl Program {
    /// Whether it was read from this file, not from a summary that leaves out its body.
    pub fn is_own(&self, scope: ScopeId) -> bool {
        self[scope].statements.start < self.own_statements || self[scope].is_implied
    }

    /// Whether it is a procedure whose body is in this file.
    pub fn is_defined(&self, scope: ScopeId) -> bool {
        self[scope].kind == ScopeKind::Procedure && self.is_own(scope)
    }

    pub fn is_internal(&self, procedure: ScopeId) -> bool {
        let is_host = |parent: ScopeId| matches!(self[parent].kind, ScopeKind::Main | ScopeKind::Procedure);
        self[procedure].kind == ScopeKind::Procedure && self[procedure].parent.is_some_and(is_host)
    }

    /// Whether it is in a module or a common block.
    pub fn is_global(&self, symbol: SymbolId) -> bool {
        self[symbol].common.is_some() || self[self[symbol].scope].kind == ScopeKind::Module
    }

    /// The variables and associate names that a construct declares, in order.
    pub fn construct_names(&self, scope: ScopeId) -> BTreeSet<SymbolId> {
        let is_declared = |&id: &SymbolId| match self[id].role {
            Role::Alias(_) => true,
            Role::Entity => !self[id].has(Attribute::Parameter) && self[id].common.is_none(),
            _ => false,
        };
        self[scope].names.values().copied().filter(is_declared).collect()
    }

    /// The directive that is statement `at`, if it can be read.
    pub fn directive(&self, at: usize) -> Option<Directive> {
        Directive::of(&self.statements[at])?.ok()
    }
}

impl Symbol {
    pub fn has(&self, attribute: Attribute) -> bool {
        self.attributes.contains(&attribute)
    }

    /// Whether it is allocatable or a pointer.
    pub fn is_indirect(&self) -> bool {
        self.has(Attribute::Allocatable) || self.has(Attribute::Pointer)
    }

    pub fn is_declared(&self) -> bool {
        self.has(Attribute::Declared) || self.has(Attribute::DeclaredTarget) || self.has(Attribute::Linked)
    }

    pub fn is_assumed_size(&self) -> bool {
        self.dimensions.last().is_some_and(|last| matches!(last.upper, Upper::Assumed))
    }

    /// Whether `equivalence` or a Cray pointer lays it over other variables.
    pub fn shares_storage(&self) -> bool {
        self.has(Attribute::Equivalenced) || self.cray_pointer.is_some()
    }

    /// Whether it is a dummy procedure or a procedure pointer.
    pub fn holds_procedure(&self) -> bool {
        self.has(Attribute::External) && (self.has(Attribute::Dummy) || self.has(Attribute::Pointer))
    }

    pub fn is_polymorphic(&self) -> bool {
        matches!(self.ty, Some(TypeSpec::Derived { is_polymorphic: true, .. } | TypeSpec::Unlimited))
    }
}

macro_rules! arenas {
    ($($id:ident => $field:ident: $item:ty,)*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(pub usize);

        impl Index<$id> for Program {
            type Output = $item;
            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0]
            }
        }

        impl IndexMut<$id> for Program {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.0]
            }
        }
    )*};
}

arenas! {
    ScopeId => scopes: Scope,
    SymbolId => symbols: Symbol,
    RecordId => records: Record,
}
