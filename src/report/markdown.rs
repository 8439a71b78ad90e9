//! Text for a pull request. The user's text stands only in code blocks, where it links and mentions nothing.

use super::counted;

/// GitHub refuses a comment of more than 65,536 characters. This leaves room for our own lines.
const MOST_BYTES: usize = 64_000;

pub(super) struct Markdown {
    text: String,
    left_out: usize,
}

impl Markdown {
    pub(super) fn new(text: String) -> Self {
        Self { text, left_out: 0 }
    }

    /// Our own words.
    pub(super) fn line(&mut self, text: &str) {
        self.text = format!("{}\n{text}", self.text);
    }

    pub(super) fn block(&mut self, language: &str, text: &str) {
        let block = fenced(language, text);
        if self.text.len() + block.len() > MOST_BYTES { self.left_out += 1 } else { self.line(&block) }
    }

    /// Nothing, where there are no blocks.
    pub(super) fn section(
        &mut self,
        heading: &str,
        language: &str,
        blocks: impl IntoIterator<Item = String>,
    ) {
        for (at, text) in blocks.into_iter().enumerate() {
            if at == 0 {
                self.line(&format!("#### {heading}\n"));
            }
            self.block(language, &text);
        }
    }

    /// `command` prints what did not fit.
    pub(super) fn finish(mut self, command: &str) -> String {
        if self.left_out > 0 {
            self.line(&format!("{} did not fit; `{command}` prints all.\n", counted(self.left_out, "part")));
        }
        self.text
    }
}

/// The fence is longer than any run of backticks inside it.
pub(super) fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}\n", text.trim_end())
}
