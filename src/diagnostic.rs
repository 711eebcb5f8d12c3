//! Located problems. Every stage collects them and carries on, so one run reports all that it can.

use std::collections::HashSet;

use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Note,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Severity::Note => "note",
            Severity::Warning => "warning",
            Severity::Error => "error",
        }
    }
}

macro_rules! rules {
    ($($variant:ident = $name:literal, $severity:ident;)*) => {
        /// What kind of problem a diagnostic reports. The names are part of the command-line contract.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Rule {
            $($variant,)*
        }

        impl Rule {
            pub const ALL: &[Rule] = &[$(Rule::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Rule::$variant => $name,)*
                }
            }

            pub fn severity(self) -> Severity {
                match self {
                    $(Rule::$variant => Severity::$severity,)*
                }
            }
        }
    };
}

// Each has a page in `check::rules`.
rules! {
    Syntax = "syntax", Error;
    UnreadableSource = "unreadable-source", Error;
    InvalidDirective = "invalid-directive", Error;
    UnknownClause = "unknown-clause", Error;
    Unsupported = "unsupported", Error;
    HostOnly = "host-only", Error;
    ReductionNeedsBounds = "reduction-needs-bounds", Error;
    SectionOutOfBounds = "section-out-of-bounds", Error;
    DuplicateCacheVariable = "duplicate-cache-variable", Error;
    NonstandardDirective = "nonstandard-directive", Warning;
    SharedMemoryLimit = "shared-memory-limit", Warning;
    UnmappedMemberPointer = "unmapped-member-pointer", Warning;
    DeviceMismatch = "device-mismatch", Warning;
    MissingReduction = "missing-reduction", Warning;
    SharedScratch = "shared-scratch", Warning;
    CarriedDependence = "carried-dependence", Warning;
    GangDependence = "gang-dependence", Warning;
    ElementForSection = "element-for-section", Warning;
    UninitializedPrivate = "uninitialized-private", Warning;
    AccessOutsideSection = "access-outside-section", Warning;
    DataNotPresent = "data-not-present", Warning;
    MissingCopyIn = "missing-copy-in", Warning;
    MissingCopyOut = "missing-copy-out", Warning;
    MissingUpdate = "missing-update", Warning;
    CopyHasNoEffect = "copy-has-no-effect", Warning;
    UnbalancedData = "unbalanced-data", Warning;
    MissingWait = "missing-wait", Warning;
    NoDeviceVersion = "no-device-version", Warning;
    IgnoredDirective = "ignored-directive", Warning;
    BadSuppression = "bad-suppression", Warning;
    SingleTeam = "single-team", Note;
    StridedAccess = "strided-access", Note;
    TransferInLoop = "transfer-in-loop", Note;
    UnusedTransfer = "unused-transfer", Note;
    IncompleteSource = "incomplete-source", Note;
    Remark = "remark", Note;
}

impl Rule {
    /// Whether translation is still right when `--allow` silences the rule.
    pub fn may_be_allowed(self) -> bool {
        self.severity() != Severity::Error || matches!(self, Rule::DuplicateCacheVariable | Rule::SectionOutOfBounds)
    }

    /// The error is a message for the user.
    pub fn named(name: &str) -> Result<Self, String> {
        Rule::ALL.iter().copied().find(|rule| rule.name() == name).ok_or_else(|| {
            let distances = Rule::ALL.iter().map(|rule| (strsim::osa_distance(name, rule.name()), rule.name()));
            match distances.min().filter(|&(distance, _)| distance <= name.len() / 3) {
                Some((_, likely)) => format!("there is no rule `{name}`; did you mean `{likely}`?"),
                None => format!("there is no rule `{name}`; `offramp explain` lists the rules"),
            }
        })
    }
}

/// What lies behind a diagnostic, where a later stage must tell it from others of its rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The `#if`, `#else` and `#endif` lines do not pair up.
    UnbalancedConditional,
    /// A directive stands in code that was not understood.
    UnreadCode,
    /// The statement after a directive is not of the kind that it applies to.
    WrongStatement,
    /// A directive and its `end` directive do not pair up.
    UnmatchedEnd,
    UndeclaredVariable,
    UndeclaredMapper,
    UndeclaredReduction,
    /// A `routine` directive lacks its function, or a function its directive.
    UndeclaredRoutine,
    /// An `#include` led nowhere.
    MissingHeader,
    /// `a[n]` stands for `a[0:n]`, as nvc allows.
    ElementForSection,
    /// The flags leave the directive's model off.
    ModelOff,
    /// The statement is none that `atomic` allows.
    AtomicForm,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub rule: Rule,
    pub severity: Severity,
    pub cause: Option<Cause>,
    pub span: Span,
    pub message: String,
    /// Other places that explain the problem.
    pub labels: Vec<(Span, String)>,
    pub help: Option<String>,
    /// Replacements that together remove the fault and are safe to make unseen.
    pub fix: Vec<(Span, String)>,
}

impl Diagnostic {
    pub fn new(rule: Rule, span: Span, message: impl Into<String>) -> Self {
        let (labels, fix) = (Vec::new(), Vec::new());
        Self { rule, severity: rule.severity(), cause: None, span, message: message.into(), labels, help: None, fix }
    }

    /// Every place that it points at.
    pub fn places(&self) -> impl Iterator<Item = Span> {
        std::iter::once(self.span).chain(self.labels.iter().map(|&(span, _)| span))
    }

    pub fn because(self, cause: Cause) -> Self {
        Self { cause: Some(cause), ..self }
    }

    pub fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push((span, text.into()));
        self
    }

    pub fn label_if(self, span: Option<Span>, text: &str) -> Self {
        span.into_iter().fold(self, |found, span| found.label(span, text))
    }

    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.help = Some(text.into());
        self
    }

    pub fn fix(mut self, span: Span, text: impl Into<String>) -> Self {
        self.fix.push((span, text.into()));
        self
    }
}

/// Whether reading stopped early, so that nothing can be said of the source, not even that it has no directives.
pub fn is_cut_short(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().any(|found| found.rule == Rule::UnreadableSource)
}

/// Drops what is repeated, and puts the rest in order.
pub fn tidy(diagnostics: &mut Vec<Diagnostic>) {
    let mut seen = HashSet::new();
    let place = |found: &Diagnostic| (found.span.file.0, found.span.start);
    diagnostics.retain(|found| seen.insert((place(found), found.message.clone())));
    diagnostics.sort_by_key(place);
}
