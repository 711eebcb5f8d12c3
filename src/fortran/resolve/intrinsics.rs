//! The intrinsic procedures: their arguments, and the type and rank of their results.

use super::calls::{Actual, arrange};
use super::constant::Scalar;
use super::expression::elemental_rank;
use super::resolver::Resolver;
use super::ty::Ty;
use super::value::{ANY_RANK, Family, Value, ValueKind};
use crate::diagnostic::{Diagnostic, Rule};
use crate::fortran::error::{Result, unsupported};
use crate::fortran::read::Class;
use crate::source::Span;

#[derive(Clone, Copy)]
enum Returns {
    /// The type of the first argument.
    Same,
    /// The common type of the required arguments, to which they are converted.
    Common,
    /// This class, with the kind of the `kind` argument or the default one.
    Class(Class),
    /// A real with the kind of the first argument.
    Part,
    Double,
    Mold,
    /// Holds the length, if it is the same for all arguments.
    String(Option<u64>),
    /// A type of an intrinsic module, after that module.
    Record(&'static str, &'static str),
    /// An integer as wide as an address.
    Size,
}

const INTEGER: Returns = Returns::Class(Class::Integer);
const LOGICAL: Returns = Returns::Class(Class::Logical);

/// Names, their dummies (optional ones after `|`), the family and the result.
const TABLE: &[(&str, &str, Family, Returns)] = &[
    (
        "sqrt exp log log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh erf erfc erfc_scaled gamma \
         log_gamma fraction spacing rrspacing bessel_j0 bessel_j1 bessel_y0 bessel_y1",
        "x",
        Family::Elemental,
        Returns::Same,
    ),
    ("conjg", "z", Family::Elemental, Returns::Same),
    ("abs", "a", Family::Elemental, Returns::Part),
    ("aimag", "z", Family::Elemental, Returns::Part),
    ("atan2", "y x", Family::Elemental, Returns::Common),
    ("hypot dim", "x y", Family::Elemental, Returns::Common),
    ("mod modulo", "a p", Family::Elemental, Returns::Common),
    ("sign", "a b", Family::Elemental, Returns::Common),
    ("dprod", "x y", Family::Elemental, Returns::Double),
    ("aint anint", "a | kind", Family::Elemental, Returns::Same),
    ("int nint floor ceiling", "a | kind", Family::Elemental, INTEGER),
    ("real", "a | kind", Family::Elemental, Returns::Class(Class::Real)),
    ("dble", "a", Family::Elemental, Returns::Double),
    ("cmplx dcmplx", "x | y kind", Family::Elemental, Returns::Class(Class::Complex)),
    ("logical", "l | kind", Family::Elemental, LOGICAL),
    ("merge", "tsource fsource mask", Family::Elemental, Returns::Same),
    ("scale set_exponent", "x i", Family::Elemental, Returns::Same),
    ("nearest", "x s", Family::Elemental, Returns::Same),
    ("exponent", "x", Family::Elemental, INTEGER),
    ("isnan ieee_is_nan ieee_is_finite ieee_is_normal ieee_is_negative ieee_signbit", "x", Family::Elemental, LOGICAL),
    ("ieee_unordered", "x y", Family::Elemental, LOGICAL),
    ("ieee_copy_sign ieee_next_after", "x y", Family::Elemental, Returns::Same),
    ("ieee_rem", "x y", Family::Elemental, Returns::Common),
    ("ieee_logb ieee_rint", "x", Family::Elemental, Returns::Same),
    ("ieee_scalb", "x i", Family::Elemental, Returns::Same),
    ("ieee_class", "x", Family::Elemental, Returns::Record("ieee_arithmetic", "ieee_class_type")),
    ("ieee_value", "x class", Family::Elemental, Returns::Same),
    ("iand ior ieor", "i j", Family::Elemental, Returns::Common),
    ("merge_bits", "i j mask", Family::Elemental, Returns::Common),
    ("not", "i", Family::Elemental, Returns::Same),
    ("ishft shiftl shiftr shifta", "i shift", Family::Elemental, Returns::Same),
    ("ishftc", "i shift | size", Family::Elemental, Returns::Same),
    ("dshiftl dshiftr", "i j shift", Family::Elemental, Returns::Same),
    ("ibset ibclr", "i pos", Family::Elemental, Returns::Same),
    ("ibits", "i pos len", Family::Elemental, Returns::Same),
    ("btest", "i pos", Family::Elemental, LOGICAL),
    ("bge bgt ble blt", "i j", Family::Elemental, LOGICAL),
    ("popcnt poppar leadz trailz", "i", Family::Elemental, INTEGER),
    ("maskl maskr", "i | kind", Family::Elemental, INTEGER),
    ("adjustl adjustr", "string", Family::Elemental, Returns::Same),
    ("trim", "string", Family::Elemental, Returns::String(None)),
    ("repeat", "string ncopies", Family::Elemental, Returns::String(None)),
    ("char achar", "i | kind", Family::Elemental, Returns::String(Some(1))),
    ("ichar iachar", "c | kind", Family::Elemental, INTEGER),
    ("len_trim", "string | kind", Family::Elemental, INTEGER),
    ("index", "string substring | back kind", Family::Elemental, INTEGER),
    ("scan verify", "string set | back kind", Family::Elemental, INTEGER),
    ("lge lgt lle llt", "string_a string_b", Family::Elemental, LOGICAL),
    ("len", "string | kind", Family::Inquiry, INTEGER),
    ("c_loc", "x", Family::Address, Returns::Record("iso_c_binding", "c_ptr")),
    ("loc", "x", Family::Address, Returns::Size),
    ("c_sizeof sizeof", "x", Family::Inquiry, Returns::Size),
    ("same_type_as", "a b", Family::Inquiry, LOGICAL),
    ("extends_type_of", "a mold", Family::Inquiry, LOGICAL),
    ("is_contiguous", "array", Family::Inquiry, LOGICAL),
    ("c_associated", "c_ptr_1 | c_ptr_2", Family::Address, LOGICAL),
    ("c_f_pointer", "cptr fptr | shape", Family::Subroutine, Returns::Same),
    ("huge tiny epsilon", "x", Family::Inquiry, Returns::Same),
    ("bit_size", "i", Family::Inquiry, Returns::Same),
    ("kind digits precision range radix maxexponent minexponent", "x", Family::Inquiry, INTEGER),
    ("storage_size rank", "a | kind", Family::Inquiry, INTEGER),
    ("selected_int_kind", "r", Family::Inquiry, INTEGER),
    ("selected_real_kind", "| p r radix", Family::Inquiry, INTEGER),
    ("size lbound ubound", "array | dim kind", Family::Inquiry, INTEGER),
    ("shape", "source | kind", Family::Inquiry, INTEGER),
    ("present", "a", Family::Inquiry, LOGICAL),
    ("allocated", "| array scalar", Family::Inquiry, LOGICAL),
    ("associated", "pointer | target", Family::Inquiry, LOGICAL),
    ("sum product maxval minval iall iany iparity", "array | dim mask", Family::Reducing, Returns::Same),
    ("norm2", "x | dim", Family::Reducing, Returns::Same),
    ("any all parity", "mask | dim", Family::Reducing, Returns::Same),
    ("count", "mask | dim kind", Family::Reducing, INTEGER),
    ("maxloc minloc", "array | dim mask kind back", Family::Reducing, INTEGER),
    ("findloc", "array value | dim mask kind back", Family::Reducing, INTEGER),
    ("dot_product", "vector_a vector_b", Family::Reducing, Returns::Common),
    ("matmul", "matrix_a matrix_b", Family::Reducing, Returns::Common),
    ("transpose", "matrix", Family::Rearranging, Returns::Same),
    ("spread", "source dim ncopies", Family::Rearranging, Returns::Same),
    ("reshape", "source shape | pad order", Family::Rearranging, Returns::Same),
    ("pack", "array mask | vector", Family::Rearranging, Returns::Same),
    ("unpack", "vector mask field", Family::Rearranging, Returns::Same),
    ("cshift", "array shift | dim", Family::Rearranging, Returns::Same),
    ("eoshift", "array shift | boundary dim", Family::Rearranging, Returns::Same),
    ("transfer", "source mold | size", Family::Rearranging, Returns::Mold),
    ("mvbits", "from frompos len to topos", Family::Subroutine, Returns::Same),
];

