//! The nodes of a program. Each knows its tokens, so that emitted code can quote the user's text.

use std::collections::HashMap;
use std::rc::Rc;

use super::{EnumId, ExprId, FunctionId, RecordId, ScopeId, StmtId, SymbolId, Type};
use crate::preprocess::{TokenId, TokenRange};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Stmt(StmtId),
    Expr(ExprId),
}

impl From<StmtId> for Node {
    fn from(stmt: StmtId) -> Self {
        Node::Stmt(stmt)
    }
}

impl From<ExprId> for Node {
    fn from(expr: ExprId) -> Self {
        Node::Expr(expr)
    }
}

pub struct Expr {
    pub kind: ExprKind,
    pub range: TokenRange,
}

#[derive(Clone)]
pub enum ExprKind {
    /// Holds the last identifier of the name, whose symbol is in `Program::references`.
    Name(TokenId),
    This,
    Literal,
    Paren(ExprId),
    Unary(UnaryOp, ExprId),
    Binary(BinaryOp, ExprId, ExprId),
    Assign(Option<BinaryOp>, ExprId, ExprId),
    /// `++` (`Add`) and `--` (`Sub`).
    Step {
        op: BinaryOp,
        postfix: bool,
        operand: ExprId,
    },
    Conditional(ExprId, ExprId, ExprId),
    Call(ExprId, Vec<ExprId>),
    Index(ExprId, ExprId),
    Member {
        base: ExprId,
        arrow: bool,
        name: TokenId,
    },
    Cast(Type, ExprId),
    /// `T(arguments)`, `T{arguments}`, and the parenthesised initialiser of a variable.
    Construct(Type, Vec<ExprId>),
    /// `(T){...}`
    CompoundLiteral(Type, ExprId),
    List(Vec<ExprId>),
    Designated(Vec<Designator>, ExprId),
    SizeOfType(Type),
    SizeOf(ExprId),
    /// `alignof`, `noexcept`, `sizeof...`, a trait that the compiler has built in, and the like.
    Unevaluated,
    /// `new` and `delete`, with the expressions in them.
    Heap(Option<Type>, Vec<ExprId>),
    /// `typeid` and `dynamic_cast`, which need the host's run-time support.
    HostFeature,
    Throw(Option<ExprId>),
    Lambda(FunctionId),
    /// `({ ... })`
    Block(StmtId),
    /// A fold over a pack, or an `asm` statement. Either may do anything with the expressions in it.
    Opaque(Vec<ExprId>),
    /// Holds a `Name` for each name in it.
    Unread(Vec<ExprId>),
}

#[derive(Clone, Copy)]
pub enum Designator {
    Field(TokenId),
    Element(ExprId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Plus,
    Minus,
    Not,
    Complement,
    Dereference,
    Address,
    Real,
    Imaginary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    BitAnd,
    BitOr,
    BitXor,
    And,
    Or,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
    Comma,
    /// `<=>`, `.*` and `->*`
    Other,
}

impl BinaryOp {
    /// The bitwise operators and the shifts count too.
    pub fn is_arithmetic(self) -> bool {
        !(self.is_comparison() || self.is_logical() || matches!(self, Self::Comma | Self::Other))
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Less | Self::LessEqual | Self::Greater | Self::GreaterEqual | Self::Equal | Self::NotEqual)
    }

    pub fn is_logical(self) -> bool {
        matches!(self, Self::And | Self::Or)
    }

    /// The comparison that holds when the operands change places.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::LessEqual => Self::GreaterEqual,
            Self::Greater => Self::Less,
            Self::GreaterEqual => Self::LessEqual,
            other => other,
        }
    }
}

pub struct Stmt {
    pub kind: StmtKind,
    pub range: TokenRange,
}

#[derive(Clone)]
pub enum StmtKind {
    Empty,
    Expr(ExprId),
    /// Holds the variables; it may declare only types.
    Declaration(Vec<SymbolId>),
    Block(Vec<StmtId>),
    /// `head` is what stands in the parentheses: an optional statement, then the condition. A condition is an `Expr`
    /// or a `Declaration` without a semicolon.
    If {
        head: Vec<StmtId>,
        then: StmtId,
        otherwise: Option<StmtId>,
    },
    Switch {
        head: Vec<StmtId>,
        body: StmtId,
    },
    /// `for` and `while`. `head` holds the initialisation, the condition and the increment, any of them `Empty`.
    Loop {
        head: [StmtId; 3],
        body: StmtId,
    },
    DoWhile {
        body: StmtId,
        condition: StmtId,
    },
    RangeFor {
        variable: StmtId,
        range: StmtId,
        body: StmtId,
    },
    /// `name:`, `case value:` or `default:`, apart from the statement that follows.
    Label,
    Goto(TokenId),
    Break,
    Continue,
    Return(Option<ExprId>),
    Try(Vec<StmtId>),
    /// Holds an index into `Program::directives`.
    Directive(usize, Option<StmtId>),
    /// A pragma of neither model, with the statement after it.
    Pragma(Option<StmtId>),
}

pub struct Unreadable {
    pub range: TokenRange,
    /// The furthest token that reading got to.
    pub obstacle: TokenId,
}

