//! Why a program does not compile.

use std::fmt;
use std::path::PathBuf;

use lockstride_core::shader::Stage;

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

    /// Every file that was read, includes too.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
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
