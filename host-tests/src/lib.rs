//! A wasmtime host for the toolshape component, with caps on its memory and run time.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, thread};

use wasmtime::component::{Component, Linker};
use wasmtime::error::Context;
use wasmtime::{
    Cache, CacheConfig, Config, Engine, Result, Store, StoreLimits, StoreLimitsBuilder,
};

#[expect(missing_docs, reason = "the WIT files document these")]
mod bindings {
    wasmtime::component::bindgen!({ path: "../wit/wit", world: "toolshape" });
}

pub use bindings::Toolshape;
pub use bindings::exports::toolshape::core as api;

/// Compiles the host code in the manual.
#[cfg(doctest)]
#[doc = include_str!("../../docs/gateways.md")]
struct Manual;

/// How often a running call checks its deadline.
const TICK: Duration = Duration::from_millis(10);

/// The file that `make` builds, unless `TOOLSHAPE_COMPONENT` names another.
pub fn component_path() -> PathBuf {
    let built = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../wit/dist/toolshape.wasm");
    env::var_os("TOOLSHAPE_COMPONENT").map_or_else(built, PathBuf::from)
}

/// What one instance may use. Past either cap the call traps.
#[derive(Clone, Copy, Debug)]
pub struct Caps {
    /// Bytes of linear memory.
    pub memory: usize,
    /// Time for one call into the component.
    pub time: Duration,
}

impl Default for Caps {
    fn default() -> Self {
        Self { memory: 1 << 30, time: Duration::from_secs(30) }
    }
}

/// The compiled component, from which instances are made quickly.
pub struct Runtime(bindings::ToolshapePre<StoreLimits>);

impl Runtime {
    /// Compiles the component, or takes it from wasmtime's cache in the user's cache folder.
    pub fn load(path: &Path) -> Result<Self> {
        let mut config = Config::new();
        config.epoch_interruption(true).cache(Some(Cache::new(CacheConfig::new())?));
        let engine = Engine::new(&config)?;
        let component = Component::from_file(&engine, path).with_context(|| {
            format!("cannot load {}; `make component` builds it", path.display())
        })?;
        // The linker is empty: the component can reach nothing outside its own memory.
        let linked = Linker::new(&engine).instantiate_pre(&component)?;

        let clock = engine.weak();
        thread::spawn(move || {
            while clock.upgrade().map(|engine| engine.increment_epoch()).is_some() {
                thread::sleep(TICK);
            }
        });
        Ok(Self(bindings::ToolshapePre::new(linked)?))
    }

    /// The component, to bind another world to.
    pub fn component(&self) -> &Component {
        self.0.instance_pre().component()
    }

    /// A new instance, which shares nothing with any other.
    pub fn instantiate(&self, caps: Caps) -> Result<Instance> {
        let limits = StoreLimitsBuilder::new().memory_size(caps.memory).trap_on_grow_failure(true);
        let mut store = Store::new(self.0.engine(), limits.build());
        store.limiter(|limits| limits);
        // The first tick may come at once, so it does not count.
        let ticks = u64::try_from(caps.time.as_nanos().div_ceil(TICK.as_nanos()) + 1)?;
        store.set_epoch_deadline(ticks);
        let exports = self.0.instantiate(&mut store)?;
        Ok(Instance { exports, store, ticks })
    }
}

/// One sandbox. After a trap, drop it and make another: every later call on it fails.
pub struct Instance {
    exports: Toolshape,
    store: Store<StoreLimits>,
    ticks: u64,
}

impl Instance {
    /// The exports and the store to call them with. The time cap starts anew.
    pub fn enter(&mut self) -> (&Toolshape, &mut Store<StoreLimits>) {
        self.store.set_epoch_deadline(self.ticks);
        (&self.exports, &mut self.store)
    }
}

/// Every option at its default.
pub fn default_options() -> api::types::Options {
    api::types::Options {
        targets: Vec::new(),
        nullable: None,
        repair: None,
        number_headers: None,
        apply_defaults: None,
        assert_formats: None,
        name_prefix: None,
        max_bytes: None,
        limits: Vec::new(),
        more: None,
    }
}
