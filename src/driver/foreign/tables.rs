//! Other compilers' flags that need no more than a table. Lists have blanks between their names.
//!
//! A name that ends in `*` is a prefix. The others also stand for `NAME=VALUE`.

/// They select, tune or report, and gcc's own choice gives a result that they allow.
pub const DROPPED: [&str; 4] = [OFFLOADING, OF_NVC, OF_CLANG, CLANG_WARNINGS];

const OFFLOADING: &str = "-foffload-* -fno-offload-* -fopenacc-dim -fopenmp-version -fopenmp-cuda-* -fopenmp-assume-* \
    -fopenmp-target-* -fopenmp-new-driver -fopenmp-offload-mandatory -fopenmp-extensions -fopenmp-enable-irbuilder \
    -fopenmp-implicit-rpath -fno-openmp-implicit-rpath -fopenmp-relocatable-target --offload-new-driver \
    --no-offload-new-driver --offload-compress --cuda-path --no-cuda-version-check --rocm-path --hip-path \
    --rocm-device-lib-path --libomptarget-* -lomptarget* -fgpu-rdc -fno-gpu-rdc -fgpu-flush-denormals-to-zero \
    -fcuda-flush-denormals-to-zero -fgpu-approx-transcendentals -munsafe-fp-atomics -mcode-object-version \
    -Wno-openmp-mapping -qnextgen -qopt-streaming-stores";

const OF_NVC: &str = "-tp -static-nvidia -Bstatic_pgi -Bdynamic -acclibs -nvmalloc -nonvmalloc -noswitcherror -traceback \
    -notraceback -Kieee -Knoieee -Ktrap=none -i4 -r4 --gnu_extensions --display_error_number --brief_diagnostics \
    --diag_suppress* --diag_remark* --diag_warning* --diag_error* --exceptions --zc_eh \
    -Manno -Masmkeyword -Mautoinline -Mbuiltin -Mcache_align -Mchkstk -Mconcur -Mdaz -Mdepchk -Mdse -Mdwarf* -Meh_frame \
    -Mflushz -Mfma -Mfpapprox -Mfprelaxed -Mframe -Mfunc32 -Mi4 -Midiom -Minform -Minline -Mipa -Mkeepasm \
    -Mlarge_arrays -Mlist -Mllvm -Mloop32 -Mlre -Mmovnt -Mnontemporal -Mpre -Mprefetch -Mprof -Msafeptr -Mscalarsse \
    -Msmartalloc -Mstandard -Muniform -Munixlogical -Munroll -Mvect \
    -Mnoautoinline -Mnobounds -Mnodaz -Mnodclchk -Mnodepchk -Mnodse -Mnodwarf -Mnoeh_frame -Mnoflushz -Mnofpapprox \
    -Mnofprelaxed -Mnoframe -Mnoidiom -Mnoinline -Mnoipa -Mnolist -Mnolre -Mnomain -Mnopre -Mnoprefetch -Mnor8 \
    -Mnorecursive -Mnorpath -Mnosave -Mnouniform -Mnounroll -Mnovect -Mnovintr";

const OF_CLANG: &str = "-Qunused-arguments --target -stdlib=libstdc++ -rtlib --rtlib -unwindlib --unwindlib \
    -frtlib-add-rpath -fintegrated-as -fno-integrated-as -fansi-escape-codes -fcaret-diagnostics -fno-caret-diagnostics \
    -fdiagnostics-absolute-paths -fmacro-backtrace-limit -fcrash-diagnostics* -fno-crash-diagnostics -ftime-trace* \
    -fconstexpr-steps -fbracket-depth -fpch-instantiate-templates -fstandalone-debug -fno-standalone-debug \
    -flimit-debug-info -fno-limit-debug-info -fdebug-info-for-profiling -fdebug-macro -fvectorize -fno-vectorize \
    -fslp-vectorize -fno-slp-vectorize -fveclib -fapprox-func -fno-approx-func -fdenormal-fp-math -fno-honor-nans \
    -fno-honor-infinities -fstrict-vtable-pointers -fwhole-program-vtables -fthinlto-* -flto-jobs";

/// gcc passes over a `-Wno-` that it does not know, but rejects these.
const CLANG_WARNINGS: &str = "-Weverything -Wmost -Wgnu -Wgnu-* -Wshadow-all -Wshadow-field* -Wdocumentation* \
    -Wthread-safety* -Wcomma -Wconditional-uninitialized -Wheader-hygiene -Wloop-analysis -Wrange-loop-analysis \
    -Wnewline-eof -Wshorten-64-to-32 -Wimplicit-int-conversion -Wimplicit-float-conversion -Wunused-lambda-capture \
    -Wunused-private-field -Winconsistent-missing-* -Wextra-semi-stmt -Wunreachable-code-* -Wunknown-warning-option \
    -Wunused-command-line-argument -Wopenmp -Wopenmp-mapping -Wopenmp-target";

