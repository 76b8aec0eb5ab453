//! The source keeps the rules on imports that `docs/architecture.md` states.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use bcednet::picture::files_in;

fn sources() -> impl Iterator<Item = PathBuf> {
    files_in(Path::new("src"), |path| path.extension().is_some_and(|ending| ending == "rs"))
        .map(Result::unwrap)
}

/// A file without its comments.
fn code(path: &Path) -> String {
    let text = std::fs::read_to_string(path).unwrap();
    Vec::from_iter(text.lines().filter(|line| !line.trim_start().starts_with("//"))).join("\n")
}

fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_')
        .filter(|name| !name.is_empty())
}

/// The names that follow `prefix` in paths: one, or each of a list in braces.
fn names_after<'a>(prefix: &'a str, code: &'a str) -> impl Iterator<Item = &'a str> {
    code.split(prefix).skip(1).flat_map(|rest| {
        let list = rest.strip_prefix('{').map(|list| list.split_once(';').unwrap().0.split(',').collect());
        list.unwrap_or(vec![rest]).into_iter().filter_map(|path: &str| identifiers(path).next())
    })
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap().to_str().unwrap().into()
}

#[test]
fn a_module_imports_only_from_the_rows_above_its_own() {
    let page = std::fs::read_to_string("docs/architecture.md").unwrap();
    let table = page.lines().skip_while(|line| !line.starts_with("| Module")).skip(2);
    let mut rows = BTreeMap::new();
    for (row, line) in table.take_while(|line| line.starts_with('|')).enumerate() {
        rows.extend(identifiers(line.split('|').nth(1).unwrap()).map(|module| (module.to_owned(), row)));
    }
    let mut seen = BTreeSet::new();
    for path in sources().filter(|path| !path.ends_with("lib.rs")) {
        let module = stem(path.iter().nth(1).unwrap().as_ref());
        let row = rows.get(&module).unwrap_or_else(|| panic!("{module} is not in the table"));
        for imported in names_after("crate::", &code(&path)).filter(|&name| module != "bin" && name != module)
        {
            assert!(
                rows.get(imported).is_some_and(|other| other < row),
                "{} imports {imported}",
                path.display()
            );
        }
        seen.insert(module);
    }
    assert!(seen.iter().eq(rows.keys()), "the table has a module that the source lacks");
}

#[test]
fn the_files_of_a_folder_do_not_import_each_other_in_a_circle() {
    let mut imports = BTreeMap::new();
    for path in sources().filter(|path| !["mod", "main", "lib"].contains(&&*stem(path))) {
        let (prefix, root) =
            if path.starts_with("src/bin") { ("crate::", "main.rs") } else { ("super::", "mod.rs") };
        let root = path.with_file_name(root);
        let root = if root.exists() { code(&root) } else { String::new() };
        // A name is a sibling's own, or one that the folder's root takes from a sibling.
        let sibling = |name: &str| {
            let exports = |module: &&str| {
                names_after(&format!(" {module}::"), &root.replace("},", "};")).any(|item| item == name)
            };
            let mut modules = names_after("mod ", &root);
            let module = modules.find(|module| *module == name || exports(module))?;
            Some(path.with_file_name(format!("{module}.rs")))
        };
        let code = code(&path);
        let siblings = BTreeSet::from_iter(
            names_after(prefix, &code).filter_map(sibling).filter(|other| *other != path),
        );
        imports.insert(path, siblings);
    }
    assert!(imports[Path::new("src/picture/load.rs")].contains(Path::new("src/picture/tiff.rs")));
    // What imports nothing that is left is no part of a circle.
    while let Some(leaf) =
        imports.iter().find(|(_, siblings)| !siblings.iter().any(|other| imports.contains_key(other)))
    {
        imports.remove(&leaf.0.clone());
    }
    assert!(imports.is_empty(), "there is a circle among {imports:#?}");
}
