//! Imports run one way in the core and in each backend: no file needs itself through others.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// A module's path from its crate's root, or a path as the code writes it.
type Names = Vec<String>;

/// The code of each module, without comments.
struct Crate(BTreeMap<Names, String>);

impl Crate {
    fn read(folder: &Path, module: &[String], into: &mut Self) {
        for file in fs::read_dir(folder).unwrap() {
            let path = file.unwrap().path();
            let stem = path.file_stem().unwrap().to_string_lossy().into_owned();
            let own = if matches!(&*stem, "lib" | "mod") { vec![] } else { vec![stem] };
            if path.is_dir() {
                Self::read(&path, &[module, &own].concat(), into);
            } else if path.extension() == Some("rs".as_ref()) {
                into.add([module, &own].concat(), &fs::read_to_string(path).unwrap());
            }
        }
    }

    fn add(&mut self, module: Names, text: &str) {
        let text = text.split("#[cfg(test)]").next().unwrap();
        let lines = text.lines().map(|line| line.split("//").next().unwrap());
        self.0.insert(module, Vec::from_iter(lines).join("\n"));
    }

    /// The words that follow `struct`, `fn` and the like outside any braces.
    fn items(&self, module: &Names) -> impl Iterator<Item = &str> {
        self.0[module].lines().filter(|line| !line.starts_with(' ')).filter_map(|line| {
            let mut words = line.split(|c: char| !is_word(c)).filter(|word| !word.is_empty());
            words.find(|word| {
                matches!(*word, "struct" | "enum" | "trait" | "type" | "fn" | "const" | "static")
            })?;
            words.find(|word| *word != "fn")
        })
    }

    /// Every path that the module imports, or that starts at `crate` or `super`.
    fn paths(&self, module: &Names) -> Vec<Names> {
        let (code, mut paths) = (&self.0[module], Vec::new());
        for statement in code.split("use ").skip(1) {
            expand(&mut statement.split(';').next().unwrap(), &[], &mut paths);
        }
        for (at, _) in code.match_indices("crate::").chain(code.match_indices("super::")) {
            let path = code[at..].split(|c| !is_word(c) && c != ':').next().unwrap();
            if !path.ends_with(':') {
                expand(&mut { path }, &[], &mut paths);
            }
        }
        paths
    }

    /// The module that defines what `path` names in `module`, through any re-exports.
    fn resolve(&self, module: &Names, path: &[String], depth: u32) -> Option<Names> {
        let [first, rest @ ..] = path else { return Some(module.clone()) };
        let child = [&module[..], &path[..1]].concat();
        let next = match first.as_str() {
            "crate" => Vec::new(),
            "super" => module.split_last()?.1.to_vec(),
            "self" | "*" => module.clone(),
            _ if self.0.contains_key(&child) => child,
            name if self.items(module).any(|item| item == name) => return Some(module.clone()),
            _ => {
                let depth = depth.checked_sub(1)?;
                return self.paths(module).iter().find_map(|import| {
                    let (last, parents) = import.split_last()?;
                    let leads_there = (last == first || last == "*") && !parents.is_empty();
                    leads_there.then(|| self.resolve(module, &[parents, path].concat(), depth))?
                });
            }
        };
        self.resolve(&next, rest, depth)
    }

    /// The modules that lie on a cycle, or between two.
    fn tangle(&self) -> BTreeMap<String, BTreeSet<String>> {
        // One that only declares and re-exports others needs none of them.
        let with_code = self.0.iter().filter(|(module, code)| {
            self.items(module).next().is_some() || code.contains("\nimpl")
        });
        let mut needs = BTreeMap::from_iter(with_code.map(|(module, _)| {
            let others =
                self.paths(module).into_iter().filter_map(|path| self.resolve(module, &path, 3));
            let others = others.filter(|other| other != module).map(|other| other.join("::"));
            (module.join("::"), BTreeSet::from_iter(others))
        }));
        loop {
            let before = needs.clone();
            needs.values_mut().for_each(|others| others.retain(|other| before.contains_key(other)));
            needs.retain(|module, others| {
                !others.is_empty() && before.values().any(|all| all.contains(module))
            });
            if needs == before {
                return needs;
            }
        }
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Takes one tree such as `a::{b, c::d as e}` off `text`, and lists its paths.
fn expand(text: &mut &str, prefix: &[String], into: &mut Vec<Names>) {
    let (head, rest) = text.split_at(text.find(['{', '}', ',']).unwrap_or(text.len()));
    let own =
        head.split_whitespace().next().unwrap_or("").split("::").filter(|name| !name.is_empty());
    let path = [prefix, &Vec::from_iter(own.map(String::from))].concat();
    *text = rest;
    if !text.starts_with('{') && path.len() > prefix.len() {
        return into.push(path);
    }
    while path.len() > prefix.len()
        && let Some(inner) = text.strip_prefix(['{', ','])
    {
        *text = inner;
        expand(text, &path, into);
    }
    if rest.starts_with('{') {
        *text = text.strip_prefix('}').unwrap_or(text).trim_start();
    }
}

#[test]
fn imports_run_one_way() {
    for name in ["core", "backend-gl", "backend-vk"] {
        let mut modules = Crate(BTreeMap::new());
        Crate::read(
            &Path::new(env!("CARGO_MANIFEST_DIR")).join(name).join("src"),
            &[],
            &mut modules,
        );
        let tangle = modules.tangle();
        assert!(tangle.is_empty(), "in {name}, these import each other: {tangle:#?}");
    }
}

#[test]
fn a_cycle_is_found_through_lists_and_reexports() {
    let mut modules = Crate(BTreeMap::new());
    for (module, code) in [
        ("", "pub use a::*;\npub use b::{B, Other};"),
        ("a", "use crate::{x::{Y, Z}, B as C};\npub struct A;"),
        ("b", "pub struct B;\nfn f() { crate::c::g() }"),
        ("c", "use super::A;\npub const fn g() {}"),
        ("d", "use crate::a::A;\nstruct D;"),
    ] {
        modules.add(module.split_terminator("::").map(String::from).collect(), code);
    }
    assert_eq!(Vec::from_iter(modules.tangle().into_keys()), ["a", "b", "c"]);
}
