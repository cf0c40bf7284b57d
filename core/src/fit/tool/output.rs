//! A tool's output schema, as it is advertised. It is the same under every target, since only
//! clients read it.
//!
//! Clients throw away a result that breaks it, after the call has taken effect. So it asserts only
//! types and requires nothing, and any result can be made to fit without losing data.

use crate::diagnostic::{Code, Grade, Limits, PendingFinding};
use crate::fit::ROOT_COMPLETED;
use crate::json::{Json, Map, Text, text};
use crate::schema::{self, Findings, Id, Keyword, Node, Nullable, Operand, Style, Tree, Types};

/// An unusable `outputSchema` was dropped. The message gives the reason, and the tool stays.
const OUTPUT_SCHEMA_DROPPED: Code = Code::new("output-schema-dropped", Grade::Warning);

/// The `outputSchema` describes something other than an object, which older clients refuse. It is
/// advertised as the property `result` of an object, and each result is wrapped to match.
const OUTPUT_SCHEMA_WRAPPED: Code = Code::new("output-schema-wrapped", Grade::Reversible);

/// Clients throw away a result that breaks the `outputSchema`. So it asserts only types, every
/// property may be null or absent, and its other constraints are put into descriptions.
const OUTPUT_SCHEMA_LOOSENED: Code = Code::new("output-schema-loosened", Grade::Exact);

/// The property that holds a value which is not an object. MCP's own SDKs use the same name.
pub(crate) const WRAPPER: &str = "result";

/// Where a result lacks such a property, Ajv judges what every JavaScript object inherits.
const INHERITED: [&str; 8] = [
    "constructor",
    "toString",
    "toLocaleString",
    "valueOf",
    "hasOwnProperty",
    "isPrototypeOf",
    "propertyIsEnumerable",
    "__proto__",
];

pub(crate) struct OutputSchema {
    /// JSON text.
    pub(crate) advertised: String,
    pub(crate) is_wrapped: bool,
}

/// Fits the output schema of `tool`, if it has a usable one. `is_kept` says that the tool's results
/// are made to fit it as it is.
pub(crate) fn fit(
    tool: &Map<Json>,
    is_kept: bool,
    limits: &Limits,
    pending: &mut Vec<PendingFinding>,
) -> Option<OutputSchema> {
    let (mut tree, mut findings) =
        schema::read(tool.get("outputSchema")?, text!("outputSchema"), tool, limits)
            .map_err(|reason| {
                pending.push(OUTPUT_SCHEMA_DROPPED.at(reason.pointer, reason.message))
            })
            .ok()?;
    let Node { place, admits, nullable, types, .. } = tree[Id::ROOT];
    let implies_object = admits == Types::ALL && !nullable;
    let is_wrapped = admits - Types::NULL != Types::OBJECT && !implies_object;
    if !is_kept && loosen(&mut tree, is_wrapped) {
        let message = "asserts only types, so that no client throws a result away";
        findings.add(OUTPUT_SCHEMA_LOOSENED, place, message);
    }
    let mut root = Id::ROOT;
    if is_wrapped {
        root = wrap(&mut tree, &mut findings);
    } else if types != Types::OBJECT || nullable {
        findings.add(ROOT_COMPLETED, place, "written as a plain object");
        tree.edit(root, |root| {
            root.set_types(Types::OBJECT);
            root.nullable = false;
        });
    }
    tree.report_respelled_nulls(Nullable::AnyOf, &mut findings);
    pending.extend(findings.with_pointers(&tree));
    Some(OutputSchema { advertised: tree.write(root, Style::default()), is_wrapped })
}

/// Whether anything was changed.
#[inline(never)]
fn loosen(tree: &mut Tree, is_wrapped: bool) -> bool {
    let at_root = tree.reachable((!is_wrapped).then_some(Id::ROOT), Keyword::is_in_place);
    // The words describe subschemas as the source has them, so no node is replaced before the last.
    let loosened: Vec<_> = tree
        .nodes()
        .filter_map(|(id, node)| Some((id, loosened(tree, node, at_root.contains(&id))?)))
        .collect();
    let properties = tree.nodes().flat_map(|(_, node)| node.properties());
    let (mut inherited, mut not_null) = (Vec::new(), Vec::new());
    for (name, id) in properties {
        if INHERITED.contains(&name.as_str()) && !tree[id].is_any() {
            inherited.push(id);
        } else if !tree[id].admits.meets(Types::NULL) {
            not_null.push(id);
        }
    }
    let is_changed = !loosened.is_empty() || !not_null.is_empty() || !inherited.is_empty();
    for (id, node) in loosened {
        tree.edit(id, |slot| *slot = node);
    }
    for id in not_null {
        tree.edit(id, |node| node.nullable = true);
    }
    for id in inherited {
        tree.edit(id, |node| {
            node.entries.retain(|(keyword, _)| keyword.is_annotation());
            *node = Node { entries: std::mem::take(&mut node.entries), ..Node::any(node.place) };
        });
    }
    is_changed
}

/// The node with no assertions but types and the ways to its parts, if it has others.
fn loosened(tree: &Tree, node: &Node, is_at_root: bool) -> Option<Node> {
    use Keyword as K;
    let stays = |(keyword, operand): &&(Keyword, Operand)| match (keyword, operand) {
        (K::Type, _) => node.types != Types::NONE,
        (K::Properties | K::Ref | K::AllOf | K::AnyOf, _) => true,
        // A validator of draft 7 knows no `prefixItems`, and applies `items` to every item.
        (K::Items, _) => !node.has(K::PrefixItems),
        // The root must take any other key, since that is where what does not fit is put.
        (K::AdditionalProperties, Operand::One(id)) => {
            let is_map = !is_at_root && !node.has(K::PatternProperties);
            tree[*id].is_any() || (is_map && tree[*id].types != Types::NONE)
        }
        // Ajv gives a meaning to some keywords that JSON Schema does not have.
        (_, Operand::Extension(extension)) => extension.0.starts_with("x-"),
        _ => keyword.is_annotation(),
    };
    if node.entries.iter().all(|entry| stays(&entry)) {
        return None;
    }
    let mut loose = Node { entries: Vec::new(), ..*node };
    let mut words = Vec::new();
    for entry @ (keyword, operand) in &node.entries {
        if stays(&entry) {
            loose.entries.push(entry.clone());
        } else if *keyword == K::OneOf && !node.has(K::AnyOf) {
            loose.entries.push((K::AnyOf, operand.clone()));
        } else {
            words.extend(tree.phrase(*keyword, operand));
        }
    }
    match node.choices().map(Types::of_all) {
        _ if node.types == Types::NONE => loose.types = Types::ALL,
        Some(types) if !node.has(K::Type) && types != Types::NONE => loose.set_types(types),
        _ => {}
    }
    if !words.is_empty() {
        let words = words.join("; ");
        let text = match node.description() {
            Some(own) => format!("{} ({words})", own.trim_end()),
            None => words,
        };
        loose.set_data(K::Description, Json::string(text));
    }
    Some(loose)
}

/// Adds an object around the root, and gives it.
#[inline(never)]
fn wrap(tree: &mut Tree, findings: &mut Findings) -> Id {
    tree.edit(Id::ROOT, |root| drop(root.take(Keyword::Dialect)));
    let place = tree[Id::ROOT].place;
    findings.add(OUTPUT_SCHEMA_WRAPPED, place, "is the property `result` of an object");
    let properties = Map::from_iter([(Text::from(WRAPPER), Id::ROOT)]);
    let object = Node::typed(place, Types::OBJECT);
    tree.add(object.with(Keyword::Properties, Operand::Named(Box::new(properties))))
}
