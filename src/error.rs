//! The one error type: where the problem is, its cause, and how to fix it.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::Path;

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A problem with a scenario, an input file or a run. Its text names the place, the cause and the fix.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Debug, Clone, Default, PartialEq, Eq)]
struct Details {
    cause: String,
    fix: Option<String>,
    file: Option<String>,
    line: Option<u64>,
    excerpt: Option<String>,
    setting: Vec<String>,
    is_limit: bool,
    limit: Option<&'static str>,
}

const LONGEST_EXCERPT_CHARS: usize = 120;
const MOST_NAMES_LISTED: usize = 12;

impl Error {
    /// An error with this cause, for a front end or a [`Files`](crate::files::Files) to give.
    pub fn new(cause: impl Into<String>) -> Self {
        Self(Box::new(Details { cause: cause.into(), ..Details::default() }))
    }

    /// A name that is not among `valid`; the fix offers the nearest one.
    pub(crate) fn unknown<S: AsRef<str>>(what: &str, name: &str, valid: impl IntoIterator<Item = S>) -> Self {
        let valid: Vec<String> = valid.into_iter().map(|name| name.as_ref().to_owned()).collect();
        Self::new(format!("unknown {what} `{name}`")).fix(suggest(name, &valid))
    }

    /// Says how to fix it.
    pub fn fix(mut self, fix: impl Into<String>) -> Self {
        self.0.fix = Some(fix.into());
        self
    }

    /// Names the file, unless a nearer one is already named.
    pub fn in_file(mut self, file: impl AsRef<Path>) -> Self {
        self.0.file.get_or_insert_with(|| file.as_ref().display().to_string());
        self
    }

    /// Says that its file is as it was in this git revision, in git's own `REVISION:FILE`.
    pub fn in_revision(mut self, revision: &str) -> Self {
        self.0.file = Some(self.0.file.take().map_or(revision.to_owned(), |file| format!("{revision}:{file}")));
        self
    }

    pub(crate) fn at_line(mut self, line: u64) -> Self {
        self.0.line.get_or_insert(line);
        self
    }

    /// Shows the line of `text` that holds the byte at `offset`.
    pub(crate) fn at_offset(mut self, text: &str, offset: usize) -> Self {
        let before = &text.as_bytes()[..offset.min(text.len())];
        let index = before.iter().filter(|&&byte| byte == b'\n').count();
        let printable =
            |line: &str| line.trim().chars().filter(|c| !c.is_control()).take(LONGEST_EXCERPT_CHARS).collect();
        self.0.excerpt = text.lines().nth(index).map(printable);
        self.at_line(index as u64 + 1)
    }

    /// Puts `steps` in front of the path of the scenario setting at fault.
    pub(crate) fn under(mut self, steps: &[&str]) -> Self {
        self.0.setting.splice(..0, steps.iter().map(|&step| step.to_owned()));
        self
    }

    /// Marks a guard against a run too large to finish, with the setting that lifts it, if one does.
    pub(crate) fn at_limit(mut self, setting: Option<&'static str>) -> Self {
        (self.0.is_limit, self.0.limit) = (true, setting);
        self
    }

    pub(crate) fn is_limit(&self) -> bool {
        self.0.is_limit
    }

    pub(crate) fn limit(&self) -> Option<&'static str> {
        self.0.limit
    }

    pub(crate) fn setting(&self) -> &[String] {
        &self.0.setting
    }

    pub(crate) fn has_file(&self) -> bool {
        self.0.file.is_some()
    }

    /// As `{ "error": { "message", "file", "line", "path", "fix" } }`.
    pub fn json(&self) -> serde_json::Value {
        let Details { cause, fix, file, line, setting, .. } = &*self.0;
        let path = (!setting.is_empty()).then(|| setting.join("."));
        serde_json::json!({ "error": { "message": cause, "file": file, "line": line, "path": path, "fix": fix } })
    }

    /// What is wrong, without the place or the fix.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }
}

fn suggest(name: &str, valid: &[String]) -> String {
    let lower = name.to_lowercase();
    let likeness = |other: &String| strsim::jaro_winkler(&lower, &other.to_lowercase());
    let nearest = valid.iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    match nearest {
        None => "none is defined here".to_owned(),
        Some(nearest) if likeness(nearest) > 0.8 => format!("did you mean `{nearest}`?"),
        Some(nearest) if valid.len() > MOST_NAMES_LISTED => format!("the nearest valid name is `{nearest}`"),
        Some(_) => format!("use one of `{}`", valid.join("`, `")),
    }
}

pub(crate) fn within<T: PartialOrd + fmt::Display>(value: T, range: RangeInclusive<T>, key: &str) -> Result<T> {
    if range.contains(&value) {
        return Ok(value);
    }
    let error = Error::new(format!("`{key}` cannot be {value}"));
    Err(error.fix(format!("write a number from {} to {}", range.start(), range.end())).under(&[key]))
}

/// Adds the setting at fault to a result's error.
pub(crate) trait Under {
    fn under(self, steps: &[&str]) -> Self;
}

impl<T> Under for Result<T> {
    fn under(self, steps: &[&str]) -> Self {
        self.map_err(|error| error.under(steps))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { cause, fix, file, line, excerpt, setting, .. } = &*self.0;
        match (file, line) {
            (Some(file), Some(line)) => write!(f, "{file}:{line}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        if !setting.is_empty() {
            write!(f, "{}: ", setting.join("."))?;
        }
        write!(f, "{cause}")?;
        if let (Some(line), Some(excerpt)) = (line, excerpt) {
            write!(f, "\n  {line} | {excerpt}")?;
        }
        match fix {
            Some(fix) => write!(f, "\n  fix: {fix}"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Error {}
