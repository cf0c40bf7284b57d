//! Hosts that bind other WIT than the component was built from. Linking checks every type.

use wasmtime::component::Linker;
use wasmtime::{Result, Store};

use crate::RUNTIME;

mod first_release {
    wasmtime::component::bindgen!({ path: "fixtures/0.1.0.wit", world: "toolshape" });
}

mod without_resources {
    wasmtime::component::bindgen!({ path: "../wit/wit", world: "stateless" });
}

#[test]
fn an_older_host_and_a_stateless_one_link_with_no_imports() -> Result<()> {
    let component = RUNTIME.component();
    let (mut store, linker) = (Store::new(component.engine(), ()), Linker::new(component.engine()));
    store.set_epoch_deadline(u32::MAX.into());
    first_release::Toolshape::instantiate(&mut store, component, &linker)?;
    without_resources::Stateless::instantiate(&mut store, component, &linker)?;
    Ok(())
}
