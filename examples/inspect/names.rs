//! Rust names for GLSL ones. They differ only in what matching ignores: case and separators.

const KEYWORDS: &str = "abstract as async await become box crate dyn final fn gen impl let loop \
    macro match mod move mut override priv pub ref self Self super trait try type typeof unsafe \
    unsized use virtual where yield";

fn escape(name: String) -> String {
    if KEYWORDS.split(' ').any(|keyword| keyword == name) { name + "_" } else { name }
}

fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for letter in name.chars() {
        if letter.is_ascii_uppercase() && spaced.ends_with(|last: char| last.is_ascii_lowercase()) {
            spaced.push('_');
        }
        spaced.push(letter);
    }
    let words = spaced.split(|letter: char| !letter.is_ascii_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_ascii_lowercase).collect()
}

/// `viewPos` is `view_pos`, unless one of its `siblings` would be that too.
pub(crate) fn field<'a>(name: &str, mut siblings: impl Iterator<Item = &'a str>) -> &'static str {
    let own = words(name);
    let has_twin = siblings.any(|other| other != name && words(other) == own);
    escape(if has_twin { name.to_owned() } else { own.join("_") }).leak()
}

/// `point_light` is `PointLight`. Leading digits are dropped.
pub(crate) fn type_name(name: &str) -> String {
    let words = words(name.trim_start_matches(|letter: char| !letter.is_ascii_alphabetic()));
    let name: String = words.iter().map(|word| word[..1].to_uppercase() + &word[1..]).collect();
    escape(if name.is_empty() { "Unnamed".to_owned() } else { name })
}