/// Each generic name with its specific and older ones.
const SPECIFICS: &str = "abs iabs dabs cabs cdabs zabs; sqrt dsqrt csqrt cdsqrt zsqrt; exp dexp cexp cdexp zexp; \
    log alog dlog clog cdlog zlog; log10 alog10 dlog10; sin dsin csin; cos dcos ccos; tan dtan; asin dasin; acos dacos; \
    atan datan; atan2 datan2; sinh dsinh; cosh dcosh; tanh dtanh; erf derf; erfc derfc; gamma dgamma; log_gamma lgamma; \
    aimag dimag imag; conjg dconjg; mod amod dmod; sign isign dsign; dim idim ddim; aint dint; anint dnint; nint idnint; \
    int ifix idint; real float sngl; dble dfloat dreal; max max0 amax1 dmax1; min min0 amin1 dmin1; iand and; ior or; \
    ieor xor; shiftl lshift; shifta rshift";

const HOST_ONLY: &str = "random_number random_seed cpu_time system_clock date_and_time move_alloc null rand \
    get_command_argument execute_command_line flush";
/// What every GPU has for both real kinds.
const IEEE_FEATURES: &str = "datatype denormal subnormal divide inf nan sqrt";
const COUNTING_QUERIES: &str = "omp_get_thread_num omp_get_num_threads omp_get_team_num omp_get_num_teams \
    omp_get_thread_limit omp_get_max_threads omp_get_num_procs omp_get_device_num";
