//! Which rules `--allow` silences, and which `--deny` makes errors.

use crate::diagnostic::{Rule, Severity};

#[derive(Default)]
pub struct Policy {
    pub allowed: Vec<Rule>,
    pub denied: Vec<Rule>,
    denies_warnings: bool,
}

impl Policy {
    /// `warnings` stands for all of them in `deny`. The error is a message for the user.
    pub fn new(allow: &[String], deny: &[String]) -> Result<Self, String> {
        let allowed = allow.iter().map(|name| Rule::named(name)).collect::<Result<Vec<_>, _>>()?;
        let named = deny.iter().filter(|name| *name != "warnings");
        let denied = named.map(|name| Rule::named(name)).collect::<Result<Vec<_>, _>>()?;
        if let Some(rule) = denied.iter().find(|rule| allowed.contains(rule)) {
            return Err(format!("`{}` is both allowed and denied", rule.name()));
        }
        Ok(Self { denies_warnings: denied.len() < deny.len(), allowed, denied })
    }

    /// What this one says of a rule by name overrides the `other`.
    pub fn over(&self, other: &Self) -> Self {
        let is_open = |rule: &&Rule| !self.allowed.contains(rule) && !self.denied.contains(rule);
        let joined = |own: &[Rule], others: &[Rule]| own.iter().chain(others.iter().filter(is_open)).copied().collect();
        Self {
            allowed: joined(&self.allowed, &other.allowed),
            denied: joined(&self.denied, &other.denied),
            denies_warnings: self.denies_warnings || other.denies_warnings,
        }
    }

    pub fn denies(&self, rule: Rule) -> bool {
        self.denied.contains(&rule) || (self.denies_warnings && rule.severity() == Severity::Warning)
    }
}
