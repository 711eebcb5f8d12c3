//! A gcc command line, sorted by what each part is for.

use std::path::{Path, PathBuf};

use super::error::{Context, Error, Result};
use super::files;
use super::foreign::Foreign;
use crate::analysis::Semantics;
use crate::directive::Models;
use crate::source::Language;

/// Where the work stops. Of several, the earliest wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Preprocess,
    Check,
    Assembly,
    Object,
    #[default]
    Link,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    /// May hold directives.
    Directives(Language),
    /// CUDA or HIP, compiled as it is.
    Device,
    /// Only the host compiler reads it, under this `-x` name.
    Other(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub path: PathBuf,
    pub kind: Kind,
}

/// What the linker sees, in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    Source(Source),
    /// An object or a library.
    File(PathBuf),
    /// One word; an option and its value are joined where gcc allows.
    Flag(String),
}

impl Input {
    pub fn flag(&self) -> Option<&str> {
        if let Self::Flag(flag) = self { Some(flag) } else { None }
    }
}

/// Add to the folders that gcc searches for headers.
pub const SEARCH_VARIABLES: [&str; 3] = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Search {
    Quote,
    Include,
    System,
    After,
}

impl Search {
    const ALL: [Search; 4] = [Search::Quote, Search::Include, Search::System, Search::After];

