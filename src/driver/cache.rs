//! The per-user cache of built runtimes and of compilers' answers.
//!
//! An entry is named by a hash of all that it depends on, and appears whole or not at all.
//! One that has been damaged since is made again.

use std::fs::{self, DirBuilder, File, Permissions};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::ErrorKind;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use super::cleanup::{Scratch, atomically};
use super::error::{Context, Error, Result};
use super::files;

/// The file in an entry's folder that holds the digest of the others.
const DIGEST_FILE: &str = "digest";
const MAX_AGE: Duration = Duration::from_secs(7 * 24 * 60 * 60);

#[derive(Clone)]
pub struct Cache {
    pub root: PathBuf,
}

impl Cache {
    pub fn open() -> Result<Self> {
        let cache = Self::under("XDG_CACHE_HOME", ".cache")?;
        // Translated sources pass through it. A file system that has no modes leaves nothing to be done.
        if fs::metadata(&cache.root).is_ok_and(|root| root.mode() & 0o077 != 0) {
            let _ = fs::set_permissions(&cache.root, Permissions::from_mode(0o700));
        }
        Ok(cache)
    }

    /// For what built programs load when they run, which must outlive the cache.
    pub fn open_persistent() -> Result<Self> {
        Self::under("XDG_DATA_HOME", ".local/share")
    }

    fn under(setting: &str, in_home: &str) -> Result<Self> {
        let user = rustix::process::geteuid().as_raw();
        let variable = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let usual = variable(setting).or_else(|| Some(variable("HOME")?.join(in_home)));
        // Compute nodes and containers often have no home that can be written.
        let spare = std::env::temp_dir().join(format!("offramp-cache-{user}"));
        match usual.map(|folder| folder.join("offramp")).into_iter().chain([spare]).find(|at| make_private(at, user)) {
            Some(root) => Ok(Self { root }),
            None => Err(Error::Failed(format!("found no private folder for offramp's files; set {setting} to one"))),
        }
    }

    pub fn path(&self, kind: &str, key: impl Hash) -> PathBuf {
        self.root.join(format!("{kind}-{}", digest(key)))
    }

