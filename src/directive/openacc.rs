//! OpenACC 3.3: its directives and clauses, and what is allowed where.

use super::table::Takes::{Expressions, Nothing, Variables, Words};
use super::table::{ClauseRow, Leaf, Table, clause, leaf};
use super::vocabulary::Association::{Block, Declarative, Loop, Standalone};
use super::vocabulary::{AtomicKind, Construct, DataAction, Tag};

#[rustfmt::skip]
const LEAVES: &[Leaf] = &[
    leaf("parallel", Construct::AccParallel, Block,
        "async attach copy copyin copyout create default device_type deviceptr firstprivate if no_create num_gangs \
         num_workers present private reduction self vector_length wait"),
    leaf("serial", Construct::AccSerial, Block,
        "async attach copy copyin copyout create default device_type deviceptr firstprivate if no_create present \
         private reduction self wait"),
    leaf("kernels", Construct::AccKernels, Block,
        "async attach copy copyin copyout create default device_type deviceptr if no_create num_gangs num_workers \
         present self vector_length wait"),
    leaf("loop", Construct::AccLoop, Loop,
        "auto collapse device_type gang independent private reduction seq tile vector worker"),
    leaf("data", Construct::Data, Block,
        "async attach copy copyin copyout create default device_type deviceptr if no_create present wait"),
    leaf("enter data", Construct::EnterData, Standalone, "async attach copyin create if wait"),
    leaf("exit data", Construct::ExitData, Standalone, "async copyout delete detach finalize if wait"),
    leaf("update", Construct::Update, Standalone, "async device device_type host if if_present self wait"),
    leaf("host_data", Construct::HostData, Block, "if if_present use_device"),
    leaf("atomic", Construct::Atomic, Block, "capture read update write"),
    leaf("cache", Construct::Cache, Standalone, ""),
    leaf("declare", Construct::Declare, Declarative,
        "copy copyin copyout create device_resident deviceptr link present"),
    leaf("routine", Construct::Routine, Declarative, "bind device_type gang nohost seq vector worker"),
    leaf("wait", Construct::Wait, Standalone, "async if"),
    leaf("init", Construct::Init, Standalone, "device_num device_type if"),
    leaf("shutdown", Construct::Shutdown, Standalone, "device_num device_type if"),
    leaf("set", Construct::Set, Standalone, "default_async device_num device_type if"),
];

const fn data(names: &'static str, action: DataAction) -> ClauseRow {
    clause(names, Tag::Data(action), Variables).refusing("alwaysin alwaysout capture")
}

const CLAUSES: &[ClauseRow] = &[
    data("copy", DataAction::ToFrom).with("always"),
    data("copyin", DataAction::To).with("always readonly"),
    data("copyout", DataAction::From).with("always zero"),
    data("create", DataAction::Alloc).with("zero"),
    data("device_resident", DataAction::Alloc),
    data("delete", DataAction::Release),
    data("present", DataAction::Present),
    data("no_create", DataAction::NoCreate),
    data("attach", DataAction::Attach),
    data("detach", DataAction::Detach),
    data("device", DataAction::To).on(Construct::Update),
    data("self host", DataAction::From).on(Construct::Update),
    clause("link", Tag::Link, Variables),
    clause("deviceptr", Tag::DevicePointer, Variables),
    clause("use_device", Tag::UseDeviceAddress, Variables),
    clause("private", Tag::Private, Variables),
    clause("firstprivate", Tag::Firstprivate, Variables),
    clause("reduction", Tag::Reduction, Variables),
    clause("default", Tag::Default(None), Words).with("none present"),
    clause("if", Tag::If, Expressions),
    clause("self", Tag::RunOnHost, Expressions),
    clause("device_num", Tag::Device, Expressions),
    clause("device_type", Tag::DeviceType, Words),
    clause("bind", Tag::DeviceName, Words),
    clause("num_gangs", Tag::Teams, Expressions),
    clause("num_workers", Tag::NumWorkers, Expressions),
    clause("vector_length", Tag::VectorLength, Expressions),
    clause("collapse", Tag::Collapse, Expressions).with("force"),
    clause("tile", Tag::Tile, Expressions),
    clause("gang", Tag::Gang, Expressions).with("num dim static"),
    clause("worker", Tag::Worker, Expressions).with("num"),
    clause("vector", Tag::Vector, Expressions).with("length"),
    clause("seq", Tag::Seq, Nothing),
    clause("auto", Tag::Auto, Nothing),
    clause("independent", Tag::Independent, Nothing),
    clause("async", Tag::Async, Expressions),
    clause("wait", Tag::Wait, Expressions).with("devnum queues"),
    clause("default_async", Tag::DefaultAsync, Expressions),
    clause("finalize", Tag::Finalize, Nothing),
    clause("if_present", Tag::IfPresent, Nothing),
    clause("read", Tag::Atomic(AtomicKind::Read), Nothing),
    clause("write", Tag::Atomic(AtomicKind::Write), Nothing),
    clause("update", Tag::Atomic(AtomicKind::Update), Nothing),
    clause("capture", Tag::Capture, Nothing),
    clause("nohost", Tag::Hint, Nothing),
];

pub const TABLE: Table = Table {
    standard: "OpenACC 3.3",
    leaves: LEAVES,
    combined: &["parallel loop", "serial loop", "kernels loop"],
    clauses: CLAUSES,
    aliases: &[
        ("pcopy", "copy"),
        ("pcopyin", "copyin"),
        ("pcopyout", "copyout"),
        ("pcreate", "create"),
        ("present_or_copy", "copy"),
        ("present_or_copyin", "copyin"),
        ("present_or_copyout", "copyout"),
        ("present_or_create", "create"),
        ("dtype", "device_type"),
    ],
    unique: "async collapse default default_async device_num gang num_gangs num_workers tile vector vector_length \
             worker",
    exclusive: &[
        "seq auto",
        "auto independent",
        "seq gang",
        "seq worker",
        "seq vector",
        "read write update",
        "read write capture",
    ],
    required: &[
        (Construct::EnterData, "copyin create attach"),
        (Construct::ExitData, "copyout delete detach"),
        (Construct::Update, "self host device"),
        (Construct::HostData, "use_device"),
        (Construct::Set, "default_async device_num device_type"),
    ],
};
