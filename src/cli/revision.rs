//! The files of one git revision, read without touching the working tree or the index.

use hotshard::files::{Disk, Files, OpenFile, Scratch};
use hotshard::{Error, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Seek};
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    File,
    Link,
    Submodule,
}

/// A path outside the repository has no revisions, and is read from the disk.
pub(super) struct Revision {
    root: PathBuf,
    commit: String,
    /// By their paths from the root.
    entries: BTreeMap<PathBuf, Kind>,
}

impl Revision {
    /// The revision called `name`, in the repository that holds `file`.
    pub fn of(name: &str, file: &Path) -> Result<Self> {
        let whole = Disk.canonical(file);
        let folder = whole.parent().unwrap_or(&whole);
        let root = git_text(folder, &["rev-parse", "--show-toplevel"]).map_err(|why| match why.kind() {
            io::ErrorKind::NotFound => Error::new("`--base` needs git, which is not on the path").fix("install git"),
            _ => Error::new(format!("this is in no git repository that can be read: {why}"))
                .fix("commit the scenario, or give two files: `hotshard diff BEFORE AFTER`")
                .in_file(file),
        })?;
        let root = Disk.canonical(Path::new(root.trim_end_matches(['\r', '\n'])));
        let wanted = format!("{name}^{{commit}}");
        let commit =
            git_text(&root, &["rev-parse", "--verify", "--quiet", "--end-of-options", &wanted]).map_err(|_| {
                Error::new(format!("the repository has no revision `{name}`"))
                    .fix("name a branch, a tag or a commit; in a shallow clone, `git fetch` it first")
            })?;
        let commit = commit.trim().to_owned();
        let listing = git_text(&root, &["ls-tree", "-r", "-z", &commit])
            .map_err(|why| Error::new(format!("cannot list the files of `{name}`: {why}")))?;
        let entry = |line: &str| {
            let kind = match line.get(..6)? {
                "120000" => Kind::Link,
                "160000" => Kind::Submodule,
                _ => Kind::File,
            };
            Some((PathBuf::from(line.split_once('\t')?.1), kind))
        };
        Ok(Self { entries: listing.split('\0').filter_map(entry).collect(), root, commit })
    }

    fn object(&self, inner: &Path) -> String {
        format!("{}:{}", self.commit, Vec::from_iter(inner.iter().map(OsStr::to_string_lossy)).join("/"))
    }

    /// Its path from the root, if it is in the repository.
    fn inner(&self, path: &Path) -> Option<PathBuf> {
        self.canonical(path).strip_prefix(&self.root).ok().map(Path::to_owned)
    }

    /// `links_left` ends a circle of links.
    fn follow(&self, mut whole: PathBuf, path: &Path, links_left: &mut usize) -> PathBuf {
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => drop(whole.pop()),
                other => whole.push(other),
            }
            match whole.strip_prefix(&self.root) {
                Ok(inner) if self.entries.get(inner) == Some(&Kind::Link) && *links_left > 0 => {
                    *links_left -= 1;
                    let target = git_text(&self.root, &["cat-file", "blob", &self.object(inner)]).unwrap_or_default();
                    whole.pop();
                    whole = self.follow(whole, Path::new(&target), links_left);
                }
                Ok(_) => {}
                Err(_) => whole = Disk.canonical(&whole),
            }
        }
        whole
    }

    fn first_names(&self, folder: PathBuf) -> impl Iterator<Item = OsString> {
        let paths = self.entries.range(folder.clone()..).map(|(path, _)| path);
        let under = paths.map_while(move |path| path.strip_prefix(&folder).ok());
        under.filter_map(|rest| Some(rest.iter().next()?.to_owned()))
    }

    /// As a checkout would write it, so that a file in Git LFS has its content and not its pointer.
    fn copy_of(&self, inner: &Path) -> io::Result<File> {
        let mut copy = tempfile::tempfile()?;
        git(&self.root, &["cat-file", "--filters", &self.object(inner)], copy.try_clone()?.into())?;
        copy.rewind().map(|()| copy)
    }
}

impl Files for Revision {
    fn open(&self, path: &Path) -> io::Result<OpenFile> {
        let Some(inner) = self.inner(path).filter(|_| path != Path::new("-")) else { return Disk.open(path) };
        if self.entries.get(&inner) == Some(&Kind::File) {
            let copy = self.copy_of(&inner)?;
            return Ok(OpenFile { length_bytes: copy.metadata()?.len(), reader: Box::new(copy) });
        }
        let cause = match inner.ancestors().any(|folder| self.entries.get(folder) == Some(&Kind::Submodule)) {
            true => "this is in a submodule, whose revisions are not read",
            false => "this file is not in that revision, so what it held then is not known",
        };
        let fix = "commit it, or check the revision out in another folder and run `hotshard diff BEFORE AFTER`";
        Err(io::Error::other(Error::new(cause).fix(fix)))
    }

    fn is_file(&self, path: &Path) -> bool {
        self.inner(path).map_or_else(|| Disk.is_file(path), |inner| self.entries.get(&inner) == Some(&Kind::File))
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.inner(path).map_or_else(|| Disk.is_folder(path), |inner| self.first_names(inner).next().is_some())
    }

    fn names_in(&self, folder: &Path) -> Vec<OsString> {
        match self.inner(folder) {
            Some(inner) => BTreeSet::from_iter(self.first_names(inner)).into_iter().collect(),
            None => Disk.names_in(folder),
        }
    }

    fn absolute(&self, path: &Path) -> PathBuf {
        Disk.absolute(path)
    }

    fn canonical(&self, path: &Path) -> PathBuf {
        self.follow(Disk.canonical(Path::new("")), path, &mut { MOST_LINKS })
    }

    fn scratch(&self) -> io::Result<Box<dyn Scratch>> {
        Disk.scratch()
    }
}

/// Returns what it printed, if `output` is a pipe.
fn git(folder: &Path, arguments: &[&str], output: Stdio) -> io::Result<Vec<u8>> {
    let done = Command::new("git").current_dir(folder).args(arguments).stdout(output).output()?;
    let complaint = String::from_utf8_lossy(&done.stderr);
    let complaint = complaint.lines().next().unwrap_or_default().trim_start_matches("fatal: ");
    if done.status.success() { Ok(done.stdout) } else { Err(io::Error::other(complaint.to_owned())) }
}

fn git_text(folder: &Path, arguments: &[&str]) -> io::Result<String> {
    git(folder, arguments, Stdio::piped()).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}
