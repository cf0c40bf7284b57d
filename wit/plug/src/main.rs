//! Usage: toolshape-plug HANDLER COMPONENT OUT. The component's exports fill the handler's imports.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use wasm_compose::composer::ComponentComposer;
use wasm_compose::config::Config;

fn main() -> Result<(), Box<dyn Error>> {
    let paths = Vec::from_iter(env::args_os().skip(1).map(PathBuf::from));
    let [handler, component, out] =
        <[_; 3]>::try_from(paths).map_err(|_| "usage: toolshape-plug HANDLER COMPONENT OUT")?;
    // Every host validates it, and an unoptimised validator takes long.
    let config =
        Config { definitions: vec![component], skip_validation: true, ..Config::default() };
    Ok(fs::write(out, ComponentComposer::new(&handler, &config).compose()?)?)
}
