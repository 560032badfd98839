use super::*;
use crate::shader::{Code, Interface, Stage};

fn shader<'a>(name: &'a str, stages: &'a [Code<'a>]) -> Shader<'a> {
    Shader { name, stages, interface: Interface::NONE, blocks: &[], recipe: Recipe::NONE }
}

fn file() -> String {
    let code = Code { stage: Stage::Compute, spirv: &[7; 70], glsl: "a\n\n  b\n", patches: &[] };
    save(&shader("Name", &[code]))
}

/// The file with an edit that its checksum vouches for.
fn resealed(edit: impl FnOnce(&str) -> String) -> String {
    seal(&edit(file().splitn(3, '\n').nth(2).unwrap()))
}

#[test]
fn any_text_and_any_bytes_come_back() {
    let pieces =
        ["\n", "\r", "\"", "\\", "|", ",", "}", " ", "\0", "\t", "é", "\u{feff}", "'", "a"];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let [name, glsl] = [(); 2].map(|()| {
            String::from_iter((0..random.usize(..6)).map(|_| random.choice(pieces).unwrap()))
        });
        let spirv = Vec::from_iter((0..random.usize(..80)).map(|_| random.u8(..)));
        let stages = [Code { stage: Stage::Vertex, spirv: &spirv, glsl: &glsl, patches: &[] }];
        let (shader, arena) = (shader(&name, &stages), Bump::new());
        let windows = format!("\u{feff}{}", save(&shader).replace('\n', "\r\n"));
        for file in [save(&shader), windows] {
            assert_eq!(rust(load(file.as_bytes()).unwrap().get()), rust(&shader), "{file}");
        }
        let text =
            parse::parse(&format!("[{name:?}, b\"{}\"]", spirv.escape_ascii())).map(|node| {
                let node::Node::List(mut items) = node else { panic!("it is a list") };
                let bytes = <&[u8]>::read(items.remove(1), &arena).unwrap();
                (<&str>::read(items.remove(0), &arena).unwrap(), bytes)
            });
        assert_eq!(text, Ok((&*name, &*spirv)));
    }
}

#[test]
fn a_copy_outlives_its_original_and_crosses_threads() {
    let copy = OwnedShader::new(&shader(&String::from("Gone"), &[]));
    let clone = copy.clone();
    drop(copy);
    assert_eq!(std::thread::spawn(move || clone.get().name.to_owned()).join().unwrap(), "Gone");
}

#[test]
fn a_newer_file_says_what_is_unknown() {
    let error = |file: String| load(file.as_bytes()).unwrap_err();
    assert!(error(file().replace("format 3", "format 4")).starts_with("has format 4"));
    let field = error(resealed(|body| body.replace("name:", "novelty: 1, name:")));
    assert!(field.contains("newer lockstride") && field.contains("`novelty`"), "{field}");
    assert!(error(resealed(|body| body.replace("Compute", "Novel"))).contains("`Novel`"));
}

#[test]
fn deep_nesting_is_refused() {
    for open in ["[", "Some(", "{ a: "] {
        assert!(load(seal(&open.repeat(1_000_000)).as_bytes()).is_err());
    }
}

/// Damage that the checksum would stop, let through to the parser.
#[test]
fn no_text_makes_the_parser_panic() {
    let pieces =
        ["\"", "\\", "\\x", "\\u{", "|", "<", ">", "[", "{", "(", "::", "é", "99999999999"];
    let mut random = fastrand::Rng::with_seed(2);
    let refused = (0..5000).filter(|_| {
        let file = resealed(|body| {
            let (start, mut body) = (random.usize(..body.len()), body.to_owned());
            let end = (start + random.usize(..8)).min(body.len());
            body.replace_range(
                start..end,
                &[(); 2].map(|()| random.choice(pieces).unwrap()).concat(),
            );
            body
        });
        load(file.as_bytes()).is_err()
    });
    assert!(refused.count() > 4000);
}
