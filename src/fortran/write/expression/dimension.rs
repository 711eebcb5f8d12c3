//! The `dim` arguments of intrinsics. One that is not a constant picks among what each dimension would give.

use super::writer::Expressions;
use crate::fortran::error::{Result, invalid, unsupported};
use crate::fortran::read::Attribute;
use crate::fortran::resolve::Value;
use crate::fortran::write::cxx::{Index, Text};

/// One dimension of an array.
pub struct Along {
    /// From zero.
    which: Index,
    rank: usize,
}

impl Along {
    /// With no argument, the first.
    pub fn new(writer: &mut Expressions, given: Option<&Value>, rank: usize) -> Result<Self> {
        let Some(given) = given.filter(|given| rank > 1 || writer.resolver.integer(given).is_some()) else {
            return Ok(Self { which: 0.into(), rank });
        };
        if writer.resolver.variable_has(given, Attribute::Optional) {
            return Err(unsupported(given.span, "an optional argument as `dim`"));
        }
        let which = writer.index(given, &[])?.minus(&1.into());
        match which.constant() {
            Some(number) if !(0..rank as i64).contains(&number) => {
                Err(invalid(given.span, "the array has no such dimension"))
            }
            _ => Ok(Self { which, rank }),
        }
    }

    /// What `list_for` gives for it.
    fn list(&self, list_for: impl Fn(usize) -> Vec<Index>) -> Vec<Index> {
        let lists: Vec<_> = (0..self.rank).map(list_for).collect();
        let column = |at: usize| picked(&self.which, &lists.iter().map(|list| list[at].clone()).collect::<Vec<_>>());
        (0..lists.first().map_or(0, Vec::len)).map(column).collect()
    }

    /// Its entry in a list that has one for each dimension.
    pub fn own(&self, list: &[Index]) -> Index {
        picked(&self.which, list)
    }

    /// The other entries.
    pub fn others(&self, list: &[Index]) -> Vec<Index> {
        self.list(|at| [&list[..at], &list[at + 1..]].concat())
    }

    /// The inverse of those two.
    pub fn joined(&self, own: &Index, others: &[Index]) -> Vec<Index> {
        self.list(|at| [&others[..at], std::slice::from_ref(own), &others[at..]].concat())
    }
}

pub fn picked(which: &Index, list: &[Index]) -> Index {
    let known = which.constant().and_then(|at| list.get(usize::try_from(at).ok()?)).cloned();
    let varies = which.varies || list.iter().any(|own| own.varies);
    known.unwrap_or_else(|| Index::of(&Text::library("pick", &[std::slice::from_ref(which), list].concat()), varies))
}

/// That of a reducing intrinsic.
pub fn dim_argument<'v>(name: &str, arguments: &'v [Option<Value>]) -> Option<&'v Value> {
    arguments[if name == "findloc" { 2 } else { 1 }].as_ref()
}
