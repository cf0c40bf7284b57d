//! Names for tools, and for operations that have none.

use apollo_compiler::Name;

use super::Naming;

impl Naming {
    pub(super) fn apply(self, operation: &str) -> String {
        match self {
            Self::Operation => operation.to_owned(),
            Self::Cosmo => format!("execute_operation_{}", snake_case(operation)),
            Self::CosmoUnprefixed => snake_case(operation),
        }
    }
}

/// The file's name without its folder and extension, as a GraphQL name.
pub(super) fn from_file(path: &str) -> Option<Name> {
    let file = path.rsplit(['/', '\\']).next()?;
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    let name = stem.replace(|character: char| !character.is_ascii_alphanumeric(), "_");
    let has_letters = name.bytes().any(|byte| byte != b'_');
    has_letters.then(|| Name::new(&name).or_else(|_| Name::new(&format!("_{name}"))).ok())?
}

/// Cosmo's word breaks, which also part letters from digits, unlike those of Rust's case crates.
fn snake_case(name: &str) -> String {
    let mut snake = String::with_capacity(name.len() + 8);
    let mut previous = '_';
    let mut characters = name.chars().peekable();
    while let Some(current) = characters.next() {
        let opens_word = current.is_ascii_uppercase()
            && (previous.is_ascii_lowercase()
                || characters.peek().is_some_and(char::is_ascii_lowercase));
        let changes_kind = previous.is_ascii_digit() != current.is_ascii_digit();
        if previous != '_' && current != '_' && (opens_word || changes_kind) {
            snake.push('_');
        }
        snake.push(current.to_ascii_lowercase());
        previous = current;
    }
    snake
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_break_where_cosmo_breaks_them() {
        for (name, snake) in [
            ("GetUserByID", "get_user_by_id"),
            ("ListV2Items", "list_v_2_items"),
            ("HTTPStatus", "http_status"),
            ("top10", "top_10"),
            ("My_Query", "my_query"),
        ] {
            assert_eq!(snake_case(name), snake);
        }
    }

    #[test]
    fn a_file_lends_its_stem() {
        let name = |path| from_file(path).map(|name| name.to_string());
        assert_eq!(name("ops.d/list-users.GQL").as_deref(), Some("list_users"));
        assert_eq!(name("ops\\2fa.graphql").as_deref(), Some("_2fa"));
        assert_eq!(name("ops/.graphql"), None);
    }
}
