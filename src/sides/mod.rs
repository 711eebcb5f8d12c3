//! Code that differs between the host and the device, through the device's macros or `begin declare variant`.
//!
//! All later stages work on one text. So where the sides differ, a body becomes
//! `if (OFFRAMP_IN_KERNEL) { the device's } else { the host's }`, as splices for another reading of the file.

mod macros;
mod variants;

use std::collections::HashMap;

use crate::diagnostic::Diagnostic;
use crate::preprocess::{Splices, TokenId, TokenRange, Unit, Word};
use crate::syntax::{Function, FunctionId, IN_KERNEL, Program, StmtId, StmtKind, SymbolId};
use variants::Choices;

/// The macros that the vendor's own OpenMP compilers define for the device, if the file tests any.
pub fn tested_macros(unit: &Unit) -> Vec<&'static str> {
    let names: &[&str] = if unit.is_for_amd { &["__AMDGCN__", "__AMDGPU__"] } else { &["__NVPTX__"] };
    let is_tested = names.iter().any(|&name| unit.macros.tested_undefined.contains(name));
    if is_tested { names.into() } else { Vec::new() }
}

/// `device` is the file as read with `tested_macros`. The warning says why device code has to do without them.
pub fn merge(host: &Program, device: Option<&Program>) -> (Splices, Option<Diagnostic>) {
    if let Some(device) = device {
        let merger = Merger::run(host, device);
        return match macros::obstacle(host, device, &merger.copied) {
            None => (merger.splices, None),
            warning => (Merger::run(host, host).splices, warning),
        };
    }
    (if variants::blocks(host).is_empty() { Splices::new() } else { Merger::run(host, host).splices }, None)
}

struct Merger<'p> {
    host: &'p Program<'p>,
    device: &'p Program<'p>,
    splices: Splices,
    /// The device's tokens that the splices hold.
    copied: Vec<TokenRange>,
}

impl<'p> Merger<'p> {
    fn run(host: &'p Program<'p>, device: &'p Program<'p>) -> Self {
        let mut merger = Self { host, device, splices: Splices::new(), copied: Vec::new() };
        let (on_host, on_device) = (Choices::of(host, false), Choices::of(device, true));
        for token in on_host.dropped.iter().flat_map(|range| range.ids()) {
            merger.splices.entry(token).or_default().is_dropped = true;
        }
        for (key, group) in &on_host.groups {
            let theirs = on_device.groups.get(key).and_then(|group| group.chosen);
            merger.function(group.kept, group.chosen.unwrap_or(group.kept), theirs);
        }
        merger
    }

    /// `kept` stays in the file, and gets the bodies of the other two.
    fn function(&mut self, kept: FunctionId, own: FunctionId, theirs: Option<FunctionId>) {
        let (host, device) = (self.host, self.device);
        let (Some(body), Some(own_body)) = (host[kept].body, host[own].body) else { return };
        let inside = |program: &Program, body: StmtId| {
            TokenRange::new(program[body].range.start + 1, program[body].range.end - 1)
        };
        let braces = host[body].range;
        if let Some((theirs, their_body)) = theirs.and_then(|theirs| Some((theirs, device[theirs].body?))) {
            if has_region(host, body) {
                return self.statement(body, their_body);
            }
            if !own_words(host, own, own_body).eq(own_words(device, theirs, their_body)) {
                let words =
                    self.words(device, inside(device, their_body), renames(&device[theirs], host, kept), braces.start);
                self.copied.push(inside(device, their_body));
                let (opening, closing) = self.test(words, braces.start);
                self.splices.entry(braces.start).or_default().after.splice(0..0, opening);
                self.splices.entry(braces.end - 1).or_default().before.extend(closing);
            }
        }
        if own != kept {
            inside(host, body).ids().for_each(|token| self.splices.entry(token).or_default().is_dropped = true);
            let words = self.words(host, inside(host, own_body), renames(&host[own], host, kept), braces.start);
            self.splices.entry(braces.start).or_default().after.extend(words);
        }
    }

