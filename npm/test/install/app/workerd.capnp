using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  services = [(
    name = "app",
    worker = (
      compatibilityDate = "2025-01-01",
      modules = [
        (name = "worker.js", esModule = embed "workerd/worker.js"),
        (name = "openapi_bg.wasm", wasm = embed "workerd/openapi_bg.wasm"),
        (name = "generators_bg.wasm", wasm = embed "workerd/generators_bg.wasm"),
        (name = "toolshape_bg.wasm", wasm = embed "workerd/toolshape_bg.wasm"),
      ],
    ),
  )],
);
