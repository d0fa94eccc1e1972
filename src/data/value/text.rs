//! A text whose characters can be counted and indexed at once, as long as they are ASCII.

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Text {
    string: String,
    is_ascii: bool,
}

impl Text {
    pub fn new(string: String) -> Self {
        Self { is_ascii: string.is_ascii(), string }
    }

    pub fn char_count(&self) -> usize {
        if self.is_ascii { self.string.len() } else { self.string.chars().count() }
    }

    /// The characters at some indexes, as far as it has them.
    pub fn slice(&self, indexes: std::ops::Range<usize>) -> String {
        if self.is_ascii {
            self.string.get(indexes.start..indexes.end.min(self.string.len())).unwrap_or_default().to_owned()
        } else {
            self.string.chars().take(indexes.end).skip(indexes.start).collect()
        }
    }

    /// The most bytes that are gone over to make a slice of this many.
    pub fn bytes_passed(&self, sliced: usize) -> usize {
        if self.is_ascii { sliced } else { self.string.len() }
    }

    pub fn char_at(&self, index: usize) -> Option<char> {
        if self.is_ascii {
            self.string.as_bytes().get(index).map(|&byte| byte.into())
        } else {
            self.string.chars().nth(index)
        }
    }
}

impl std::ops::Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.string
    }
}