    pub fn flag(self) -> &'static str {
        match self {
            Search::Quote => "-iquote",
            Search::Include => "-I",
            Search::System => "-isystem",
            Search::After => "-idirafter",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Depfile {
    /// `-M` or `-MM`: what `-MD` or `-MMD` asks for beside the object.
    pub listing: Option<&'static str>,
    pub path: Option<PathBuf>,
    /// `-MT`, `-MQ` and `-MP`.
    pub flags: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Arguments {
    pub stage: Stage,
    pub output: Option<PathBuf>,
    pub inputs: Vec<Input>,
    /// `-DNAME=VALUE` and `-UNAME`, in order.
    pub macros: Vec<String>,
    pub search: Vec<(Search, String)>,
    pub forced_includes: Vec<String>,
    c_standard: Option<String>,
    cxx_standard: Option<String>,
    pub depfile: Depfile,
    /// Everything else, for compiling and linking alike, one word each.
    pub flags: Vec<String>,
    /// Those that only gfortran takes.
    pub fortran_flags: Vec<String>,
    pub foreign: Foreign,
    pub wants_remarks: bool,
    /// The whole command line in gcc's terms.
    pub words: Vec<String>,
    /// `-shared-libofframp`
    pub shares_runtime: bool,
    given: Vec<String>,
    driver: Option<Language>,
    openmp: Option<bool>,
    openacc: Option<bool>,
}

/// Options whose value is attached or is the next word. A prefix of another comes after it.
const WITH_VALUE: &str = "-o -x -D -U -I -iquote -isystem -idirafter -include -imacros -isysroot -MF -MT -MQ -J -L \
    -l -B -T -z";
const WITH_NEXT_WORD: &str = "-Xlinker -Xassembler -Xpreprocessor --param --sysroot -u -e";
const LINK_ONLY: &str = "-Wl, --for-linker= -static -shared -rdynamic -pie -no-pie -fuse-ld= -nostartfiles";
/// Prefixes of the flags that only gfortran takes.
const FORTRAN_ONLY: &str = "-J -cpp -nocpp -std=f -std=legacy -ffree- -ffixed- -fdefault- -fcheck= -fbounds-check -fbacktrace \
    -fno-backtrace -fimplicit-none -ffpe- -finit- -fconvert= -frecursive -fno-automatic -fautomatic -fallow-argument \
    -fallow-invalid-boz -fno-range-check -fdollar-ok -fcray-pointer -fbackslash -fdec -fd-lines- -fall-intrinsics \
    -fno-underscoring -fsecond-underscore -fno-second-underscore -fmax-stack-var-size -fstack-arrays -fpack-derived \
    -fno-align-commons -freal- -finteger- -fintrinsic-modules-path -fmodule-private -fcoarray -fno-realloc-lhs \
    -frealloc-lhs -fno-backslash -fno-stack-arrays -fno-protect-parens \
    -ffrontend- -fno-frontend- -fexternal-blas -fmax-array-constructor -fpreprocessed";
const QUERIES: &str = "--version --help= --target-help -dumpversion -dumpfullversion -dumpmachine -dumpspecs -print- \
    --print- -###";

impl Arguments {
    /// `driver` is the compiler to imitate: g++ reads `.c` files as C++.
    pub fn parse(words: Vec<String>, driver: Language) -> Result<Self> {
        let arguments = Self { given: words.clone(), driver: Some(driver), ..Self::default() };
        let mut parser = Parser { arguments, pending: Vec::new(), language: None, driver };
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            let arguments = &mut parser.arguments;
            match arguments.foreign.read(&word, &mut words) {
                Some(respelt) => arguments.words.extend(respelt),
                None if word == "-shared-libofframp" => arguments.shares_runtime = true,
                None if takes_next_word(&word) => arguments.words.extend([word].into_iter().chain(words.next())),
                None => arguments.words.push(word),
            }
        }
        parser.arguments.wants_remarks = parser.arguments.foreign.asks_for_reports;
        parser.push(parser.arguments.words.clone());
        while let Some(word) = parser.pending.pop() {
            parser.word(word)?;
        }
        Ok(parser.arguments)
    }

    /// The same command with these flags in front of its own, which override them.
    pub fn with_defaults(&self, flags: &[String]) -> Result<Self> {
        let Self { stage, output, inputs, depfile, wants_remarks, given, driver, .. } = self.clone();
        let all = Self::parse([flags, &given].concat(), driver.unwrap_or(Language::C))?;
        Ok(Self { stage, output, inputs, depfile, wants_remarks: wants_remarks || all.wants_remarks, ..all })
    }

    /// Both, unless a flag asks for one.
    pub fn models(&self) -> Models {
        Models {
            openmp: self.openmp.unwrap_or(self.openacc != Some(true)),
            openacc: self.openacc.unwrap_or(self.openmp != Some(true)),
        }
    }

    pub fn names_a_model(&self) -> bool {
        self.openmp.is_some() || self.openacc.is_some()
    }

    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.inputs.iter().filter_map(|input| if let Input::Source(source) = input { Some(source) } else { None })
    }

    pub fn has_fortran(&self) -> bool {
        self.sources().any(|source| source.kind == Kind::Directives(Language::Fortran))
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.inputs.iter().filter_map(|input| match input {
            Input::Source(Source { path, .. }) | Input::File(path) => Some(path.as_path()),
            Input::Flag(_) => None,
        })
    }

    pub fn dirs(&self, wanted: Search) -> Vec<PathBuf> {
        self.search.iter().filter(|(search, _)| *search == wanted).map(|(_, dir)| dir.into()).collect()
    }

    pub fn semantics(&self) -> Semantics {
        Semantics {
            puns_types: is_on(&self.flags, "-fno-strict-aliasing", "-fstrict-aliasing"),
            wraps_signed: wraps_integers(&self.flags),
            memory: self.foreign.memory(),
            has_no_nan: is_on(
                &self.flags,
                "-ffinite-math-only -ffast-math -Ofast",
                "-fno-finite-math-only -fno-fast-math",
            ),
        }
    }

    /// Whether a flag starts with one of `prefixes`, which have blanks between them.
    pub fn has_flag(&self, prefixes: &str) -> bool {
        self.flags.iter().any(|flag| has_prefix(flag, prefixes))
    }

    /// `-w`
    pub fn is_quiet(&self) -> bool {
        self.flags.iter().any(|flag| flag == "-w")
    }

    /// What follows `-std=`. That of Fortran is among `fortran_flags`.
    pub fn standard(&self, language: Language) -> Option<&str> {
        match language {
            Language::C => self.c_standard.as_deref(),
            Language::Cxx => self.cxx_standard.as_deref(),
            Language::Fortran => None,
        }
    }

    pub fn has_link_flag(&self, flag: &str) -> bool {
        self.inputs.contains(&Input::Flag(flag.into()))
    }

    /// Whether the line only asks about the compiler, as build systems do with `--version` and its kin.
    pub fn is_query(&self) -> bool {
        let asks_linker = self.inputs.iter().filter_map(Input::flag).any(|flag| flag.starts_with("-Wl,"));
        self.has_flag(QUERIES) || (self.files().next().is_none() && (self.has_flag("-v") || asks_linker))
    }

    pub fn refuse_overwrite(&self, output: &Path) -> Result<()> {
        files::refuse_overwrite(self.files(), output)
    }
}

/// `prefixes` has blanks between them.
pub fn has_prefix(flag: &str, prefixes: &str) -> bool {
    prefixes.split_whitespace().any(|prefix| flag.starts_with(prefix))
}

/// `names` has blanks between them.
fn is_one_of(flag: &str, names: &str) -> bool {
    names.split_whitespace().any(|name| name == flag)
}

/// Whether the last flag that is among `on` or `off` is among `on`.
fn is_on(flags: &[String], on: &str, off: &str) -> bool {
    flags.iter().rfind(|flag| is_one_of(flag, on) || is_one_of(flag, off)).is_some_and(|flag| is_one_of(flag, on))
}

/// Whether the flags make signed overflow wrap.
pub fn wraps_integers(flags: &[String]) -> bool {
    is_on(flags, "-fwrapv -fno-strict-overflow", "-fno-wrapv -fstrict-overflow")
}

/// Whether the word after this one is its value.
pub fn takes_next_word(word: &str) -> bool {
    is_one_of(word, WITH_VALUE) || is_one_of(word, WITH_NEXT_WORD)
}

struct Parser {
    arguments: Arguments,
    /// The words still to read, last first.
    pending: Vec<String>,
    /// The `-x` in force.
    language: Option<String>,
    driver: Language,
}

impl Parser {
    fn push(&mut self, words: Vec<String>) {
        self.pending.extend(words.into_iter().rev());
    }