    /// A statement that holds regions.
    fn statement(&mut self, own: StmtId, theirs: StmtId) {
        let (host, device) = (self.host, self.device);
        if matches!(host[own].kind, StmtKind::Directive(index, _) if host.directives[index].is_compute()) {
            return self.region(own, theirs);
        }
        let regions = |program: &Program, stmt| {
            program.substatements(stmt).into_iter().filter(|&inner| has_region(program, inner)).collect::<Vec<_>>()
        };
        regions(host, own)
            .into_iter()
            .zip(regions(device, theirs))
            .for_each(|(own, theirs)| self.statement(own, theirs));
    }

    /// The test goes as far in as it can, where it keeps no loop from being shared out.
    fn region(&mut self, own: StmtId, theirs: StmtId) {
        let (host, device) = (self.host, self.device);
        let (range, their_range) = (host[own].range, device[theirs].range);
        if words(host, range).eq(words(device, their_range)) {
            return;
        }
        let (parts, their_parts) = (host.substatements(own), device.substatements(theirs));
        let is_whole = |(&own, &theirs): (&StmtId, &StmtId)| {
            let declares = matches!(host[own].kind, StmtKind::Declaration(_))
                || matches!(device[theirs].kind, StmtKind::Declaration(_));
            let is_statement =
                matches!(host.text(host[own].range.end - 1), ";" | "}") && host.text(host[own].range.start - 1) != "(";
            (is_statement && !declares) || words(host, host[own].range).eq(words(device, device[theirs].range))
        };
        let is_directive =
            matches!(host[own].kind, StmtKind::Directive(index, _) if host.directives[index].is_compute());
        let is_alike =
            !parts.is_empty() && parts.len() == their_parts.len() && host.first_word(own) == device.first_word(theirs);
        if is_directive || (is_alike && parts.iter().zip(&their_parts).all(is_whole)) {
            return parts.into_iter().zip(their_parts).for_each(|(own, theirs)| self.region(own, theirs));
        }
        let (opening, closing) = self.test(self.words(device, their_range, HashMap::new(), range.start), range.start);
        self.copied.push(their_range);
        let brace = |text| Word::all_of(text, host.token_span(range.start));
        self.splices.entry(range.start).or_default().before.extend(brace("{").chain(opening));
        self.splices.entry(range.end - 1).or_default().after.splice(0..0, closing.into_iter().chain(brace("}")));
    }

    /// What stands before and after the host's code.
    fn test(&self, device_code: Vec<Word>, at: TokenId) -> (Vec<Word>, Vec<Word>) {
        let (span, head) = (self.host.token_span(at), format!("if ( {IN_KERNEL} ) {{"));
        let opening = Word::all_of(&head, span).chain(device_code).chain(Word::all_of("} else {", span));
        (opening.collect(), Word::all_of("}", span).collect())
    }

    fn words(&self, from: &Program, range: TokenRange, renames: HashMap<SymbolId, &str>, at: TokenId) -> Vec<Word> {
        let anchor = self.host.token_span(at);
        let word = |token: TokenId| {
            let renamed = from.references[token].and_then(|symbol| Word::all_of(renames.get(&symbol)?, anchor).next());
            renamed.unwrap_or_else(|| Word::copy(from.unit, token, self.host.unit, anchor))
        };
        range.ids().map(word).collect()
    }
}

/// What `kept` calls the parameters of `variant`.
fn renames<'p>(variant: &Function, host: &'p Program, kept: FunctionId) -> HashMap<SymbolId, &'p str> {
    let pairs = variant.parameters.iter().zip(&host[kept].parameters);
    pairs.filter_map(|(own, other)| Some((own.symbol?, &*host[other.symbol?].name))).collect()
}

fn has_region(program: &Program, stmt: StmtId) -> bool {
    program.directives[program.directives_in(program[stmt].range)].iter().any(|directive| directive.is_compute())
}

fn words<'p>(program: &'p Program, range: TokenRange) -> impl Iterator<Item = &'p str> {
    range.ids().map(|token| program.text(token))
}

/// With the names of the parameters, since a variant may have the same body and mean something else.
fn own_words<'p>(program: &'p Program, function: FunctionId, body: StmtId) -> impl Iterator<Item = &'p str> {
    let names = program[function].parameters.iter().filter_map(|own| Some(&*program[own.symbol?].name));
    names.chain(words(program, program[body].range))
}
