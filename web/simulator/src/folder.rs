//! The files that a user has given the page.

use hotshard::files::{Files, Memory, OpenFile};
use hotshard::init;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

/// Files side by side in one folder.
pub struct Folder(Memory);

impl Folder {
    /// The examples' data files, which are those with an extension in their names.
    pub fn of_examples() -> Self {
        let data = init::example_names().filter(|name| name.contains('.'));
        let data = data.filter_map(|name| Some((name, init::example(name).ok()?.text)));
        data.fold(Self(Memory::default()), |folder, (name, text)| folder.with(name, text.as_bytes()))
    }

    pub fn with(self, name: &str, bytes: &[u8]) -> Self {
        Self(self.0.with(name, bytes))
    }
}

impl Files for Folder {
    fn open(&self, path: &Path) -> io::Result<OpenFile> {
        self.0.open(path)
    }

    fn is_file(&self, path: &Path) -> bool {
        self.0.is_file(path)
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.0.is_folder(path)
    }

    fn names_in(&self, folder: &Path) -> Vec<OsString> {
        self.0.names_in(folder)
    }

    /// Only the name is known, so a downloaded scenario looks for the file beside it.
    fn absolute(&self, path: &Path) -> PathBuf {
        self.0.absolute(path).iter().skip(1).collect()
    }
}
