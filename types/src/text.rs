//! Formatting for `const fn`s, which have no `format!`.

use std::fmt;

const CAPACITY: usize = 2048;

/// A message that was put together in a `const fn`. What does not fit in 2 KiB is cut off.
#[derive(Clone)]
pub struct Text {
    bytes: [u8; CAPACITY],
    len: usize,
}

impl Text {
    pub(crate) const EMPTY: Self = Self { bytes: [0; CAPACITY], len: 0 };

    /// The message.
    pub const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) => text,
            Err(_) => unreachable!(),
        }
    }

    const fn push(&mut self, piece: &str) {
        let (piece, _) = piece.as_bytes().split_at(piece.floor_char_boundary(CAPACITY - self.len));
        let (_, free) = self.bytes.split_at_mut(self.len);
        free.split_at_mut(piece.len()).0.copy_from_slice(piece);
        self.len += piece.len();
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

/// Stands in for `Display`: a `const fn` cannot call trait methods, but it can call a method that
/// each `Piece<T>` has for itself.
pub(crate) struct Piece<T>(pub(crate) T);

/// Appends each piece to a `&mut Text`.
macro_rules! say {
    ($text:expr, $($piece:expr),+ $(,)?) => {{
        $($crate::text::Piece($piece).write($text);)+
    }};
}
pub(crate) use say;

impl Piece<&str> {
    pub(crate) const fn write(self, text: &mut Text) {
        text.push(self.0);
    }
}

impl Piece<u32> {
    pub(crate) const fn write(self, text: &mut Text) {
        if self.0 >= 10 {
            Piece(self.0 / 10).write(text);
        }
        text.push(["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"][self.0 as usize % 10]);
    }
}
