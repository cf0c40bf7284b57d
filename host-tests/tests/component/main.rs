//! The component under wasmtime. These share one binary, so that it is compiled once.

#![expect(clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

mod budget;
mod from_json;
mod golden;
mod limits;
mod linking;
mod sandbox;
mod to_json;

use std::sync::LazyLock;

use toolshape_host::{Caps, Instance, Runtime, component_path};

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::load(&component_path()).unwrap());

fn instance() -> Instance {
    RUNTIME.instantiate(Caps::default()).unwrap()
}

fn tool(schema: &str) -> String {
    format!(r#"[{{"name":"t","inputSchema":{schema}}}]"#)
}

fn nest(open: &str, inside: &str, close: &str, times: usize) -> String {
    format!("{}{inside}{}", open.repeat(times), close.repeat(times))
}
