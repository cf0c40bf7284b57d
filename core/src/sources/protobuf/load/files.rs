//! Follows imports and links the files, each after those that it imports.

use std::collections::HashMap;

use prost_reflect::DescriptorPool;
use prost_reflect::prost::Message as _;
use prost_reflect::prost_types::FileDescriptorProto;
use protox::file::{FileResolver, GoogleFileResolver};

use super::names::NameBytes;
use super::{MAX_NESTING, Notes, built_in, editions, outline, source};
use crate::diagnostic::{Error, Location};
use crate::sources::protobuf::Options;

#[derive(Default)]
pub(super) struct Linked {
    pub(super) pool: DescriptorPool,
    pub(super) notes: Notes,
    /// For each file of the pool, whether it is there only because another imports it.
    pub(super) is_import: Vec<bool>,
    /// For each, the edition that it had before it was linked as proto2.
    pub(super) editions: Vec<Option<u64>>,
}

struct File {
    descriptor: FileDescriptorProto,
    /// As it came in a descriptor set: `descriptor` has lost its custom options.
    encoded: Option<Vec<u8>>,
    is_import: bool,
    edition: Option<u64>,
}

struct Linker<'a> {
    options: &'a Options,
    /// The files of the descriptor set that are not linked yet.
    compiled: HashMap<String, File>,
    /// For each linked file, the length of the longest chain of imports that starts at it.
    heights: HashMap<String, usize>,
    names: NameBytes,
    /// How the names of the options begin whose files have an empty stand-in.
    unread_options: Vec<&'static str>,
    linked: Linked,
}

pub(super) fn link(options: &Options) -> Result<Linked, Error> {
    let set = options.descriptor_set.as_deref();
    let texts = options.files.values().chain(options.imports.values());
    options.limits.admit(texts.map(String::len).sum::<usize>() + set.map_or(0, <[u8]>::len))?;
    let mut linker = Linker {
        options,
        compiled: HashMap::new(),
        heights: HashMap::new(),
        names: NameBytes::default(),
        unread_options: vec![editions::NO_DEFAULT],
        linked: Linked::default(),
    };
    let mut names: Vec<String> = options.files.keys().cloned().collect();
    for encoded in set.map(outline::files).transpose()?.unwrap_or_default() {
        let file = decode(encoded, linker.most_levels())?;
        names.push(file.descriptor.name().to_owned());
        linker.compiled.insert(file.descriptor.name().to_owned(), file);
    }
    names.iter().try_for_each(|name| linker.link(name))?;
    Ok(linker.linked)
}

fn decode(encoded: &[u8], most_levels: usize) -> Result<File, Error> {
    outline::survey(encoded, 0, most_levels)?;
    let mut descriptor = FileDescriptorProto::decode(encoded).map_err(|_| outline::not_a_set())?;
    if descriptor.name().is_empty() {
        return Err(outline::not_a_set());
    }
    if descriptor.package().split('.').count() > MAX_NESTING {
        return Err(super::too_deep(descriptor.name(), MAX_NESTING));
    }
    let edition = match descriptor.syntax() {
        "" | "proto2" | "proto3" => None,
        "editions" => Some(editions::of_descriptor(descriptor.name(), encoded)?),
        _ => return Err(outline::not_a_set()),
    };
    // Without a syntax, a file is linked as proto2.
    let keeps_syntax = descriptor.syntax().starts_with("proto");
    let dropped = [outline::SOURCE_CODE_INFO, if keeps_syntax { 0 } else { editions::SYNTAX }];
    // The comments of the well-known types are for the authors of APIs, not for their callers.
    if GoogleFileResolver::new().open_file(descriptor.name()).is_ok() {
        descriptor.source_code_info = None;
    }
    let is_import = outline::is_marked_as_import(encoded);
    Ok(File { descriptor, encoded: Some(outline::without(encoded, &dropped)), is_import, edition })
}