const LOGICAL_QUERIES: &str = "omp_is_initial_device omp_in_parallel omp_get_dynamic acc_on_device";

impl Resolver<'_> {
    /// The standards reserve these names, so it does not matter how a program declares them.
    pub(super) fn runtime_query(&self, name: &str, actuals: &[Actual], span: Span) -> Option<Value> {
        let find = |names: &'static str, class| Some((names.split_whitespace().find(|known| *known == name)?, class));
        let (name, class) = find(COUNTING_QUERIES, Class::Integer).or_else(|| find(LOGICAL_QUERIES, Class::Logical))?;
        let arguments = actuals.iter().map(|(_, value)| Some(value.clone())).collect();
        let kind = ValueKind::Intrinsic(name, Family::Runtime, arguments);
        (actuals.len() == usize::from(name == "acc_on_device")).then(|| Value::new(kind, Ty::Number(class, 4), 0, span))
    }

    /// `None` if `name` is no intrinsic.
    pub(super) fn intrinsic(&self, name: &str, actuals: &[Actual], span: Span) -> Option<Result<Value>> {
        if HOST_ONLY.split_whitespace().any(|known| known == name) {
            return Some(Err(Diagnostic::new(
                Rule::HostOnly,
                span,
                format!("the intrinsic `{name}` cannot run on the device"),
            )));
        }
        if name.strip_prefix("ieee_support_").is_some_and(|feature| IEEE_FEATURES.split(' ').any(|own| own == feature))
        {
            return Some(Ok(Value::new(
                ValueKind::Literal(Scalar::Logical(true)),
                self.default_type(Class::Logical),
                0,
                span,
            )));
        }
        if matches!(name, "abort" | "exit") {
            return Some(Ok(Value::new(
                ValueKind::Intrinsic("abort", Family::Subroutine, Vec::new()),
                Ty::Opaque,
                0,
                span,
            )));
        }
        let generic = SPECIFICS
            .split(';')
            .map(str::split_whitespace)
            .find_map(|mut names| names.next().filter(|_| names.any(|own| own == name)));
        let name = if name == "atan" && actuals.len() == 2 { "atan2" } else { generic.unwrap_or(name) };
        let mismatch = || unsupported(span, format_args!("`{name}` with these arguments"));
        if let Some(extreme) = ["max", "min"].into_iter().find(|extreme| *extreme == name) {
            let pair = |left: Result<Value>, right: Result<Value>| {
                self.typed(
                    extreme,
                    &["a", "b"],
                    Family::Elemental,
                    Returns::Common,
                    vec![Some(left?), Some(right?)],
                    span,
                )
                .ok_or_else(mismatch)?
            };
            // A variable that is reduced comes first, and must stay an operand of the outermost call.
            return Some(
                actuals
                    .iter()
                    .rev()
                    .map(|(_, value)| Ok(value.clone()))
                    .reduce(|rest, first| pair(first, rest))
                    .unwrap_or(Err(mismatch())),
            );
        }
        let (name, &(_, dummies, family, gives)) =
            TABLE.iter().find_map(|row| Some((row.0.split_whitespace().find(|own| *own == name)?, row)))?;
        let required = dummies.split(' ').take_while(|dummy| *dummy != "|").count();
        let mut dummies: Vec<&str> = dummies.split(' ').filter(|dummy| *dummy != "|").collect();
        let mut actuals = actuals.to_vec();
        // `sum(a, m)` has a mask where `dim` would stand.
        if dummies.get(required + 1) == Some(&"mask")
            && actuals.get(required).is_some_and(|(_, value)| value.ty.class() == Some(Class::Logical))
        {
            for (position, (keyword, _)) in actuals.iter_mut().enumerate().skip(required) {
                keyword.get_or_insert((*dummies.get(position + 1).unwrap_or(&"")).into());
            }
        }
        let arguments =
            arrange(&dummies, &actuals).filter(|arguments| arguments[..required].iter().all(Option::is_some));
        dummies.truncate(arguments.as_ref().map_or(0, Vec::len));
        Some(
            arguments
                .and_then(|arguments| self.typed(name, &dummies, family, gives, arguments, span))
                .unwrap_or(Err(mismatch())),
        )
    }

    /// `None` if the arguments do not suit it.
    fn typed(
        &self,
        name: &'static str,
        dummies: &[&str],
        family: Family,
        gives: Returns,
        mut arguments: Vec<Option<Value>>,
        span: Span,
    ) -> Option<Result<Value>> {
        let position = |wanted: &str| dummies.iter().position(|dummy| *dummy == wanted);
        let kind =
            match position("kind").and_then(|at| arguments[at].take()).map(|kind| self.kind_value(&kind)).transpose() {
                Ok(kind) => kind,
                Err(problem) => return Some(Err(problem)),
            };
        if let Some(class) = position("class").and_then(|at| arguments[at].as_mut()) {
            *class = self.class_number(class)?;
        }
        let first = arguments.iter().flatten().next()?.clone();
        if first.rank == ANY_RANK && !matches!(family, Family::Inquiry | Family::Address) {
            return None;
        }
        let is_complex = first.ty.class() == Some(Class::Complex);
        let ty = match gives {
            Returns::Same => {
                first.ty.class().map_or(first.ty, |class| Ty::Number(class, kind.unwrap_or(first.ty.kind())))
            }
            Returns::Common => {
                // A BOZ constant has the widest kind, and takes that of the other operand.
                let is_boz = |value: &&Value| {
                    value.ty.kind() == 16 && matches!(*value.kind, ValueKind::Literal(Scalar::Integer(_)))
                };
                let mut types = arguments.iter().flatten().filter(|value| !is_boz(value)).map(|value| value.ty);
                let ty = types.next().and_then(|first| types.try_fold(first, Ty::common))?;
                arguments = arguments.into_iter().map(|argument| Some(argument?.converted(ty))).collect();
                ty
            }
            Returns::Class(class) if name == "dcmplx" => Ty::Number(class, self.program.kinds.double),
            Returns::Class(class) if name == "real" && is_complex => Ty::Number(class, kind.unwrap_or(first.ty.kind())),
            Returns::Class(class) => Ty::Number(class, kind.unwrap_or(self.default_type(class).kind())),
            Returns::Part if is_complex => Ty::Number(Class::Real, first.ty.kind()),
            Returns::Part => first.ty,
            Returns::Double => Ty::Number(Class::Real, self.program.kinds.double),
            Returns::String(length) => Ty::Character(length),
            Returns::Record(module, name) => self.intrinsic_type(module, name)?,
            Returns::Mold => arguments[1].as_ref()?.ty,
            Returns::Size => Ty::LONG,
        };
        let has_dim = position("dim").is_some_and(|at| arguments[at].is_some());
        let rank = match (family, name) {
            (Family::Address, _) | (_, "c_f_pointer") => 0,
            (Family::Elemental | Family::Subroutine, _) => elemental_rank(arguments.iter().flatten(), span).ok()?,
            (_, "lbound" | "ubound" | "shape") => usize::from(!has_dim),
            (Family::Inquiry, _) | (_, "dot_product") => 0,
            (_, "matmul") => (first.rank + arguments[1].as_ref()?.rank).checked_sub(2)?,
            (Family::Reducing, _) if has_dim => first.rank.checked_sub(1)?,
            (Family::Reducing, _) => usize::from(name.ends_with("loc")),
            (_, "spread") => first.rank + 1,
            (_, "pack") => 1,
            (_, "unpack") => arguments[1].as_ref()?.rank,
            (_, "transfer") => usize::from(arguments[1].as_ref()?.rank > 0 || arguments[2].is_some()),
            (_, "reshape") => self.constant_length(arguments[1].as_ref()?)?,
            _ => first.rank,
        };
        let kind = match name {
            "int" | "real" | "dble" | "logical" => ValueKind::Convert(first),
            "cmplx" | "dcmplx" if arguments[1].is_none() => ValueKind::Convert(first),
            "dprod" => ValueKind::Binary("*".into(), first.converted(ty), arguments[1].take()?.converted(ty)),
            "dcmplx" => ValueKind::Intrinsic("cmplx", family, arguments),
            "ieee_class" if rank > 0 => return None,
            "ieee_class" => {
                ValueKind::Structure(vec![Value::new(ValueKind::Intrinsic(name, family, arguments), Ty::INT, 0, span)])
            }
            _ => ValueKind::Intrinsic(name, family, arguments),
        };
        Some(Ok(Value::new(kind, ty, rank, span)))
    }

    pub(super) fn intrinsic_type(&self, module: &str, name: &str) -> Option<Ty> {
        Some(Ty::Record(self.record_named(*self.program.modules.get(module)?.as_ref().ok()?, name)?))
    }

    /// The integer that a value of `ieee_class_type` holds.
    pub(super) fn class_number(&self, class: &Value) -> Option<Value> {
        let record = class
            .ty
            .record()
            .filter(|_| Some(class.ty) == self.intrinsic_type("ieee_arithmetic", "ieee_class_type"))?;
        self.member(class.clone(), *self.program[record].components.first()?, class.span).ok()
    }

    /// The length of the `shape` argument of `reshape`.
    fn constant_length(&self, shape: &Value) -> Option<usize> {
        match &*shape.kind {
            ValueKind::Constructor(items) if items.iter().all(|item| item.rank == 0) => Some(items.len()),
            ValueKind::Intrinsic("shape", _, arguments) => Some(arguments[0].as_ref()?.rank),
            ValueKind::Variable(symbol) => self.constant_shape(*symbol)?.first()?.1.try_into().ok(),
            _ => Some(self.fold(shape)?.elements.len()),
        }
    }
}
