//! Each module of the core imports only from the layers before its own.

use std::fs;
use std::path::{Path, PathBuf};

const LAYERS: [&str; 13] = [
    "diagnostic",
    "json",
    "pattern",
    "schema",
    "validate",
    "fit",
    "call",
    "sources",
    "diff",
    "mcp",
    "vendors",
    "api",
    "gateways",
];

#[test]
fn no_import_points_to_a_later_layer() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut wrong = Vec::new();
    for path in files_under(&root) {
        let file = path.strip_prefix(&root).unwrap();
        if file != Path::new("lib.rs") {
            let source = fs::read_to_string(&path).unwrap();
            let imports = wrong_imports(file, &source);
            wrong.extend(imports.iter().map(|line| format!("{}: {line}", file.display())));
        }
    }
    assert!(wrong.is_empty(), "import only `crate::LAYER` up to your own:\n{}", wrong.join("\n"));
}

#[test]
fn every_way_to_reach_a_later_layer_is_noticed() {
    let count = |source| wrong_imports(Path::new("schema/read.rs"), source).len();
    for allowed in ["use crate::json::Json;", "use super::Tree;", "/// See [`crate::fit`]."] {
        assert_eq!(count(allowed), 0, "{allowed}");
    }
    for refused in [
        "use crate::fit::Plan;",
        "let _ = crate::json::parse(crate::call::text());",
        "use crate::Toolset;",
        "use crate::{json::Json, fit::Plan};",
        "use super::super::fit::Plan;",
    ] {
        assert_eq!(count(refused), 1, "{refused}");
    }
}

/// The lines of `source` that name a later layer, or the crate's root, which exports them all.
fn wrong_imports<'a>(file: &Path, source: &'a str) -> Vec<&'a str> {
    let folder = file.iter().next().unwrap().to_str().unwrap();
    let own = LAYERS.iter().position(|layer| *layer == folder);
    let allowed = &LAYERS[..=own.unwrap_or_else(|| panic!("{} is in no layer", file.display()))];
    let depth = file.iter().count() - usize::from(file.ends_with("mod.rs"));
    let ways_to_root = ["crate::".to_owned(), "super::".repeat(depth.max(2))];
    let is_wrong = |line: &&str| {
        let code = line.split("//").next().unwrap();
        let mut paths = ways_to_root.iter().flat_map(|way| code.split(way.as_str()).skip(1));
        paths.any(|path| {
            let first = path.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap();
            !allowed.contains(&first)
        })
    };
    source.lines().filter(is_wrong).collect()
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}
