//! Small helpers that keep messages in one voice.

/// The candidate that `word` most likely misspells. Longer words may be further off.
pub(crate) fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_NAME: usize = 64;
    let typed = letters(word);
    let length = typed.chars().count();
    if length > LONGEST_NAME {
        return None;
    }
    let allowed = length / 3;
    candidates
        .into_iter()
        .map(|candidate| (letters(candidate), candidate))
        .filter(|(meant, candidate)| *candidate != word && meant.chars().count().abs_diff(length) <= allowed)
        .map(|(meant, candidate)| (strsim::osa_distance(&typed, &meant), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// In lower case, and with each Korean syllable as the two or three letters that are typed for it (Unicode 3.12).
fn letters(word: &str) -> String {
    let spelled = |c: char| match (c as u32).wrapping_sub('가' as u32) {
        at @ ..11172 => {
            [Some(0x1100 + at / 588), Some(0x1161 + at % 588 / 28), (at % 28 > 0).then_some(0x11A7 + at % 28)]
        }
        _ => [Some(c as u32), None, None],
    };
    word.to_lowercase().chars().flat_map(spelled).flatten().filter_map(char::from_u32).collect()
}

/// "a, b or c", with a long list cut short.
pub(crate) fn listed<S: AsRef<str>>(items: impl IntoIterator<Item = S>, conjunction: &str) -> String {
    const MAX_ITEMS: usize = 12;
    let mut items: Vec<String> = items.into_iter().map(|item| item.as_ref().to_owned()).collect();
    if items.len() > MAX_ITEMS {
        let rest = items.split_off(MAX_ITEMS - 1);
        items.push(format!("{} more", rest.len()));
    }
    match items.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, before)) => format!("{} {conjunction} {last}", before.join(", ")),
        None => String::new(),
    }
}

/// "1000", "41,000".
pub(crate) fn grouped(count: impl ToString) -> String {
    let mut digits = count.to_string();
    let is_long = digits.len() > 4;
    for at in (1..digits.len()).rev().skip(2).step_by(3).filter(|_| is_long) {
        digits.insert(at, ',');
    }
    digits
}

/// "1 row", "2 rows", "41,000 rows".
pub(crate) fn plural(count: impl ToString, noun: &str) -> String {
    let count = grouped(count);
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// "12 KiB", "1.5 GiB".
pub(crate) fn byte_size(bytes: u64) -> String {
    bytesize::ByteSize::b(bytes).to_string().replace(".0 ", " ")
}

/// The start of a user's text, short enough to quote in a message.
pub(crate) fn brief(text: &str) -> String {
    const MAX_CHARS: usize = 40;
    let kept: String = text.chars().take_while(|&c| c != '\n').take(MAX_CHARS).collect();
    if kept.len() < text.len() { kept + "…" } else { kept }
}

/// `text` with a visible stand-in for each character that a terminal would act on. Line ends and tabs stay.
pub(crate) fn printable(text: &str) -> String {
    const CONTROL_PICTURES: u32 = 0x2400;
    let stand_in = |c: char| match c {
        '\n' | '\t' => c,
        '\0'..='\u{1F}' => char::from_u32(CONTROL_PICTURES + u32::from(c)).unwrap_or(char::REPLACEMENT_CHARACTER),
        '\u{7F}'..='\u{9F}' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.chars().map(stand_in).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggestions_scale_with_the_length_of_the_name() {
        assert_eq!(nearest("dor", ["wall", "door"]), Some("door"));
        assert_eq!(nearest("shortets", ["shortest"]), Some("shortest"));
        assert_eq!(nearest("K", ["k"]), Some("k"));
        assert_eq!(["벅", "열쇄", "문"].map(|it| nearest(it, ["벽", "열쇠"])), [Some("벽"), Some("열쇠"), None]);
        assert_eq!(nearest("x", ["y"]), None);
        assert_eq!(nearest("lava", ["wall"]), None);
    }
}
