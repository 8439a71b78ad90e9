//! Standard output for results, and standard error for the rest.

use std::{
    fmt::Display,
    io::{self, IsTerminal, Write},
};

use anstream::adapter::strip_str;
use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressFinish};

use super::Error;
use crate::report::{diff, inert};

const FAILURE: Style = AnsiColor::BrightRed.on_default().bold();

/// Text whose styles are taken out unless colour is wanted.
pub(super) fn styled(text: &str) -> Result<(), Error> {
    // The stream would strip them too, but with a write for each piece between two styles.
    if is_coloured() { print(anstream::stdout().lock(), text) } else { exact(&strip_str(text).to_string()) }
}

/// Text for a program, byte for byte.
pub(super) fn exact(text: &str) -> Result<(), Error> {
    print(io::stdout().lock(), text)
}

/// Exact where it may be applied as a patch.
pub(super) fn diff(text: &str) -> Result<(), Error> {
    if is_coloured() || io::stdout().is_terminal() { styled(&diff::coloured(text)) } else { exact(text) }
}

/// Styled text that is no part of the result.
pub(super) fn aside(text: &str) {
    // There is nowhere left to report that this failed.
    let _ = anstream::stderr().write_all(text.as_bytes());
}

pub(super) fn failure(error: &dyn Display) {
    aside(&format!("{FAILURE}error{FAILURE:#}: {}\n", inert(&error.to_string())));
}

fn is_coloured() -> bool {
    anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
}

/// A reader that has seen enough, as `head` has, is no failure.
fn print(mut stream: impl Write, text: &str) -> Result<(), Error> {
    match stream.write_all(text.as_bytes()).and_then(|()| stream.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(Error::Output(cause)),
        _ => Ok(()),
    }
}

/// It draws on standard error where that is a terminal, and clears itself when it is dropped.
pub(super) fn progress(roots: usize) -> ProgressBar {
    let bar = if roots > 1 { ProgressBar::new(roots as u64) } else { ProgressBar::hidden() };
    bar.with_finish(ProgressFinish::AndClear)
}
