//! Finds and reads `offramp.toml`.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::Deserialize;

use crate::driver::error::{Context, Result};
use crate::driver::{Arch, Policy, files};

const FILE_NAME: &str = "offramp.toml";
const VERSION: u32 = 1;

#[derive(Deserialize)]
struct Versioned {
    version: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Written {
    #[serde(rename = "version")]
    _version: u32,
    allow: Vec<String>,
    deny: Vec<String>,
    exclude: Vec<String>,
    arch: Vec<String>,
    defines: Vec<String>,
    include_dirs: Vec<PathBuf>,
    flags: Vec<String>,
}

#[derive(Default)]
pub struct Config {
    pub policy: Policy,
    pub archs: Vec<Arch>,
    /// Compiler flags.
    pub words: Vec<String>,
    /// Its file, if there is one, and what that holds.
    pub path: Option<PathBuf>,
    pub text: String,
    /// Absolute, with no links.
    folder: PathBuf,
    exclude: Option<Gitignore>,
}

impl Config {
    pub fn read(path: &Path) -> Result<Self> {
        let text = crate::source::read(path).cannot("read", path)?;
        let folder = files::parent(path).canonicalize().cannot("read", path)?;
        Ok(Self { path: Some(path.into()), ..Self::parse(&text, folder).cannot("read", path)? })
    }

    fn parse(text: &str, folder: PathBuf) -> std::result::Result<Self, String> {
        let explain = |error: toml::de::Error| {
            let line =
                error.span().and_then(|span| text.get(..span.start)).map(|before| before.matches('\n').count() + 1);
            format!("line {}: {}", line.unwrap_or(1), error.message())
        };
        // The version comes first, so that a later format is not blamed for its keys.
        match toml::from_str::<Versioned>(text).map_err(explain)?.version {
            None | Some(VERSION) => {}
            Some(other) => return Err(format!("it has version {other}, and this offramp reads version {VERSION}")),
        }
        let written: Written = toml::from_str(text).map_err(explain)?;
        let arch = |name: &String| name.parse().map_err(|why| format!("`arch` holds `{name}`; {why}"));
        let defines = written.defines.iter().map(|definition| format!("-D{definition}"));
        let includes = written.include_dirs.iter().map(|dir| format!("-I{}", folder.join(dir).display()));
        Ok(Self {
            policy: Policy::new(&written.allow, &written.deny)?,
            archs: written.arch.iter().map(arch).collect::<std::result::Result<_, _>>()?,
            words: defines.chain(includes).chain(written.flags).collect(),
            exclude: Some(patterns(&written.exclude)?),
            path: None,
            text: text.into(),
            folder,
        })
    }

    pub fn excludes_file(&self, path: &Path) -> bool {
        self.exclude.is_some() && path.canonicalize().is_ok_and(|path| self.excludes(&path))
    }

    /// `path` is absolute, with no links.
    pub fn excludes(&self, path: &Path) -> bool {
        let inner = path.strip_prefix(&self.folder).ok().zip(self.exclude.as_ref());
        inner.is_some_and(|(inner, exclude)| exclude.matched_path_or_any_parents(inner, false).is_ignore())
    }
}

/// As in `.gitignore`, but only `*`, `?` and `[...]` are special, and a `/` at the end means nothing.
fn patterns(texts: &[String]) -> std::result::Result<Gitignore, String> {
    let mut builder = GitignoreBuilder::new(".");
    builder.allow_unclosed_class(false);
    for text in texts {
        let literal = text.replace('\\', r"\\").replace('{', r"\{").replace('}', r"\}");
        let line = literal.trim_end_matches('/').trim_start_matches("./");
        let line = if line.starts_with(['!', '#']) { format!(r"\{line}") } else { line.into() };
        builder.add_line(None, &line).map_err(|error| format!("`{text}` is no pattern: {error}"))?;
    }
    builder.build().map_err(|error| error.to_string())
}

/// Anyone may write into a folder such as `/tmp`, and flags can make a compiler run any program.
fn is_planted(path: &Path, folder: &Path) -> bool {
    let is_public = folder.metadata().is_ok_and(|folder| folder.mode() & 0o002 != 0);
    is_public
        && path.symlink_metadata().is_ok_and(|file| ![0, rustix::process::geteuid().as_raw()].contains(&file.uid()))
}

/// Finds the configuration of each file: the one that the user names, or else the nearest above the file.
#[derive(Default)]
pub struct Configs {
    named: Option<Arc<Config>>,
    by_folder: HashMap<PathBuf, Arc<Config>>,
}

impl Configs {
    pub fn new(named: Option<&Path>) -> Result<Self> {
        Ok(Self { named: named.map(Config::read).transpose()?.map(Arc::new), by_folder: HashMap::new() })
    }

    /// A source that does not exist has none.
    pub fn of_source(&mut self, source: &Path) -> Result<Arc<Config>> {
        crate::source::identity(source).map_or(Ok(Arc::default()), |identity| self.of(files::parent(&identity)))
    }

    /// `folder` is absolute.
    pub fn of(&mut self, folder: &Path) -> Result<Arc<Config>> {
        if let Some(known) = self.named.as_ref().or_else(|| self.by_folder.get(folder)) {
            return Ok(known.clone());
        }
        let path = folder.join(FILE_NAME);
        let config = match folder.parent() {
            _ if path.is_file() && !is_planted(&path, folder) => Arc::new(Config::read(&path)?),
            Some(parent) => self.of(parent)?,
            None => Arc::default(),
        };
        self.by_folder.insert(folder.to_owned(), config.clone());
        Ok(config)
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::Config;

    fn excludes(pattern: &str, path: &str) -> bool {
        Config::parse(&format!("exclude = ['{pattern}']"), "/top".into())
            .unwrap()
            .excludes(&Path::new("/top").join(path))
    }

    #[test]
    fn a_pattern_is_anchored_only_if_it_holds_a_slash() {
        for (pattern, inside, outside) in [
            ("vendor", "a/vendor/b/c.c", "vendors/c.c"),
            ("vendor/", "a/vendor", "/vendor/c.c"),
            ("./vendor", "a/vendor/c.c", "a/c.c"),
            ("/vendor", "vendor/c.c", "a/vendor/c.c"),
            ("src/*.c", "src/a.c", "src/a/b.c"),
            ("src/**/[!a]?.c", "src/x/y/bb.c", "a/src/bb.c"),
        ] {
            assert!(excludes(pattern, inside) && !excludes(pattern, outside), "{pattern}");
        }
    }

    #[test]
    fn the_other_marks_of_gitignore_stand_for_themselves() {
        for name in ["!a.c", "#a.c", "{a,b}.c", r"a\b.c"] {
            assert!(excludes(name, name) && !excludes(name, "a.c"), "{name}");
        }
        assert!(Config::parse("exclude = ['[a']", "/top".into()).is_err());
    }
}