    fn word(&mut self, word: String) -> Result<()> {
        if word == "-" || !word.starts_with('-') {
            return self.file(word.into());
        }
        let option = WITH_NEXT_WORD.split_whitespace().find(|option| word == *option);
        let Some(option) = option.or_else(|| WITH_VALUE.split_whitespace().find(|option| word.starts_with(*option)))
        else {
            self.flag(word);
            return Ok(());
        };
        let value = match &word[option.len()..] {
            "" => self.pending.pop().unwrap_or_default(),
            attached => attached.to_owned(),
        };
        self.option(option, value)
    }

    fn option(&mut self, option: &str, value: String) -> Result<()> {
        let arguments = &mut self.arguments;
        if value.is_empty() {
            return Err(Error::Usage(format!("`{option}` needs a value")));
        }
        if let Some(search) = Search::ALL.into_iter().find(|search| search.flag() == option) {
            arguments.search.push((search, value));
            return Ok(());
        }
        match option {
            "-o" => arguments.output = Some(value.into()),
            "-x" => self.language = (value != "none").then_some(value),
            "-D" | "-U" => arguments.macros.push(format!("{option}{value}")),
            // gfortran takes only one.
            "-J" => {
                arguments.fortran_flags.retain(|flag| !flag.starts_with("-J"));
                arguments.fortran_flags.push(format!("-J{value}"));
            }
            "-include" => arguments.forced_includes.push(value),
            "-imacros" => return Err(Error::Usage("`-imacros` is not supported; use `-include`".into())),
            "-MF" => arguments.depfile.path = Some(value.into()),
            "-MT" | "-MQ" => arguments.depfile.flags.push(format!("{option}{value}")),
            "-L" | "-l" | "-T" | "-z" | "-u" | "-e" => arguments.inputs.push(Input::Flag(format!("{option}{value}"))),
            "-Xlinker" => arguments.inputs.push(Input::Flag(format!("--for-linker={value}"))),
            "-Xassembler" => arguments.flags.push(format!("--for-assembler={value}")),
            "-Xpreprocessor" => self.pending.push(value),
            "--param" | "--sysroot" => arguments.flags.push(format!("{option}={value}")),
            _ => arguments.flags.push(format!("{option}{value}")),
        }
        Ok(())
    }

