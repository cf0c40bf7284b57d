"""The Python example, and the golden cases through its host."""

import asyncio
import contextlib
import io
import json
import sys
import unittest
from pathlib import Path
from types import SimpleNamespace

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT / "examples/python"))

import fit_fastmcp
from toolshape_host import Toolshape, ToolshapeError, options
from wasmtime.component import Record, Variant

HOST = Toolshape()
invoke = HOST.invoke


def compact(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def text(document):
    """A case gives a document as a value or as JSON text."""
    return document if isinstance(document, str) else compact(document)


def plain(value):
    """A WIT value as the npm package has it."""
    if isinstance(value, Record):
        return {key: plain(it) for key, it in vars(value).items() if it is not None}
    if isinstance(value, Variant):
        return value.tag if value.payload is None else value.payload
    return [plain(it) for it in value] if isinstance(value, list) else value


def record(more, unset="", empty="", **fields):
    """A record of options, of which all that can go into `more` do."""
    blank = dict.fromkeys(unset.split()) | {name: [] for name in empty.split()}
    return SimpleNamespace(**blank | fields, more=compact(more))


def tools_of(case):
    if "graphql" in case:
        more = dict(case["graphql"])
        files = {key: more.pop(key) for key in ("schema", "operations")}
        files = {key: it if isinstance(it, str) else list(it.items()) for key, it in files.items()}
        unset = "naming exclude-mutations non-null-input-objects output-schemas"
        given = record(more, unset, "scalars headers limits", **files)
        return invoke("graphql", "from-graphql", given)
    if "protobuf" in case:
        more = dict(case["protobuf"])
        files = {key: list(more.pop(key, {}).items()) for key in ("files", "imports")}
        files["descriptor-set"] = bytes(more.pop("descriptorSet", [])) or None
        unset = "encoding check-mask-paths output-schemas"
        given = record(more, unset, "services headers limits", **files)
        return invoke("protobuf", "from-protobuf", given)
    if "openapi" in case:
        more = dict(case["openapi"])
        files = {"document": text(more.pop("document")), "files": list(more.pop("files", {}).items())}
        files["file-name"] = more.pop("fileName", None)
        return invoke("openapi", "from-openapi", record(more, "output-schemas", "limits", **files))
    return text(case["tools"])


def options_of(case):
    named = dict(case.get("options", {}))
    # The vendor filter chooses a target itself unless this field has one.
    targets = [named.pop("target")] if isinstance(named.get("target"), str) else []
    given = options(**named)
    given.targets = [Variant("built-in", name) for name in targets]
    return given


def tools(function, case, *rest):
    return invoke("tools", function, tools_of(case), options_of(case), *rest)


def fit(case):
    fitted = tools("fit", case)
    return {"tools": json.loads(fitted.tools), "findings": plain(fitted.findings)}


def call(case):
    arguments = case["name"], text(case["arguments"])
    answer = json.loads(tools("call-json", case, *arguments))
    if answer["ok"] and isinstance(case["arguments"], str):
        answer["arguments"] = tools("call", case, *arguments).payload.arguments
    if answer.get("request", {}).get("body", "") is None:
        # Only the typed answer has a body of bytes.
        answer["request"]["body"] = list(tools("call", case, *arguments).payload.request.payload.body)
    return answer


def express(case):
    written = tools("express-on", case, case.get("server"), case["name"], text(case["arguments"]))
    return {"name": written.name, "arguments": json.loads(written.arguments)}


def result(case):
    reply = bytes(case["replyBytes"]) if "replyBytes" in case else compact(case["reply"])
    return json.loads(tools("result-on", case, case.get("server"), case["name"], reply))


def check_headers(case):
    headers = list(case["headers"].items())
    mismatch = tools("check-headers", case, case["name"], text(case["arguments"]), headers)
    return {"ok": True} if mismatch is None else {"ok": False, "error": plain(mismatch)}


def run_filter(case):
    by_client = case.get("targetByClient", False)
    handle = invoke("filters", "[static]filter.create", options_of(case), by_client)
    for step in case["messages"]:
        message = step.get("client", step.get("server"))
        if "client" in step:
            headers = list(step["headers"].items()) if "headers" in step else None
            verdict = invoke("filters", "[method]filter.client-sent", handle, text(message), headers)
        else:
            verdict = invoke("filters", "[method]filter.server-sent", handle, text(message))
        outcome = plain(verdict)
        for delivery in outcome["deliveries"] if outcome else []:
            delivery["headers"] = dict(delivery["headers"])
            if not isinstance(message, str):
                delivery["message"] = json.loads(delivery["message"])
        yield outcome


def output(case):
    given = text(case["schema"]), options_of(case)
    fitted = invoke("outputs", "fit-output", *given)
    parsed = json.loads(invoke("outputs", "parse-output", *given, text(case["answer"])))
    return {"schema": json.loads(fitted.schema), "findings": plain(fitted.findings), "parsed": parsed}


def exchange(case):
    create = "[static]vendor-filter.create"
    vendor = invoke("vendors", create, options_of(case), case.get("retries"), False)
    request = case["url"], compact(case["request"])
    handle = invoke("vendors", "[method]vendor-filter.request", vendor, *request)
    requests, passed, refusals = [], "", []
    for reply in case["replies"]:
        requests.append(json.loads(invoke("vendors", "[method]exchange.request", handle)))
        is_stream = isinstance(reply, list)
        body = "".join(f"data: {compact(it)}\n\n" for it in reply) if is_stream else compact(reply)
        passed += invoke("vendors", "[method]exchange.push", handle, body.encode())
        ending = invoke("vendors", "[method]exchange.end", handle)
        passed += ending.rest
        refusals += json.loads(ending.refusals)
    events = [event for event in passed.split("\n\n") if event]
    return {"requests": requests, "passed": events, "refusals": refusals}


def compose(function, *arguments):
    return json.loads(invoke("compose", function, *arguments))


def block(given):
    return SimpleNamespace(schema=compact(given.get("override", given)), overrides="override" in given)


def context(case):
    return compact(case["context"]) if "context" in case else None


OPERATIONS = {
    "fit": fit,
    "check": lambda it: plain(tools("check", it)),
    "declarations": lambda it: json.loads(
        tools("declarations", it, record(it.get("form", {}), "chat-completions"))
    ),
    "call": call,
    "express": express,
    "result": result,
    "checkHeaders": check_headers,
    "targets": lambda _: [
        {"name": it.name, "summary": it.summary} for it in invoke("tools", "targets")
    ],
    "targetForClient": lambda it: invoke("tools", "target-for-client", it["name"]),
    "catalog": lambda it: json.loads(tools_of(it)),
    "fieldMaskToPaths": lambda it: invoke("protobuf", "field-mask-to-paths", text(it["mask"])),
    "fieldMaskFromPaths": lambda it: invoke("protobuf", "field-mask-from-paths", it["paths"]),
    "filter": lambda it: list(run_filter(it)),
    "output": output,
    "exchange": exchange,
    "compose": lambda it: compose("compose", [block(given) for given in it["blocks"]]),
    "pick": lambda it: compose("pick", text(it["schema"]), it["names"]),
    "omit": lambda it: compose("omit", text(it["schema"]), it["names"]),
    "partial": lambda it: compose("partial", text(it["schema"])),
    "success": lambda it: compose("success", compact(it["data"]), context(it)),
    "failure": lambda it: compose("failure", it["message"], context(it)),
    "outcomeSchema": lambda it: compose("outcome-schema", text(it["schema"])),
}


def expected(case):
    """A filter's report of a refusal is a released WIT record, without `pointer` and `params`."""
    outcomes = case["expected"] if case["operation"] == "filter" else []
    deliveries = [it for each in outcomes if isinstance(each, dict) for it in each["deliveries"]]
    for error in [it for each in deliveries for it in each.get("refusal", {}).get("errors", [])]:
        del error["pointer"], error["params"]
    return case["expected"]


class HostTest(unittest.TestCase):
    maxDiff = 2000

    def test_the_example_restores_one_call_and_refuses_the_other(self):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            asyncio.run(fit_fastmcp.main(HOST))
        manual = (ROOT / "docs/gateways.md").read_text(encoding="utf-8")
        self.assertIn(f"```text\n{printed.getvalue()}```", manual)

    def test_the_golden_cases_give_the_expected_answers(self):
        paths = sorted((ROOT / "host-tests/golden").glob("*.json"))
        self.assertTrue(paths)
        for path in paths:
            with self.subTest(path.stem):
                case = json.loads(path.read_text(encoding="utf-8"))
                try:
                    answer = OPERATIONS[case["operation"]](case)
                except ToolshapeError as thrown:
                    answer = {"error": plain(thrown.error)}
                # As text, so that the order of keys counts.
                self.assertEqual(json.dumps(answer, indent=1), json.dumps(expected(case), indent=1))


if __name__ == "__main__":
    unittest.main()