pub struct Site {
    pub stmt: Option<StmtId>,
    pub function: Option<FunctionId>,
    pub scope: ScopeId,
    /// The types of `declare reduction`, or the type of `declare mapper`.
    pub types: Vec<Type>,
}

pub struct Symbol {
    pub name: Rc<str>,
    pub kind: SymbolKind,
    pub ty: Type,
    pub scope: ScopeId,
    /// Where the name is first declared.
    pub token: TokenId,
    /// From the first `*` or name to the end of the initialiser, in the defining declaration.
    pub declarator: TokenRange,
    pub initializer: Option<ExprId>,
    pub is_constexpr: bool,
    /// A variable that takes template arguments of its own.
    pub is_template: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Local,
    Parameter,
    Field {
        /// A bit-field has one.
        width: Option<ExprId>,
    },
    /// A variable of static storage. `defined` is false while only `extern` declarations were seen.
    Static {
        defined: bool,
        thread_local: bool,
    },
    Functions(Vec<FunctionId>),
    /// A typedef, an alias, a tag or a template's type parameter.
    Type,
    Enumerator(EnumId, Option<i128>),
    TemplateValue,
    Namespace(ScopeId),
}

impl Symbol {
    pub fn is_variable(&self) -> bool {
        self.is_automatic() || self.is_field() || self.is_static()
    }

    pub fn is_automatic(&self) -> bool {
        matches!(self.kind, SymbolKind::Local | SymbolKind::Parameter)
    }

    /// Neither a length nor an initialiser says how large it is.
    pub fn is_incomplete_array(&self) -> bool {
        self.ty.is_array() && self.ty.length().is_none() && self.initializer.is_none()
    }

    pub fn is_field(&self) -> bool {
        matches!(self.kind, SymbolKind::Field { .. })
    }

    pub fn is_static(&self) -> bool {
        matches!(self.kind, SymbolKind::Static { .. })
    }
}

/// One declaration or definition of a function.
pub struct Function {
    /// Constructors have their class's name; operators are spelt `operator+`.
    pub name: Rc<str>,
    pub kind: FunctionKind,
    pub name_token: TokenId,
    /// From the first specifier, where `__device__` may be put, to the end of the body or the declarator.
    pub range: TokenRange,
    /// Where its name starts, with any qualifier.
    pub name_start: TokenId,
    pub result: Type,
    pub parameters: Vec<Parameter>,
    pub variadic: bool,
    pub member_initializers: Vec<ExprId>,
    pub body: Option<StmtId>,
    pub record: Option<RecordId>,
    /// The function that a lambda stands in.
    pub enclosing: Option<FunctionId>,
    /// Holds the parameters.
    pub scope: ScopeId,
    /// The namespace or class that it belongs to.
    pub home: ScopeId,
    pub traits: FunctionTraits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    Plain,
    Constructor,
    Destructor,
    Conversion,
    Lambda,
}

#[derive(Clone, Copy, Default)]
pub struct FunctionTraits {
    pub is_static: bool,
    pub is_inline: bool,
    pub is_virtual: bool,
    pub is_const: bool,
    /// It stands under `extern "C"`.
    pub has_c_linkage: bool,
    /// `= default` or `= delete`
    pub is_generated: bool,
    /// The user wrote `__device__` or `__host__` on it.
    pub is_marked: bool,
}

#[derive(Clone)]
pub struct Parameter {
    pub symbol: Option<SymbolId>,
    pub ty: Type,
    pub range: TokenRange,
    pub default: Option<ExprId>,
}

pub struct Record {
    pub tag: Option<Rc<str>>,
    /// `struct`, `class` or `union`
    pub keyword: TokenId,
    /// From the keyword to the closing brace and its attributes.
    pub definition: Option<TokenRange>,
    pub scope: ScopeId,
    pub bases: Vec<Type>,
    pub fields: Vec<SymbolId>,
    pub methods: Vec<FunctionId>,
}

#[derive(Default)]
pub struct Enum {
    pub tag: Option<Rc<str>>,
    /// From the underlying type, if that is given, to the closing brace.
    pub body: Option<TokenRange>,
    /// Those before the tag, and those after the body.
    pub attributes: [TokenRange; 2],
    pub first: Option<SymbolId>,
}

#[derive(Clone)]
pub struct TypeMention {
    pub range: TokenRange,
    pub ty: Type,
}

#[derive(Default)]
pub struct Scope {
    pub parent: Option<ScopeId>,
    pub kind: ScopeKind,
    pub names: HashMap<Rc<str>, SymbolId>,
    pub tags: HashMap<Rc<str>, SymbolId>,
    /// Base classes, and namespaces whose names are visible here.
    pub uses: Vec<ScopeId>,
}

#[derive(Clone, Default)]
pub enum ScopeKind {
    #[default]
    Block,
    /// The file has no name, and neither has an anonymous namespace.
    Namespace(Option<Rc<str>>),
    Record(RecordId),
    Template(Vec<TemplateParameter>),
}

#[derive(Clone)]
pub struct TemplateParameter {
    pub name: Rc<str>,
    pub kind: TemplateParameterKind,
    pub pack: bool,
    /// What stands before its name.
    pub head: TokenRange,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TemplateParameterKind {
    Type,
    Value,
    Template,
}
