//! Declarations at file scope: constant arrays, and module variables and common blocks by gfortran's names for them.

use super::cxx::{Dim, Place, Style, literal};
use super::file::File;
use crate::fortran::error::{Result, unsupported};
use crate::fortran::read::{Attribute, Directive, ScopeKind, SymbolId};
use crate::fortran::resolve::{Constant, Scalar, Ty};
use crate::source::{Span, quote};

pub fn constant_array(
    file: &mut File,
    base: &str,
    constant: &Constant,
    ty: Ty,
    at: usize,
    span: Span,
) -> Result<Place> {
    let initializer = |&element: &Scalar| match element {
        Scalar::Complex(re, im) => {
            format!("{{{{{}, {}}}}}", literal(Scalar::Real(re), ty), literal(Scalar::Real(im), ty))
        }
        _ => literal(element, ty).text,
    };
    let elements: Vec<_> = constant.elements.iter().map(initializer).collect();
    let element = file.types.spell(ty, span)?;
    let key = format!("{element} {base} {}", elements.join(","));
    if !file.declared.contains_key(&key) {
        let name = file.names.fresh(&format!("Constant_{base}"));

        let (length, values) = (elements.len().max(1), elements.join(", "));
        file.declarations.push(format!("static const {element} {name}[{length}] = {{{values}}};"), at);
        file.declared.insert(key.clone(), name);
    }
    let dims = constant.shape.iter().map(|&extent| Dim::of(extent.into())).collect();
    Ok(Place::array(&file.declared[&key], dims, Style::Flat))
}

/// Declares a module variable, and gives its name.
pub fn module_variable(file: &mut File, id: SymbolId, at: usize, span: Span) -> Result<String> {
    let symbol = &file.program[id];
    let module = &file.program[symbol.scope];
    let is_in_submodule = module.parent.is_some_and(|parent| file.program[parent].kind == ScopeKind::Module);
    if symbol.shares_storage() || symbol.is_polymorphic() || symbol.holds_procedure() || is_in_submodule {
        return Err(unsupported(
            span,
            format_args!("`{}` as a variable that lives on the device", symbol.name.spelling),
        ));
    }
    let usual = || format!("__{}_MOD_{}", module.name.as_ref().map_or("", |name| &name.text), symbol.name.text);
    let name = symbol.binding.clone().unwrap_or_else(usual);
    if !file.declared.contains_key(&name) {
        let declaration = file.types.declaration(id, &name)?;
        file.declarations.push(format!("extern \"C\" {declaration};"), at);
        file.declared.insert(name.clone(), name.clone());
    }
    Ok(name)
}

/// Declares as bytes the common block, or the `equivalence` set of a module, that `id` lies in, and gives its name.
pub fn shared_storage(file: &mut File, id: SymbolId, at: usize) -> Result<String> {
    let (program, symbol, overlay) = (file.program, &file.program[id], file.resolver.overlay(id)?);
    let scope = &program[symbol.scope];
    let is_module = scope.parent.is_some_and(|parent| program[parent].kind == ScopeKind::File);
    let linked = match (&symbol.common, scope.name.as_ref().filter(|_| is_module).zip(overlay.later_sets)) {
        (Some(block), _) if scope.common_bindings.contains_key(block) => scope.common_bindings[block].clone(),
        (Some(block), _) if &**block == "//" => "__BLNK__".into(),
        (Some(block), _) => program.dialect.external_name(block.trim_matches('/')),
        // gfortran numbers a module's sets from the last.
        (None, Some((module, number))) => program.dialect.external_name(&format!("{}.eq.{number}", module.text)),
        (None, None) => return Err(unsupported(symbol.name.span, "`equivalence` in a submodule")),
    };
    let name = linked.replace(".eq.", "_EQUIVALENCE_");
    if !file.declared.contains_key(&name) {
        let label = if name == linked { String::new() } else { format!(" asm({})", quote(&linked)) };
        file.declarations.push(format!("extern \"C\" char {name}[{}]{label};", overlay.bytes), at);
        file.declared.insert(name.clone(), name.clone());
    }
    Ok(name)
}

/// Tells the runtime of a global at start-up, once for each `function`.
fn register(file: &mut File, function: &str, label: &str, name: &str, more: &str, at: usize) {
    let key = format!("{function} {name}");
    if !file.declared.contains_key(&key) {
        let variable = file.names.fresh(&format!("Register_{}", label.trim_matches('/')));
        // The priority is that of `OFFRAMP_EARLY`: a static constructor in C++ may call Fortran.
        file.declarations.push(format!("__attribute__((constructor(160))) static void {variable}() {{"), at);
        file.declarations.push(format!("fortran::{function}({}, &{name}, {more});", quote(label)), at);
        file.declarations.push("}", at);
        file.declared.insert(key, variable);
    }
}

pub fn register_target(file: &mut File, function: &str, id: SymbolId, name: &str, at: usize) -> Result<()> {
    let symbol = &file.program[id];
    let bytes = file.resolver.layout(file.resolver.type_of(id)?, symbol.name.span)?.0;
    let more = format!("{}, {bytes}, {}", symbol.dimensions.len(), symbol.has(Attribute::Allocatable));
    register(file, function, &symbol.name.text, name, &more, at);
    Ok(())
}

pub fn requirement(file: &mut File, directive: &Directive, at: usize) {
    let clauses: String = directive.clauses.iter().map(|clause| clause.verbatim()).collect();
    file.declarations.push(format!("#pragma omp requires{clauses}"), at);
}

/// Gives a module variable or a common block a device copy for the whole run. With `follows`, what an allocatable
/// holds is on the device whenever it is allocated.
pub fn make_resident(file: &mut File, id: SymbolId, follows: bool, at: usize) -> Result<()> {
    let symbol = &file.program[id];
    let name = match symbol.common.is_some() || symbol.has(Attribute::Equivalenced) {
        true => shared_storage(file, id, at)?,
        false => module_variable(file, id, at, symbol.name.span)?,
    };
    let label = symbol.common.as_ref().unwrap_or(&symbol.name.text);
    register(file, "register_resident", label, &name, &format!("sizeof {name}"), at);
    if follows && symbol.has(Attribute::Allocatable) {
        register_target(file, "register_tracked", id, &name, at)?;
    }
    Ok(())
}