    /// Deletes the old entries of a kind that is one file each. A failure costs only space.
    pub fn prune(&self, kind: &str) {
        let prefix = format!("{kind}-");
        for entry in fs::read_dir(&self.root).into_iter().flatten().flatten() {
            let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
            if entry.file_name().to_string_lossy().starts_with(&prefix) && age().is_some_and(|age| age > MAX_AGE) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    /// A folder whose name is the same each time, because compilers put their input's path into objects. `None` where
    /// the file system has no locks.
    pub fn locked_folder(&self, key: impl Hash) -> Option<LockedFolder> {
        let path = self.path("work", key);
        loop {
            fs::create_dir_all(&self.root).ok()?;
            let opened = fs::create_dir(&path).or_else(|cause| match cause.kind() {
                ErrorKind::AlreadyExists => Ok(()),
                _ => Err(cause),
            });
            let lock = match opened.and_then(|()| File::open(&path)) {
                Err(cause) if cause.kind() == ErrorKind::NotFound => continue,
                opened => opened.ok()?,
            };
            if lock.lock().is_err() {
                let _ = fs::remove_dir(&path);
                return None;
            }
            // The holder before this one deletes the folder.
            let held = lock.metadata().ok()?.ino();
            if fs::metadata(&path).is_ok_and(|named| named.ino() == held) {
                return Some(LockedFolder { folder: Scratch::new(|| Ok(path)).ok()?, _lock: lock });
            }
        }
    }

    /// The entry's folder. If there is none, one process runs `fill` while the others wait.
    pub fn folder(&self, kind: &str, key: impl Hash, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let folder = self.path(kind, key);
        if is_intact(&folder) {
            return Ok(folder);
        }
        // The lock only saves work: where the file system has no locks, the rename still picks one winner.
        let _lock = File::create(folder.with_extension("lock")).and_then(|file| file.lock().map(|()| file));
        if is_intact(&folder) {
            return Ok(folder);
        }
        let (staging, damaged) = (files::staging_for(&folder)?, files::staging_for(&folder)?);
        fill(staging.path())?;
        let digest = contents_digest(staging.path()).cannot("write", &folder)?;
        files::write(&staging.path().join(DIGEST_FILE), digest.as_bytes())?;
        let replace = || {
            if !is_intact(&folder) {
                let _ = fs::rename(&folder, damaged.path().join("entry"));
            }
            fs::rename(staging.path(), &folder)
        };
        match atomically(replace) {
            Err(cause) if !is_intact(&folder) => Err(cause).cannot("write", &folder),
            _ => Ok(folder),
        }
    }
}

pub fn digest(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

fn contents_digest(folder: &Path) -> std::io::Result<String> {
    let mut contents = Vec::new();
    for entry in files::walk(folder).build() {
        let entry = entry.map_err(std::io::Error::other)?;
        if entry.file_type().is_some_and(|kind| kind.is_file()) && entry.file_name() != DIGEST_FILE {
            contents.push((entry.path().strip_prefix(folder).ok().map(Path::to_owned), fs::read(entry.path())?));
        }
    }
    Ok(digest(contents))
}

/// Cleaners of temporary folders delete single files, and a crash can leave them empty.
fn is_intact(folder: &Path) -> bool {
    fs::read_to_string(folder.join(DIGEST_FILE))
        .is_ok_and(|recorded| contents_digest(folder).is_ok_and(|found| found == recorded))
}

/// A folder that one process holds. It is deleted before the lock is released.
pub struct LockedFolder {
    pub folder: Scratch,
    _lock: File,
}

/// Code from the cache goes into the user's programs, so nobody else may be able to change it.
fn make_private(folder: &Path, user: u32) -> bool {
    DirBuilder::new().recursive(true).mode(0o700).create(folder).is_ok()
        && fs::symlink_metadata(folder).is_ok_and(|entry| entry.uid() == user)
        && fs::metadata(folder).is_ok_and(|target| target.uid() == user && target.mode() & 0o022 == 0)
        && rustix::fs::access(folder, rustix::fs::Access::WRITE_OK).is_ok()
}

/// Changes when the file does.
pub fn stamp(path: &Path) -> Option<String> {
    let file = fs::metadata(path).ok()?;
    Some(format!("{}:{}", file.len(), file.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_nanos()))
}

/// Changes when the program on `PATH` does.
pub fn program_stamp(name: &str) -> Option<(PathBuf, String)> {
    let path = which::which(name).ok()?.canonicalize().ok()?;
    stamp(&path).map(|stamp| (path, stamp))
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;
    use std::path::Path;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::{Cache, make_private};
    use crate::driver::{Error, files};

    #[test]
    fn concurrent_builds_fill_an_entry_once() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache { root: root.path().to_owned() };
        let fills = AtomicUsize::new(0);
        let fill = |folder: &Path| {
            fills.fetch_add(1, Ordering::Relaxed);
            files::write(&folder.join("file"), b"whole")
        };
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    assert_eq!(fs::read(cache.folder("a", 1, fill).unwrap().join("file")).unwrap(), b"whole")
                });
            }
        });
        assert_eq!(fills.into_inner(), 1);
    }

    #[test]
    fn a_failed_fill_leaves_no_entry() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache { root: root.path().to_owned() };
        assert_eq!(cache.folder("a", 1, |_| Err(Error::Reported)), Err(Error::Reported));
        assert!(!cache.path("a", 1).exists());
    }

    #[test]
    fn a_folder_that_others_can_write_is_not_private() {
        let root = tempfile::tempdir().unwrap();
        let (folder, user) = (root.path().join("cache"), rustix::process::geteuid().as_raw());
        assert!(make_private(&folder, user));
        assert!(!make_private(&folder, user + 1));
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o777)).unwrap();
        assert!(!make_private(&folder, user));
    }
}
