//! The files of a description, and the references within and between them.

use std::cell::{Cell, OnceCell};

use percent_encoding::percent_decode_str;

use super::backend::{is_set, members, word};
use super::flaw::Flaw;
use super::{Options, yaml};
use crate::diagnostic::{Error, ErrorKind, Limits, Location};
use crate::json::pointer::{step, unescape};
use crate::json::{Json, Map, Set, Step, Text, parse};
use crate::schema::DATA_KEYWORDS;

pub(super) struct File<'a> {
    pub(super) name: String,
    pub(super) text: &'a str,
    /// A file is read when it is first referred to.
    pub(super) content: OnceCell<Result<Content, Error>>,
}

pub(super) struct Content {
    pub(super) root: Json,
    /// The first key that an object has twice.
    pub(super) repeated: Option<Text>,
}

pub(super) struct Files<'a> {
    /// By name, with the description itself first.
    pub(super) all: Map<File<'a>>,
    /// The file and the value for each `$id`, `$self` and `#anchor`.
    identified: OnceCell<Map<(usize, Json)>>,
    pub(super) limits: &'a Limits,
    /// Shared parts are read once for each use, so the work is counted.
    steps: Cell<usize>,
}

/// A value in a description. One that is absent is null.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub(super) value: &'a Json,
    file: usize,
    /// The innermost schema around it that has an `$id`, or else the file's root.
    resource: &'a Json,
}

/// Tells an object from every other, however alike they are. 0 for anything else.
pub(super) type Identity = usize;

pub(super) fn identity(value: &Json) -> Identity {
    value.as_object().map_or(0, |members| std::ptr::from_ref(members).addr())
}

impl<'a> Node<'a> {
    fn with(self, value: &'a Json) -> Self {
        let has_id = value.get("$id").and_then(Json::as_str).is_some_and(|it| !it.starts_with('#'));
        Self { value, resource: if has_id { value } else { self.resource }, ..self }
    }

    pub(super) fn get(self, key: &str) -> Self {
        self.with(self.value.get(key).unwrap_or(&Json::Null))
    }

    pub(super) fn has(self, key: &str) -> bool {
        self.value.get(key).is_some_and(|it| !it.is_null())
    }

    /// The member `key` of this object, or else of `outer`.
    pub(super) fn get_or(self, key: &str, outer: Self) -> Self {
        if self.has(key) { self.get(key) } else { outer.get(key) }
    }

    pub(super) fn word(self, key: &str) -> &'a str {
        word(self.value, key)
    }

    pub(super) fn is_set(self, key: &str) -> bool {
        // YAML 1.1 had more words for it.
        let is_meant = |word: &str| self.word(key).eq_ignore_ascii_case(word);
        is_set(self.value, key) || ["true", "yes", "on"].into_iter().any(is_meant)
    }

    pub(super) fn members(self) -> impl Iterator<Item = (&'a Text, Self)> {
        members(Some(self.value)).map(move |(key, value)| (key, self.with(value)))
    }

    pub(super) fn items(self) -> impl Iterator<Item = Self> {
        self.value.as_array().unwrap_or_default().iter().map(move |item| self.with(item))
    }

    pub(super) fn identity(self) -> Identity {
        identity(self.value)
    }

    pub(super) fn flaw(self, message: impl Into<String>) -> Flaw {
        Flaw { at: self.identity(), message: message.into() }
    }
}

impl<'a> Files<'a> {
    pub(super) fn new(options: &'a Options) -> Self {
        let mut all = Map::default();
        let others = options.files.iter();
        for (name, text) in [(&options.file_name, &options.document)].into_iter().chain(others) {
            let (name, text) = (join("", name), text.trim_start_matches('\u{feff}'));
            all.insert_if_absent(
                name.as_str().into(),
                File { name, text, content: OnceCell::new() },
            );
        }
        Self { all, identified: OnceCell::new(), limits: &options.limits, steps: Cell::new(0) }
    }

