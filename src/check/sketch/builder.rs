//! Builds a sketch node by node, for the readers of all languages.

use std::collections::HashMap;
use std::hash::Hash;
use std::rc::Rc;

use super::arguments;
use super::directive::Directive;
use super::node::{Access, Counter, Guard, Jump, Node, NodeKind, Part, Procedure, ProcedureId, Target, Use};
use super::query::{Index, Sketch, Traits};
use super::variable::{Form, Formula, Member, NodeId, Storage, Variable, VariableId};
use crate::directive::{Construct, Model};
use crate::source::{FileId, SourceMap, Span};

pub struct Builder<'s> {
    pub sketch: Sketch<'s>,
    open: Option<NodeId>,
    members: HashMap<(VariableId, Rc<str>), VariableId>,
}

/// The procedures to sketch, numbered in the order in which they were found.
pub struct Worklist<Key> {
    pub keys: Vec<Key>,
    numbers: HashMap<Key, ProcedureId>,
}

impl<Key: Copy + Eq + Hash> Worklist<Key> {
    pub fn new() -> Self {
        Self { keys: Vec::new(), numbers: HashMap::new() }
    }

    pub fn add(&mut self, key: Key) -> ProcedureId {
        *self.numbers.entry(key).or_insert_with(|| {
            self.keys.push(key);
            self.keys.len() - 1
        })
    }
}

impl<'s> Builder<'s> {
    pub fn new(sources: &'s SourceMap, traits: Traits) -> Self {
        let nowhere = Span { file: FileId(0), start: 0, end: 0 };
        let default_device = Variable::new("the default device".into(), nowhere, Storage::ByValue, Form::Scalar);
        let (nodes, procedures, variables) = (Vec::new(), Vec::new(), vec![default_device]);
        let sketch = Sketch { sources, traits, nodes, procedures, variables, index: Index::default() };
        Self { sketch, open: None, members: HashMap::new() }
    }

    pub fn variable(&mut self, variable: Variable) -> VariableId {
        self.sketch.variables.push(variable);
        VariableId(self.sketch.variables.len() - 1)
    }

    pub fn variable_mut(&mut self, variable: VariableId) -> &mut Variable {
        &mut self.sketch.variables[variable.0]
    }

    /// The variable that stands for the part of another that `holder` selects.
    pub fn member(&mut self, holder: &Access, form: Form, span: Span) -> VariableId {
        let is_per_element = holder.subscripts.iter().any(|subscript| *subscript != Some(Formula::default()));
        let key = (holder.variable, format!("{}{}", if is_per_element { "[]" } else { "" }, holder.field).into());
        if let Some(&known) = self.members.get(&key) {
            return known;
        }
        let owner = &self.sketch[holder.variable];
        let is_per_element = is_per_element || owner.is_per_element();
        let storage = if owner.form == Form::Pointer { Storage::Global } else { owner.storage };
        let member = Some(Member { owner: holder.variable, path: holder.field.clone(), is_per_element });
        let name = self.sketch.sources.text(span).into();
        let variable = Variable { member, declared_at: owner.declared_at, ..Variable::new(name, span, storage, form) };
        let variable = self.variable(variable);
        self.members.insert(key, variable);
        variable
    }

    /// The variable is declared where the next node will stand.
    pub fn declare(&mut self, variable: VariableId) {
        self.variable_mut(variable).declared_at = Some(self.sketch.nodes.len());
    }

    pub fn add(&mut self, kind: NodeKind, span: Span) -> NodeId {
        let id = self.sketch.nodes.len();
        self.sketch.nodes.push(Node { kind, span, parent: self.open, end: id + 1 });
        id
    }

    pub fn access(&mut self, access: Access, span: Span) {
        self.add(NodeKind::Access(access), span);
    }

    /// Marks the accesses that have been added since the node `first`.
    pub fn note_bounds(&mut self, first: NodeId) {
        for node in &mut self.sketch.nodes[first..] {
            if let NodeKind::Access(access) = &mut node.kind {
                access.is_bound = true;
            }
        }
    }

    /// For code that is not understood, and may mean a pointer or its target.
    pub fn access_whole(&mut self, variable: VariableId, kind: Use, span: Span) {
        for part in [Part::Handle, Part::Data] {
            self.access(Access::new(variable, part, kind), span);
        }
    }

    pub fn jump(&mut self, jump: Jump, span: Span) {
        self.add(NodeKind::Jump(jump), span);
    }

