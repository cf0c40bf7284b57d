//! Keywords that cost tokens and tell a model nothing.

use super::Pass;
use crate::diagnostic::{Code, Grade};
use crate::json::Json;
use crate::schema::{Findings, Id, Keyword, Node, Tree, Types};

/// A keyword tells a model nothing, and is left out to save tokens: a `title` that repeats a name or
/// a description, a root `description` that repeats the tool's, `$schema`, or `propertyNames` that
/// takes any string.
pub(super) const REDUNDANCY_DROPPED: Code = Code::new("redundancy-dropped", Grade::Exact);

/// A bound of ±(2^53 − 1), which generators such as Zod add to every integer, is left out to save
/// tokens. `call` still enforces it.
const SAFE_BOUND_DROPPED: Code = Code::new("safe-bound-dropped", Grade::Enforced);

/// What generators add to a tool's name to make the title of its schema.
const ROOT_SUFFIXES: [&str; 7] = ["", "arguments", "args", "input", "params", "request", "schema"];

/// Before fitting: leaves out of the source's root what the tool itself says.
pub(crate) fn drop_repeats_of_tool(
    tree: &mut Tree,
    findings: &mut Findings,
    name: &str,
    description: Option<&str>,
) {
    let root = &tree[Id::ROOT];
    let repeats_name = title(root).is_some_and(|title| {
        ROOT_SUFFIXES.iter().any(|suffix| letters(title).eq(letters(name).chain(suffix.bytes())))
    });
    let repeats_description =
        root.description().zip(description).is_some_and(|(own, tools)| own.trim() == tools.trim());
    let place = root.place;
    for (keyword, repeats) in
        [(Keyword::Title, repeats_name), (Keyword::Description, repeats_description)]
    {
        if repeats {
            tree.edit(Id::ROOT, |root| drop(root.take(keyword)));
            findings.add_at(REDUNDANCY_DROPPED, place, keyword, "left out: it repeats the tool's");
        }
    }
}

impl Pass<'_> {
    /// `name` is that of the property or the definition, as the model sees it.
    pub(crate) fn drop_repeated_title(&mut self, node: &mut Node, name: &str) {
        let Some(title) = title(node) else { return };
        let repeats = |text: &str| letters(title).eq(letters(text));
        if repeats(name) || node.description().is_some_and(|text| repeats(text)) {
            node.take(Keyword::Title);
            let message = "left out: it repeats the name or the description";
            self.findings.add_at(REDUNDANCY_DROPPED, node.place, Keyword::Title, message);
        }
    }

    /// Leaves out of an advertised node the constraints that no model would break.
    pub(super) fn drop_needless_constraints(&mut self, node: &mut Node) {
        if node.types == Types::INTEGER {
            self.drop_safe_bound(node, Keyword::Minimum, "-9007199254740991");
            self.drop_safe_bound(node, Keyword::Maximum, "9007199254740991");
        } else if node.types == Types::OBJECT
            && let Some(keys) = node.one(Keyword::PropertyNames)
            && self.tree[keys].types == Types::STRING
            && self.tree[keys].entries.len() == 1
        {
            node.take(Keyword::PropertyNames);
            let message = "left out: every key is a string";
            self.findings.add_at(REDUNDANCY_DROPPED, node.place, Keyword::PropertyNames, message);
        }
    }

    fn drop_safe_bound(&mut self, node: &mut Node, keyword: Keyword, digits: &str) {
        let is_safe_bound =
            matches!(node.data(keyword), Some(Json::Number(it)) if it.text().as_str() == digits);
        if is_safe_bound && self.may_widen() {
            node.take(keyword);
            let message = "left out to save tokens; `call` enforces it";
            self.findings.add_at(SAFE_BOUND_DROPPED, node.place, keyword, message);
        }
    }

    /// Whether a wider part always makes a wider whole. A copy may keep `not`, `oneOf` and the like,
    /// under which it does not.
    fn may_widen(&mut self) -> bool {
        use Keyword as K;
        let excludes = |node: &Node| {
            node.entries.iter().any(|it| matches!(it.0, K::Not | K::OneOf | K::If | K::MaxContains))
        };
        *self.may_widen.get_or_insert_with(|| {
            self.goal.reshapes() || !self.tree.nodes().any(|(_, node)| excludes(node))
        })
    }
}

fn title(node: &Node) -> Option<&str> {
    node.data(Keyword::Title)?.as_str()
}

/// Without case and word breaks. Other marks stay, since `Price ($)` says more than `price`.
fn letters(text: &str) -> impl Iterator<Item = u8> {
    text.bytes()
        .filter(|byte| !matches!(byte, b' ' | b'_' | b'-'))
        .map(|it| it.to_ascii_lowercase())
}