    /// The whole of the file at `position`.
    pub(super) fn root(&self, position: usize) -> Result<Node<'_>, Error> {
        let (_, file) =
            self.all.at(position).ok_or_else(|| Error::input("there is no such file"))?;
        let content = file.content.get_or_init(|| read(&file.name, file.text, self.limits));
        let root = &content.as_ref().map_err(Clone::clone)?.root;
        Ok(Node { value: root, file: position, resource: root })
    }

    /// Counts work, and fails once there has been more than any real description takes.
    pub(super) fn spend(&self, steps: usize) -> Result<(), Flaw> {
        self.steps.set(self.steps.get().saturating_add(steps));
        self.check_work().map_err(|error| Flaw { at: 0, message: error.to_string() })
    }

    pub(super) fn check_work(&self) -> Result<(), Error> {
        let cause = "the description's references multiply it beyond what can be read \
                     (fewer operations, chosen with `include`, take less)";
        match self.steps.get() <= (self.limits.input_bytes / 4).max(100_000) {
            true => Ok(()),
            false => Err(Error::over_limit(cause, "inputBytes")),
        }
    }

    /// `node`, or what it leads to if it is a reference.
    pub(super) fn follow<'s>(&'s self, mut node: Node<'s>) -> Result<Node<'s>, Flaw> {
        for _ in 0..=self.limits.depth {
            match node.get("$ref").value.as_str() {
                Some(reference) => node = self.resolve(node, reference)?,
                None => return Ok(node),
            }
        }
        Err(node.flaw("its references lead in a circle; make one of them the object itself"))
    }

    /// What `reference` means where `from` stands.
    pub(super) fn resolve<'s>(&'s self, from: Node<'s>, reference: &str) -> Result<Node<'s>, Flaw> {
        self.spend(1 + reference.len() / 64)?;
        let (address, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let (address, fragment) = (decoded(address), decoded(fragment));
        let name = self.all.at(from.file).map_or("", |(name, _)| name.as_str());
        let base = || join(name, word(from.resource, "$id"));
        let root = |file| self.root(file).map_err(|error| from.flaw(error.to_string()));
        let start = match address.is_empty() {
            true => Node { value: from.resource, ..from },
            false => match self.all.position(&join(name, &address)) {
                Some(file) => root(file)?,
                None => self.identified(&join(&base(), &address)).ok_or_else(|| {
                    let name = join(name, &address);
                    from.flaw(format!("it refers to the file `{name}`, which was not handed in"))
                })?,
            },
        };
        let found = match fragment.strip_prefix('/') {
            None if fragment.is_empty() => Some(start),
            None => {
                let name = self.all.at(start.file).map_or("", |(name, _)| name.as_str());
                self.identified(&format!("{}#{fragment}", join(name, word(start.value, "$id"))))
            }
            Some(pointer) => {
                let walk = |start: Node<'s>| {
                    let mut tokens = pointer.split('/');
                    tokens.try_fold(start, |at, it| Some(at.with(step(at.value, &unescape(it))?)))
                };
                // Schemas with an `$id` often still refer to the components around them.
                walk(start).or_else(|| walk(root(start.file).ok()?))
            }
        };
        found.filter(|it| !it.value.is_null()).ok_or_else(|| {
            from.flaw(format!(
                "the reference `{reference}` leads nowhere; add its target or mend it"
            ))
        })
    }

    fn identified(&self, uri: &str) -> Option<Node<'_>> {
        let all = self.identified.get_or_init(|| {
            let mut all = Map::default();
            for (position, name) in self.all.keys().enumerate() {
                let Ok(root) = self.root(position) else { continue };
                visit(root, &mut |node| {
                    let base = || join(name, word(node.resource, "$id"));
                    let mut add = |uri: String| {
                        all.insert_if_absent(uri.into(), (position, node.value.clone()));
                    };
                    for key in ["$id", "$self"].into_iter().filter(|it| !node.word(it).is_empty()) {
                        add(join(name, node.word(key)));
                    }
                    for key in ["$anchor", "$dynamicAnchor"].into_iter().filter(|it| node.has(it)) {
                        add(format!("{}#{}", base(), node.word(key)));
                    }
                });
            }
            all
        });
        let (file, value) = all.get(uri)?;
        Some(self.root(*file).ok()?.with(value))
    }
}

