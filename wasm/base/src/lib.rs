//! The allocator and the hash seeds of every wasm build. `use toolshape_wasm_base as _` links them.

#[cfg(target_arch = "wasm32")]
mod growth;
#[cfg(target_arch = "wasm32")]
mod seed;
#[cfg(any(target_arch = "wasm32", test))]
mod slabs;

#[cfg(target_arch = "wasm32")]
#[global_allocator]
static HEAP: slabs::Slabs<growth::GrowingTalc> = slabs::Slabs::new(growth::GrowingTalc::new());
