//! A type as text, built up by the rules of C's declarators.

use crate::syntax::Qualifiers;

/// A type as the text before and after a declared name.
#[derive(Clone)]
pub struct Spelling {
    before: String,
    after: String,
}

impl Spelling {
    pub fn plain(name: impl Into<String>) -> Self {
        Self { before: name.into(), after: String::new() }
    }

    pub fn declare(&self, name: &str) -> String {
        let gap = if name.is_empty() || self.before.ends_with(['*', '&', '(']) { "" } else { " " };
        format!("{}{gap}{name}{}", self.before, self.after)
    }

    /// As a template's argument.
    pub fn id(&self) -> String {
        self.declare("")
    }

    fn indirect(self, sign: &str) -> Self {
        let gap = if self.before.ends_with(['*', '(']) { "" } else { " " };
        match self.after.starts_with(['[', '(']) {
            true => Self { before: format!("{}{gap}({sign}", self.before), after: format!("){}", self.after) },
            false => Self { before: format!("{}{gap}{sign}", self.before), ..self },
        }
    }

    pub fn pointer(self) -> Self {
        self.indirect("*")
    }

    pub fn reference(self) -> Self {
        self.indirect("&")
    }

    pub fn array(self, length: &str) -> Self {
        Self { after: format!("[{length}]{}", self.after), ..self }
    }

    /// A function that returns this type.
    pub fn function(self, parameters: &str) -> Self {
        Self { after: format!("({parameters}){}", self.after), ..self }
    }

    /// For a pointer or a reference.
    pub fn restricted(self) -> Self {
        let gap = if self.before.ends_with(['*', '&']) { "" } else { " " };
        Self { before: format!("{}{gap}__restrict__", self.before), ..self }
    }

    /// For anything but an array.
    pub fn constant(self) -> Self {
        let is_pointer = self.before.ends_with('*');
        self.qualified(Qualifiers { constant: true, ..Qualifiers::default() }, is_pointer)
    }

    pub fn qualified(self, qualifiers: Qualifiers, is_pointer: bool) -> Self {
        let words = [(qualifiers.constant, "const"), (qualifiers.volatile, "volatile")];
        words.into_iter().filter(|word| word.0).fold(self, |Self { before, after }, (_, word)| {
            let gap = if before.ends_with('*') { "" } else { " " };
            Self { before: if is_pointer { format!("{before}{gap}{word}") } else { format!("{word} {before}") }, after }
        })
    }

    pub fn wrapped_in(&self, template: &str) -> Self {
        Self::plain(format!("offramp::{template}<{}>", self.id()))
    }
}

#[cfg(test)]
mod tests {
    use super::Spelling;

    fn int() -> Spelling {
        Spelling::plain("int")
    }

    #[test]
    fn pointers_to_arrays_and_functions_need_parentheses() {
        assert_eq!(int().pointer().array("4").declare("a"), "int *a[4]");
        assert_eq!(int().array("4").pointer().declare("a"), "int (*a)[4]");
        assert_eq!(int().array("4").array("2").reference().id(), "int (&)[2][4]");
        assert_eq!(int().function("...").pointer().array("2").declare("a"), "int (*a[2])(...)");
    }

    #[test]
    fn a_qualifier_applies_to_the_outermost_level() {
        assert_eq!(int().constant().pointer().declare("p"), "const int *p");
        assert_eq!(int().pointer().constant().declare("p"), "int *const p");
        assert_eq!(int().pointer().constant().restricted().declare("p"), "int *const __restrict__ p");
        assert_eq!(int().array("4").pointer().restricted().declare("p"), "int (*__restrict__ p)[4]");
    }
}