/// With no `=`, the next word is their value.
pub const DROPPED_WITH_NEXT_WORD: &str = "-Xopenmp-target* -Xoffload-linker* -Xarch_device -Xcuda-ptxas -Xcuda-fatbinary \
    -Xs -target -tp -mllvm --diag_suppress --diag_remark --diag_warning --diag_error";
pub const REPORTS: &str = "-Minfo -Mneginfo -Rpass* -qopt-report -fopt-info-omp*";
pub const OPENMP: &str = "-fopenmp=* -fiopenmp -qopenmp -openmp -qsmp=omp -homp";

/// Whole flags that gcc has under another name.
pub const RESPELT: &[(&str, &str)] = &[
    ("-nomp -Mnoopenmp", "-fno-openmp"),
    ("-noacc", "-fno-openacc"),
    ("-hacc", "-fopenacc"),
    ("-qopenmp-simd", "-fopenmp-simd"),
    ("-fast -fastsse", "-O3"),
    ("-xHost", "-march=native"),
    ("-flto=thin -flto=full", "-flto"),
    ("-gopt -gfull -glldb", "-g"),
    ("-gline-tables-only -gmlt", "-g1"),
    ("-V", "--version"),
    ("-dryrun", "-###"),
    ("-silent", "-w"),
    ("-fcolor-diagnostics", "-fdiagnostics-color=always"),
    ("-fno-color-diagnostics", "-fdiagnostics-color=never"),
    // Its value is for the host compiler as it stands.
    ("-Xarch_host", ""),
    ("-Mnofma", "-ffp-contract=off"),
    ("-ffp-contract=fast-honor-pragmas", "-ffp-contract=fast"),
    ("-ffp-model=precise", "-fno-fast-math"),
    ("-ffp-model=strict", "-fno-fast-math -ffp-contract=off -frounding-math"),
    ("-ffp-model=fast", "-funsafe-math-optimizations -fno-math-errno"),
    ("-ffp-model=aggressive", "-ffast-math"),
    ("-Minstrument", "-finstrument-functions"),
    ("-Mfcon", "-fsingle-precision-constant"),
    ("-Muchar", "-funsigned-char"),
    ("-Mschar", "-fsigned-char"),
    ("-c89", "-std=gnu89"),
    ("-c99 -c9x", "-std=gnu99"),
    ("-c11 -c1x", "-std=gnu11"),
    ("-c17 -c18", "-std=gnu17"),
    ("--no_exceptions", "-fno-exceptions"),
    ("-fortranlibs -pgf90libs -pgf77libs", "-lgfortran"),
    ("-c++libs -pgc++libs", "-lstdc++"),
    ("-Mpreprocess", "-cpp"),
    ("-Mfree -Mfreeform", "-ffree-form"),
    ("-Mfixed -Mnofree -Mnofreeform", "-ffixed-form"),
    ("-Mextend", "-ffixed-line-length-132"),
    ("-r8 -Mr8", "-fdefault-real-8 -fdefault-double-8"),
    ("-i8", "-fdefault-integer-8"),
    ("-module -module-dir", "-J"),
    // nvfortran's flag asks for the standard's plain backslash.
    ("-Mbackslash", "-fno-backslash"),
    ("-Mnobackslash", "-fbackslash"),
    ("-byteswapio -Mbyteswapio", "-fconvert=swap"),
    ("-Mallocatable=03", "-frealloc-lhs"),
    ("-Mallocatable=95", "-fno-realloc-lhs"),
    ("-Mrecursive -Mreentrant", "-frecursive"),
    ("-Msave", "-fno-automatic"),
    ("-Mstack_arrays", "-fstack-arrays"),
    ("-Mnostack_arrays", "-fno-stack-arrays"),
    ("-Mdclchk", "-fimplicit-none"),
    ("-Mdlines", "-fd-lines-as-code"),
    ("-Mcray=pointer", "-fcray-pointer"),
    ("-Msecond_underscore", "-fsecond-underscore"),
    ("-Mbounds", "-fcheck=bounds"),
    ("-Mchkptr", "-fcheck=pointer"),
];

/// Prefixes that gcc spells otherwise.
pub const RENAMED: &[(&str, &str)] =
    &[("--c++", "-std=gnu++"), ("-ferror-limit=", "-fmax-errors="), ("-R/", "--for-linker=-rpath=/")];

/// nvc's names for floating-point exceptions, with gfortran's.
pub const TRAPS: &[(&str, &str)] = &[
    ("fp", "invalid,zero,overflow"),
    ("inv", "invalid"),
    ("divz", "zero"),
    ("ovf", "overflow"),
    ("unf", "underflow"),
    ("inexact", "inexact"),
    ("denorm", "denormal"),
];

pub fn is_any(flag: &str, names: &str) -> bool {
    let name = flag.split('=').next().unwrap_or(flag);
    names.split_whitespace().any(|known| match known.strip_suffix('*') {
        Some(prefix) => flag.starts_with(prefix),
        None => name == known || flag == known,
    })
}
