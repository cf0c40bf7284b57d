//! The Proxy-Wasm filter. It only carries bytes between Envoy and [`toolshape::gateway`].

// A native linker misses the functions that the host gives.
#![cfg(target_arch = "wasm32")]

mod host;
mod plugin;
mod stream;

use toolshape_wasm_base as _;

/// What `proxy_wasm::main!` would write, in this edition's syntax.
#[unsafe(no_mangle)]
extern "C" fn _initialize() {
    // This also has a panic logged.
    proxy_wasm::set_log_level(proxy_wasm::types::LogLevel::Warn);
    proxy_wasm::set_root_context(|_| Box::<plugin::Root>::default());
}
