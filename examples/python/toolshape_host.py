"""The toolshape component in Python. It needs the `wasmtime` package."""

import json
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from wasmtime import Config, Engine, Store
from wasmtime.component import Component, Linker, Record, Variant

BUILT = Path(__file__).parents[2] / "wit/dist/toolshape.wasm"


class ToolshapeError(Exception):
    """A mistake in the input or the options. `error` is WIT's record of it."""

    def __init__(self, error: Record) -> None:
        super().__init__(error.message)
        self.error = error


class Toolshape:
    """One instance of the component, for one thread at a time."""

    def __init__(self, path: Path = BUILT) -> None:
        config = Config()
        config.cache = True  # Only the first start compiles it.
        engine = Engine(config)
        self.store = Store(engine)
        self.instance = Linker(engine).instantiate(self.store, Component.from_file(engine, path))

    def invoke(self, interface: str, function: str, *arguments: Any) -> Any:
        """Calls a function by its names in `wit/wit`. A result's error is raised."""
        exports = self.instance.get_export_index(self.store, f"toolshape:core/{interface}@0.1.0")
        index = self.instance.get_export_index(self.store, function, exports)
        answer = self.instance.get_func(self.store, index)(self.store, *arguments)
        # The package tags a result only where the types of its two cases are alike.
        if isinstance(answer, Variant) and answer.tag in ("ok", "err"):
            answer = answer.payload
        if isinstance(answer, Record) and hasattr(answer, "kind"):
            raise ToolshapeError(answer)
        return answer


def options(**named: Any) -> SimpleNamespace:
    """WIT's `options`, from options that are named as in the npm package."""
    unset = "nullable repair number-headers apply-defaults assert-formats name-prefix max-bytes"
    fields = dict.fromkeys(unset.split())
    return SimpleNamespace(**fields, targets=[], limits=[], more=json.dumps(named))


class Toolset:
    """MCP tools, fitted once."""

    def __init__(self, toolshape: Toolshape, tools: list[dict[str, Any]], **named: Any) -> None:
        self._toolshape = toolshape
        self._handle = toolshape.invoke(
            "toolsets", "[static]toolset.fit", json.dumps(tools), options(**named)
        )
        self.tools: list[dict[str, Any]] = self._ask("tools")

    def call(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        """Gives `{ok: True, name, arguments, ...}` for the server, or `{ok: False, errors, result}`."""
        return self._ask("call-json", name, json.dumps(arguments))

    def close(self) -> None:
        """Frees its memory in the instance."""
        self._handle.drop(self._toolshape.store)

    def _ask(self, method: str, *arguments: str) -> Any:
        function = f"[method]toolset.{method}"
        return json.loads(self._toolshape.invoke("toolsets", function, self._handle, *arguments))
