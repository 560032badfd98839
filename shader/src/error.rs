//! Why a program does not compile.

use std::fmt;
use std::path::PathBuf;

use lockstride_types::shader::Stage;

/// Why a program does not compile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub(crate) messages: Vec<Message>,
    pub(crate) files: Vec<PathBuf>,
}

/// One mistake.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message {
    /// The stage that has it. `None` if it concerns the whole program.
    pub stage: Option<Stage>,
    /// What is wrong and where. It may have several lines.
    pub text: String,
}

impl Error {
    /// One message for each mistake. Never empty.
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// Every file that was read, includes too. A file that could not be opened is not listed.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }
}

/// The mistakes found so far.
#[derive(Default)]
pub(crate) struct Mistakes(Vec<Message>);

impl Mistakes {
    /// Later ones are left out: they are mostly echoes, and nobody reads them.
    const MOST: usize = 32;

    /// Adds a mistake, unless another stage has reported it from a file that both include.
    pub(crate) fn add(&mut self, stage: impl Into<Option<Stage>>, text: String) {
        if !self.is_full() && self.0.iter().all(|message| message.text != text) {
            self.0.push(Message { stage: stage.into(), text });
        }
    }

    pub(crate) fn is_full(&self) -> bool {
        self.0.len() == Self::MOST
    }

    /// `Some` if there is none, so that `?` stops a step that needs the earlier ones.
    pub(crate) fn none(&self) -> Option<()> {
        self.0.is_empty().then_some(())
    }

    pub(crate) fn into_messages(self) -> Vec<Message> {
        self.0
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let texts: Vec<&str> = self.messages.iter().map(|message| message.text.as_str()).collect();
        f.write_str(&texts.join("\n"))
    }
}

impl std::error::Error for Error {}
