//! Standard output and standard error. Colour follows `NO_COLOR`, and is left out of pipes.

use anstyle::{AnsiColor, Style};
use hotshard::report::printable;
use hotshard::{Error, Result};
use std::io::{self, ErrorKind, Write};
use std::sync::atomic::{AtomicBool, Ordering};

const WIDTH: usize = 100;

static HAS_PRINTED: AtomicBool = AtomicBool::new(false);

/// Prints text for people, which may carry colour codes.
pub(super) fn show(text: &str) -> Result<()> {
    write_all(anstream::stdout(), text)
}

/// Prints a document exactly as it is.
pub(super) fn print(text: &str) -> Result<()> {
    write_all(io::stdout(), text)
}

fn write_all(mut stream: impl Write, text: &str) -> Result<()> {
    HAS_PRINTED.store(true, Ordering::Relaxed);
    match stream.write_all(text.as_bytes()).and_then(|()| stream.flush()) {
        // A reader such as `head` has all that it wants.
        Err(why) if why.kind() != ErrorKind::BrokenPipe => Err(Error::new(format!("cannot print: {why}"))),
        _ => Ok(()),
    }
}

pub(super) fn note(text: &str) {
    let options = textwrap::Options::new(WIDTH - "note: ".len()).word_splitter(textwrap::WordSplitter::NoHyphenation);
    remark("note", Style::new(), &textwrap::wrap(&printable(text), options).join("\n  "));
}

pub(super) fn warning(text: &str) {
    remark("warning", AnsiColor::Yellow.on_default(), text);
}

pub(super) fn not_passed(text: &str) {
    remark("not passed", AnsiColor::Red.on_default(), text);
}

pub(super) fn error(error: &Error) {
    remark("error", AnsiColor::Red.on_default(), &error.to_string());
}

/// Standard output holds one document, so a result that came before the error stays alone.
pub(super) fn error_as_json(error: &Error) {
    if !HAS_PRINTED.load(Ordering::Relaxed) {
        // The error's text still goes to standard error.
        let _ = print(&format!("{}\n", error.json()));
    }
}

fn remark(kind: &str, style: Style, text: &str) {
    let style = style.bold();
    let text = Vec::from_iter(text.lines().map(printable)).join("\n");
    // There is nowhere left to report a failure to write here.
    let _ = writeln!(anstream::stderr(), "{style}{kind}:{style:#} {text}");
}