impl Linker<'_> {
    fn most_levels(&self) -> usize {
        self.options.limits.depth.min(MAX_NESTING)
    }

    /// Links a file and all that it imports, without recursion.
    fn link(&mut self, name: &str) -> Result<(), Error> {
        if self.heights.contains_key(name) {
            return Ok(());
        }
        // Each file that waits for its imports, with the index of the next one.
        let mut chain: Vec<(File, usize)> =
            self.open(name)?.map(|it| (it, 0)).into_iter().collect();
        while let Some((file, next)) = chain.pop() {
            let Some(import) = file.descriptor.dependency.get(next).cloned() else {
                self.add(file)?;
                continue;
            };
            if self.heights.contains_key(&import) {
                chain.push((file, next + 1));
                continue;
            }
            let is_circular = chain
                .iter()
                .map(|(file, _)| file)
                .chain([&file])
                .any(|it| it.descriptor.name() == import);
            let problem = if is_circular {
                "it leads back to this file; move what both need into a third file".to_owned()
            } else if chain.len() >= self.options.limits.depth {
                return Err(long_chain(name));
            } else if let Some(imported) = self.open(&import)? {
                chain.extend([(file, next + 1), (imported, 0)]);
                continue;
            } else {
                format!("it was not found; {}", self.remedy(&import, file.encoded.is_some()))
            };
            let location = import_location(&file.descriptor, next);
            let place = location.as_ref().map_or(file.descriptor.name().to_owned(), source::place);
            let error = Error::input(format!("{place}: cannot import {import:?}: {problem}"));
            return Err(location.into_iter().fold(error, Error::at));
        }
        Ok(())
    }

    fn open(&mut self, name: &str) -> Result<Option<File>, Error> {
        let own = self.options.files.get(name);
        if own.is_none() && self.compiled.contains_key(name) {
            return Ok(self.compiled.remove(name));
        }
        // A vendored copy of a well-known file may be newer than the compiler can read.
        let given =
            own.or(self.options.imports.get(name)).filter(|_| !built_in::is_for_generators(name));
        let mut edition = None;
        let mut descriptor: FileDescriptorProto =
            if let Ok(well_known) = GoogleFileResolver::new().open_file(name) {
                well_known.into()
            } else if let Some(text) = given {
                edition = editions::of_source(text).unwrap_or_default();
                source::parse(name, text, self.most_levels())?
            } else if let Some((text, unread_options)) = built_in::stand_in(name) {
                self.unread_options.extend(unread_options.split_whitespace());
                source::parse(name, &text, MAX_NESTING)?
            } else {
                return Ok(None);
            };
        descriptor.syntax.take_if(|_| edition.is_some());
        Ok(Some(File { descriptor, encoded: None, is_import: own.is_none(), edition }))
    }

    fn remedy(&self, import: &str, is_compiled: bool) -> String {
        let mut given = self.options.files.keys().chain(self.options.imports.keys());
        let is_tail =
            |long: &str, short| long.strip_suffix(short).is_some_and(|it| it.ends_with('/'));
        match given.find(|name| is_tail(name, import) || is_tail(import, name)) {
            _ if is_compiled => "make the descriptor set with `--include_imports`".to_owned(),
            Some(name) => format!(
                "if {name:?} is meant, give it under the name that is imported (on the command \
                 line, name the folder that imports start from with -I)"
            ),
            None => "add it to `files` or `imports` under that name (on the command line, name \
                     the folder that it is under with -I); if Buf fetches it, give the descriptor set \
                     from `buf build -o FILE.binpb`"
                .to_owned(),
        }
    }

    fn add(
        &mut self,
        File { mut descriptor, encoded, is_import, edition }: File,
    ) -> Result<(), Error> {
        let name = descriptor.name().to_owned();
        let imports = descriptor.dependency.iter().filter_map(|import| self.heights.get(import));
        let height = imports.max().map_or(0, |height| height + 1);
        if height > self.options.limits.depth {
            return Err(long_chain(&name));
        }
        built_in::drop_options(&mut descriptor, &self.unread_options);
        self.names.admit(&descriptor, &self.options.limits)?;
        let Linked { pool, notes, is_import: imported, editions } = &mut self.linked;
        let index = notes.add(&name, descriptor.source_code_info.take().unwrap_or_default());
        let added = match encoded {
            Some(encoded) => pool.decode_file_descriptor_proto(encoded.as_slice()),
            None => pool.add_file_descriptor_proto(descriptor),
        };
        added.map_err(|error| {
            match notes.location(&[&[index], error.path().unwrap_or_default()].concat()) {
                Some(location) => source::fault(&error, Some(location)),
                None => Error::input(format!("{name}: {}", source::fault(&error, None))),
            }
        })?;
        imported.push(is_import);
        editions.push(edition);
        self.heights.insert(name, height);
        Ok(())
    }
}

fn long_chain(name: &str) -> Error {
    Error::over_limit(format!("the chain of imports that starts at {name} is too long"), "depth")
}

fn import_location(file: &FileDescriptorProto, index: usize) -> Option<Location> {
    const DEPENDENCY: i32 = 3;
    let locations = &file.source_code_info.as_ref()?.location;
    let found = locations.iter().find(|location| location.path == [DEPENDENCY, index as i32])?;
    let position = |at: usize| usize::try_from(*found.span.get(at)?).ok().map(|it| it + 1);
    Some(Location { file: file.name.clone(), line: position(0)?, column: position(1)? })
}