    fn flag(&mut self, flag: String) {
        let arguments = &mut self.arguments;
        let mut stop_at = |stage| arguments.stage = arguments.stage.min(stage);
        match flag.as_str() {
            "-c" => stop_at(Stage::Object),
            "-S" => stop_at(Stage::Assembly),
            "-fsyntax-only" => stop_at(Stage::Check),
            "-E" => stop_at(Stage::Preprocess),
            "-M" | "-MM" => {
                stop_at(Stage::Preprocess);
                arguments.flags.push(flag);
            }
            "-MD" => arguments.depfile.listing = Some("-M"),
            "-MMD" => arguments.depfile.listing = Some("-MM"),
            "-MP" => arguments.depfile.flags.push(flag),
            "-fopenmp" | "-fno-openmp" => arguments.openmp = Some(flag == "-fopenmp"),
            "-fopenacc" | "-fno-openacc" => arguments.openacc = Some(flag == "-fopenacc"),
            "-ansi" => (arguments.c_standard, arguments.cxx_standard) = (Some("c90".into()), Some("c++98".into())),

            _ if has_prefix(&flag, FORTRAN_ONLY) || flag == "-std=gnu" => arguments.fortran_flags.push(flag),
            _ if has_prefix(&flag, LINK_ONLY) => arguments.inputs.push(Input::Flag(flag)),
            _ => self.flag_with_text(flag),
        }
    }

    fn flag_with_text(&mut self, flag: String) {
        if let Some(standard) = flag.strip_prefix("-std=").or_else(|| flag.strip_prefix("--std=")) {
            let Arguments { c_standard, cxx_standard, .. } = &mut self.arguments;
            *if standard.contains("++") { cxx_standard } else { c_standard } = Some(standard.to_owned());
        } else if let Some(list) = flag.strip_prefix("-Wp,") {
            // The translator must see these macros too. Given to the preprocessor itself, -MD takes a file.
            let words = list.split(',').flat_map(|word| [Some(word), matches!(word, "-MD" | "-MMD").then_some("-MF")]);
            self.push(words.flatten().map(str::to_owned).collect());
        } else {
            self.arguments.flags.push(flag);
        }
    }