    /// Adds a node that holds those that follow, up to the matching `close`.
    pub fn open(&mut self, kind: NodeKind, span: Span) -> NodeId {
        let id = self.add(kind, span);
        self.open = Some(id);
        id
    }

    pub fn close(&mut self) {
        let Some(open) = self.open else { return };
        self.sketch.nodes[open].end = self.sketch.nodes.len();
        self.open = self.sketch.nodes[open].parent;
    }

    pub fn open_procedure(
        &mut self,
        span: Span,
        parameters: Vec<Option<VariableId>>,
        is_main: bool,
        may_be_routine: bool,
    ) {
        let node = self.open(NodeKind::Procedure(self.sketch.procedures.len()), span);
        self.sketch.procedures.push(Procedure { node, parameters, is_main, may_be_routine });
    }

    pub fn is_in_region(&self) -> bool {
        self.open.is_some_and(|open| self.sketch.region_of(open).is_some())
    }

    /// Opens a compute construct that nobody wrote. `head` stands for its directive.
    pub fn open_implied_region(&mut self, name: &str, head: Span, span: Span) {
        let directive = Directive::new(Model::OpenAcc, vec![Construct::AccKernels], name.into(), head);
        self.open(NodeKind::Directive(Box::new(Directive { is_editable: false, depth: 0, ..directive })), span);
    }

    /// `head` is where the counter is written.
    pub fn open_loop(&mut self, counter: Option<Counter>, span: Span, head: Span) {
        let write = counter.as_ref().map(|counter| Access::new(counter.variable, Part::Data, Use::Write));
        self.open(NodeKind::Loop(counter), span);
        write.into_iter().for_each(|write| self.access(write, head));
    }

    /// Opens a choice, and its first arm.
    pub fn open_choice(&mut self, guard: Guard, span: Span) {
        self.open(NodeKind::Choice, span);
        self.open(NodeKind::Arm(guard), span);
    }

    pub fn next_arm(&mut self, guard: Guard, span: Span) {
        self.close();
        self.open(NodeKind::Arm(guard), span);
    }

    pub fn close_choice(&mut self) {
        self.close();
        self.close();
    }

    pub fn finish(self) -> Sketch<'s> {
        let mut sketch = self.sketch;
        sketch.index.uses = vec![Vec::new(); sketch.variables.len()];
        sketch.index.unstructured = sketch.index.uses.clone();
        for (id, node) in sketch.nodes.iter().enumerate() {
            match &node.kind {
                NodeKind::Access(access) => sketch.index.uses[access.variable.0].push(id),
                NodeKind::Label => sketch.index.labels.push(id),
                NodeKind::Jump(_) => sketch.index.jumps.push(id),
                NodeKind::Directive(directive) => {
                    sketch.index.directives.push(id);
                    for item in directive.items.iter().filter(|_| directive.is_unstructured()) {
                        let known = &mut sketch.index.unstructured[item.variable.0];
                        known.extend((known.last() != Some(&id)).then_some(id));
                    }
                }
                NodeKind::Call(call) if !matches!(call.target, Target::Library { .. }) => {
                    sketch.index.opaque_calls.push(id)
                }
                _ => {}
            }
        }
        let outlives = |&(id, directive): &(NodeId, &Directive)| {
            directive.has(Construct::EnterData) || (directive.has(Construct::Data) && sketch.calls_user_code(id))
        };
        sketch.index.outliving = sketch.directives().filter(outlives).map(|(id, _)| id).collect();
        arguments::resolve(&mut sketch);
        sketch.index.changes = sketch.uses_of_values(|kind| kind != Use::Read);
        sketch.index.escapes = sketch.uses_of_values(|kind| kind == Use::Escape);
        sketch.drop_modified_counters();
        sketch
    }
}

/// `field` with one more member.
pub fn extended(field: &str, name: &str) -> Rc<str> {
    if field.is_empty() { name.into() } else { format!("{field}.{name}").into() }
}

/// Whether a routine puts data on the device, or gives out memory that the device can reach.
pub fn maps_data(routine: &str) -> bool {
    const STEMS: &str = "acc_copyin acc_pcopyin acc_present_or acc_create acc_pcreate acc_attach acc_map_data acc_malloc \
        acc_memcpy acc_deviceptr omp_target_alloc omp_target_associate omp_target_memcpy omp_get_mapped_ptr omp_alloc \
        omp_aligned_alloc llvm_omp_target_alloc cudaMalloc cudaHost hipMalloc hipHost";
    routine.len() > 8 && STEMS.split_whitespace().any(|stem| routine.starts_with(stem))
}
