//! Paths and files. They are written so that a failure leaves nothing half done.

use std::fs;
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use ignore::WalkBuilder;
use tempfile::TempDir;

use super::cleanup::{Scratch, atomically};
use super::error::{Context, Error, Result};

pub fn scratch() -> Result<Scratch> {
    Scratch::new(|| TempDir::with_prefix("offramp-").map(TempDir::keep))
        .cannot("make a folder in", std::env::temp_dir())
}

/// A folder from which a rename to `destination` stays on one file system.
pub fn staging_for(destination: &Path) -> Result<Scratch> {
    Scratch::new(|| TempDir::with_prefix_in(".offramp-", parent(destination)).map(TempDir::keep))
        .cannot("write", destination)
}

pub fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub fn extension(path: &Path) -> &str {
    path.extension().and_then(|extension| extension.to_str()).unwrap_or_default()
}

/// Everything under `folder`, sorted by name. No ignore file is read, and no link to a folder is followed.
pub fn walk(folder: &Path) -> WalkBuilder {
    // The walker takes a bare `-` for standard input.
    let mut walk = WalkBuilder::new(if folder == Path::new("-") { Path::new("./-") } else { folder });
    walk.standard_filters(false).sort_by_file_name(Ord::cmp);
    walk
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    atomically(|| fs::create_dir_all(parent(path)).and_then(|()| fs::write(path, bytes))).cannot("write", path)
}

pub fn append(path: &Path, text: &str) -> Result<()> {
    fs::File::options()
        .append(true)
        .open(path)
        .and_then(|mut file| file.write_all(text.as_bytes()))
        .cannot("write", path)
}

pub fn copy_time(from: &Path, to: &Path) -> Result<()> {
    fs::metadata(from).and_then(|from| fs::File::open(to)?.set_modified(from.modified()?)).cannot("write", to)
}

/// Puts a copy of the finished file `built` at `destination` in one step.
pub fn publish(built: &Path, destination: &Path) -> Result<()> {
    // A rename would replace a device such as /dev/null, or the link /dev/stdout.
    let is_stream = ["/dev/std", "/dev/fd/", "/proc/"].iter().any(|at| destination.to_string_lossy().starts_with(at));
    if is_stream || fs::metadata(destination).is_ok_and(|existing| !existing.is_file()) {
        return fs::read(built).and_then(|bytes| fs::write(destination, bytes)).cannot("write", destination);
    }
    let staging = staging_for(destination)?;
    let staged = staging.path().join("output");
    let replace = || {
        fs::rename(built, &staged).or_else(|_| fs::copy(built, &staged).map(drop))?;
        fs::rename(&staged, destination)
    };
    atomically(replace).cannot("write", destination)
}

/// The same for `bytes`.
pub fn publish_bytes(bytes: &[u8], destination: &Path) -> Result<()> {
    let folder = scratch()?;
    let built = folder.path().join("built");
    write(&built, bytes).and_then(|()| publish(&built, destination))
}

/// What all the names of a regular file have in common.
pub fn identity(path: &Path) -> Option<(u64, u64)> {
    fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|file| (file.dev(), file.ino()))
}

pub fn refuse_overwrite<'a>(mut inputs: impl Iterator<Item = &'a Path>, output: &Path) -> Result<()> {
    match identity(output).and_then(|output| inputs.find(|input| identity(input) == Some(output))) {
        Some(input) => Err(Error::Usage(format!("the output would overwrite the input `{}`", input.display()))),
        None => Ok(()),
    }
}

/// Flags are text, so a path that goes into one must be too.
pub fn as_text(path: &Path) -> Result<&str> {
    path.to_str().ok_or_else(|| Error::Failed(format!("the path `{}` is not valid UTF-8", path.display())))
}

/// The file's stem in characters that need no escaping: nvcc, hipcc and make all pass names through a shell.
pub fn plain_stem(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let keep = |(at, c): (usize, char)| if c.is_ascii_alphanumeric() || (c == '-' && at > 0) { c } else { '_' };
    stem.chars().enumerate().map(keep).take(100).collect()
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::fd::AsRawFd;
    use std::path::Path;

    use super::{publish, scratch, write};

    #[test]
    fn a_descriptor_is_written_through() {
        let folder = scratch().unwrap();
        let (built, redirected) = (folder.path().join("built"), folder.path().join("redirected"));
        write(&built, b"text").unwrap();
        let open = fs::File::create(&redirected).unwrap();
        publish(&built, Path::new(&format!("/dev/fd/{}", open.as_raw_fd()))).unwrap();
        assert_eq!(fs::read(redirected).unwrap(), b"text");
    }
}