    fn file(&mut self, path: PathBuf) -> Result<()> {
        let is_previewed = path == Path::new("-") && self.arguments.words.iter().any(|word| word == "-E");
        let extension = if is_previewed { "c" } else { files::extension(&path) };
        let kind = match self.language.as_deref().or_else(|| language_of(extension, self.driver)) {
            None if path == Path::new("-") => {
                return Err(Error::Usage("standard input needs `-x c` or `-x c++`".into()));
            }
            None => {
                self.arguments.inputs.push(Input::File(path));
                return Ok(());
            }
            Some("c" | "cpp-output") => Kind::Directives(Language::C),
            Some("c++" | "c++-cpp-output") => Kind::Directives(Language::Cxx),
            Some("Fortran") => Kind::Directives(Language::Fortran),
            Some(name @ ("f77" | "f95" | "f77-cpp-input" | "f95-cpp-input")) => {
                let implied =
                    [name.starts_with("f77").then_some("-ffixed-form"), name.contains("cpp").then_some("-cpp")];
                self.arguments.fortran_flags.splice(..0, implied.into_iter().flatten().map(String::from));
                Kind::Directives(Language::Fortran)
            }
            Some("cu" | "cuda" | "hip") => Kind::Device,
            Some(name @ ("assembler" | "assembler-with-cpp" | "c-header" | "c++-header")) => Kind::Other(name.into()),
            Some(name) => {
                return Err(format!("{name} is not supported, only C, C++ and Fortran")).cannot("compile", path);
            }
        };
        self.arguments.inputs.push(Input::Source(Source { path, kind }));
        Ok(())
    }
}

/// `None` for a file that goes to the linker.
pub fn language_of(extension: &str, driver: Language) -> Option<&'static str> {
    Some(match extension {
        "c" | "i" if driver != Language::Cxx => "c",
        "c" | "i" | "ii" | "cc" | "cp" | "cxx" | "cpp" | "c++" | "C" | "CC" | "CXX" | "CPP" => "c++",
        "h" if driver == Language::C => "c-header",
        "h" | "hh" | "H" | "hp" | "hxx" | "hpp" | "HH" | "HXX" | "HPP" | "h++" | "tcc" => "c++-header",
        "cu" | "hip" => "cu",
        "s" => "assembler",
        "S" | "sx" => "assembler-with-cpp",
        "m" | "mi" | "mm" | "M" | "mii" => "Objective-C",
        _ => match extension.to_ascii_lowercase().as_str() {
            "f" | "for" | "ftn" | "fpp" | "f90" | "f95" | "f03" | "f08" => "Fortran",
            "cuf" => "CUDA Fortran",
            _ => return None,
        },
    })
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::{Arguments, Input, Kind, Search, Source};
    use crate::source::Language;

    fn parse(line: &str) -> Arguments {
        Arguments::parse(shlex::split(line).unwrap(), Language::C).unwrap()
    }

    fn source(path: &str, language: Language) -> Input {
        Input::Source(Source { path: path.into(), kind: Kind::Directives(language) })
    }

    #[test]
    fn link_order_is_kept() {
        let flag = |text: &str| Input::Flag(text.into());
        let expected = [
            source("a.c", Language::C),
            flag("-Llib"),
            flag("-lx"),
            Input::File("b.o".into()),
            flag("--for-linker=-E"),
            flag("-Wl,-z,now"),
        ];
        assert_eq!(parse("a.c -L lib -O2 -lx b.o -Xlinker -E -Wl,-z,now").inputs, expected);
    }

    #[test]
    fn a_named_language_lasts_until_none() {
        assert_eq!(parse("-xc++ a.c -x none b.c").inputs, [source("a.c", Language::Cxx), source("b.c", Language::C)]);
    }

    #[test]
    fn preprocessor_options_are_seen_however_they_are_spelt() {
        let arguments = parse("-D A=1 -Wp,-DB,-MMD,x.d -UA -Xpreprocessor -DC -I a -isystem b -Ic");
        assert_eq!(arguments.macros, ["-DA=1", "-DB", "-UA", "-DC"]);
        assert_eq!(arguments.dirs(Search::Include), [Path::new("a"), Path::new("c")]);
        assert_eq!((arguments.depfile.listing, arguments.depfile.path), (Some("-MM"), Some("x.d".into())));
    }

    #[test]
    fn the_last_flag_says_whether_signed_integers_wrap() {
        assert!(parse("-fno-wrapv -fno-strict-overflow").semantics().wraps_signed);
        assert!(!parse("-fwrapv -fstrict-overflow").semantics().wraps_signed);
    }

    #[test]
    fn naming_one_model_leaves_the_other_out() {
        for (line, expected) in [
            ("", (true, true)),
            ("-fopenmp", (true, false)),
            ("-fopenacc", (false, true)),
            ("-fopenacc -fopenmp", (true, true)),
            ("-fno-openmp", (false, true)),
        ] {
            let models = parse(line).models();
            assert_eq!((models.openmp, models.openacc), expected, "{line}");
        }
    }
}