/// The names of the other files that a file of a description refers to, as `files` should have them.
/// A file that cannot be read refers to none.
pub fn referenced_files(name: &str, text: &str, limits: &Limits) -> Vec<String> {
    let text = text.trim_start_matches('\u{feff}');
    let content = limits.admit(text.len()).and_then(|()| read(name, text, limits));
    let Ok(Content { root, .. }) = &content else { return Vec::new() };
    let mut names = Set::default();
    visit(Node { value: root, file: 0, resource: root }, &mut |node| {
        let mapped = node.get("discriminator").get("mapping").members().map(|(_, it)| it);
        for reference in mapped.chain([node.get("$ref")]).filter_map(|it| it.value.as_str()) {
            let address = reference.split('#').next().filter(|address| !address.is_empty());
            names.extend(address.map(|address| join(name, &decoded(address))));
        }
    });
    names.into_iter().collect()
}

/// Shows each object to `look`, but for those in examples and other data.
fn visit<'a>(node: Node<'a>, look: &mut dyn FnMut(Node<'a>)) {
    node.items().for_each(|item| visit(item, look));
    if node.identity() != 0 {
        look(node);
    }
    for (key, member) in node.members() {
        match key.as_str() {
            // Their keys are names, such as the response `default`.
            "properties" | "responses" | "schemas" | "definitions" | "$defs" => {
                look(member);
                member.members().for_each(|(_, named)| visit(named, look));
            }
            key if DATA_KEYWORDS.contains(&key) => {}
            _ => visit(member, look),
        }
    }
}

fn read(name: &str, text: &str, limits: &Limits) -> Result<Content, Error> {
    let as_yaml = || yaml::read(text, limits).map(|(root, repeated)| Content { root, repeated });
    let content = match text.trim_start().starts_with('{').then(|| parse(text, limits.depth)) {
        Some(Ok(parsed)) => {
            let repeated = match parsed.ambiguity {
                Some((crate::json::Ambiguity::RepeatedKey, mut path)) => match path.pop() {
                    Some(Step::Key(key)) => Some(key),
                    _ => None,
                },
                _ => None,
            };
            Ok(Content { root: parsed.value, repeated })
        }
        // YAML has braces too, but then no quotes around its keys.
        Some(Err(error)) if error.kind() == ErrorKind::InvalidJson => {
            let is_json =
                text.trim_start_matches(['{', ' ', '\t', '\r', '\n']).starts_with(['"', '/']);
            if is_json { Err(error) } else { as_yaml() }
        }
        Some(Err(error)) => Err(error),
        None => as_yaml(),
    };
    content.map_err(|error| match error.location() {
        Some(at) if !name.is_empty() => Error::new(error.kind(), format!("{name}: {error}"))
            .at(Location { file: Some(name.to_owned()), ..at.clone() }),
        _ => error,
    })
}

fn decoded(text: &str) -> std::borrow::Cow<'_, str> {
    percent_decode_str(text).decode_utf8_lossy()
}

/// The name that `address` has in the file `base`. Both may be relative, and `..` may lead above them.
fn join(base: &str, address: &str) -> String {
    let address = address.trim_end_matches('#').replace('\\', "/");
    let has_scheme = address.split('/').next().is_some_and(|first| first.contains(':'));
    let mut segments: Vec<&str> = base.split('/').collect();
    match address.as_str() {
        "" => return base.to_owned(),
        _ if has_scheme => return address,
        _ if address.starts_with('/') => {
            segments.truncate(if base.contains("://") { 3 } else { 0 })
        }
        _ => drop(segments.pop()),
    }
    for segment in address.split('/') {
        match segment {
            "." => {}
            "" if !segments.is_empty() => {}
            ".." if segments.last().is_some_and(|last| *last != "..") => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    segments.join("/")
}

#[cfg(test)]
mod tests {
    use super::join;

    #[test]
    fn a_name_is_relative_to_the_file_that_has_it() {
        for (base, address, expected) in [
            ("", "./a.yaml", "a.yaml"),
            ("api.yaml", "../../a.yaml", "../../a.yaml"),
            ("paths/pets.yaml", "../schemas/./pet.yaml", "schemas/pet.yaml"),
            ("paths/pets.yaml", "/a.yaml", "/a.yaml"),
            ("https://example.com/v1/api", "pet", "https://example.com/v1/pet"),
            ("https://example.com/v1/api", "/pet", "https://example.com/pet"),
            ("api.yaml", "urn:pet", "urn:pet"),
        ] {
            assert_eq!(join(base, address), expected);
        }
    }
}
