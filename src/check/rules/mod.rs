//! One rule a file. The text at the top of each is the page that `offramp explain` prints.
//!
//! A new rule needs its name in `diagnostic.rs`, its file, and here a `mod` line and a row of `rules!`.

mod access_outside_section;
mod bad_suppression;
mod carried_dependence;
mod copy_has_no_effect;
mod data_not_present;
mod device_mismatch;
mod duplicate_cache_variable;
mod element_for_section;
mod gang_dependence;
mod host_only;
mod ignored_directive;
mod incomplete_source;
mod invalid_directive;
mod missing_copy_in;
mod missing_copy_out;
mod missing_reduction;
mod missing_update;
mod missing_wait;
mod no_device_version;
mod nonstandard_directive;
mod reduction_needs_bounds;
mod remark;
mod section_out_of_bounds;
mod shared_memory_limit;
mod shared_scratch;
mod single_team;
mod strided_access;
mod syntax;
mod transfer_in_loop;
mod unbalanced_data;
mod uninitialized_private;
mod unknown_clause;
mod unmapped_member_pointer;
mod unreadable_source;
mod unsupported;
mod unused_transfer;

use super::analysis::copies::{self, Fault, Finding};
use super::analysis::races::{self, Race};
use super::sketch::Sketch;
use crate::diagnostic::{Diagnostic, Rule};

/// What the rules judge.
pub struct Facts<'s> {
    sketch: &'s Sketch<'s>,
    races: Vec<Race>,
    findings: Vec<Finding>,
}

impl Facts<'_> {
    fn findings_of(&self, fault: Fault) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(move |found| found.fault == fault)
    }
}

macro_rules! rules {
    (judged here { $($rule:ident => $module:ident,)* } judged elsewhere { $($other:ident => $page:ident,)* }) => {
        /// The diagnostics of every rule. Where two describe one fault, the better comes first.
        pub fn run(sketch: &Sketch) -> Vec<Diagnostic> {
            let facts = Facts { sketch, races: races::find(sketch), findings: copies::follow(sketch) };
            let mut found = Vec::new();
            $($module::check(&facts, &mut found);)*
            found
        }

        fn source(rule: Rule) -> &'static str {
            match rule {
                $(Rule::$rule => include_str!(concat!(stringify!($module), ".rs")),)*
                $(Rule::$other => include_str!(concat!(stringify!($page), ".rs")),)*
            }
        }
    };
}

rules! {
    judged here {
        UnknownClause => unknown_clause,
        InvalidDirective => invalid_directive,
        NonstandardDirective => nonstandard_directive,
        ReductionNeedsBounds => reduction_needs_bounds,
        SectionOutOfBounds => section_out_of_bounds,
        ElementForSection => element_for_section,
        DuplicateCacheVariable => duplicate_cache_variable,
        DeviceMismatch => device_mismatch,
        IgnoredDirective => ignored_directive,
        UnmappedMemberPointer => unmapped_member_pointer,
        UninitializedPrivate => uninitialized_private,
        MissingReduction => missing_reduction,
        SharedScratch => shared_scratch,
        CarriedDependence => carried_dependence,
        DataNotPresent => data_not_present,
        AccessOutsideSection => access_outside_section,
        MissingWait => missing_wait,
        CopyHasNoEffect => copy_has_no_effect,
        MissingCopyIn => missing_copy_in,
        MissingCopyOut => missing_copy_out,
        MissingUpdate => missing_update,
        UnbalancedData => unbalanced_data,
        NoDeviceVersion => no_device_version,
        SingleTeam => single_team,
        StridedAccess => strided_access,
        TransferInLoop => transfer_in_loop,
        UnusedTransfer => unused_transfer,
    }
    judged elsewhere {
        Syntax => syntax,
        UnreadableSource => unreadable_source,
        Unsupported => unsupported,
        HostOnly => host_only,
        SharedMemoryLimit => shared_memory_limit,
        GangDependence => gang_dependence,
        BadSuppression => bad_suppression,
        IncompleteSource => incomplete_source,
        Remark => remark,
    }
}

/// The rule's page, in Markdown. Its first paragraph sums it up.
pub fn page(rule: Rule) -> String {
    let lines = source(rule).lines().map_while(|line| line.strip_prefix("//!"));
    lines.map(|line| format!("{}\n", line.strip_prefix(' ').unwrap_or(line))).collect()
}
