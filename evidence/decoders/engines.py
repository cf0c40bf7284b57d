"""Usage: engines.py xgrammar|llguidance. Puts schemas and calls to one, with vLLM's settings.

process.mjs has the protocol.
"""

import sys
from collections.abc import Callable
from unittest.mock import MagicMock

Accepts = Callable[[str], bool]
Compile = Callable[[str], Accepts]


def xgrammar_engine() -> Compile:
    # Imported first, so that it does not take the stand-in for PyTorch.
    import tvm_ffi  # noqa: F401

    # Only token masks and tokenizers need these, and calls are matched as text.
    sys.modules.update(torch=MagicMock(Tensor=object), transformers=MagicMock())
    import xgrammar

    compiler = xgrammar.GrammarCompiler(
        xgrammar.TokenizerInfo([]), max_threads=1, cache_enabled=False
    )

    def compile_schema(schema: str) -> Accepts:
        grammar = compiler.compile_json_schema(schema, any_whitespace=True)

        def accepts(call: str) -> bool:
            matcher = xgrammar.GrammarMatcher(grammar, terminate_without_stop_token=True)
            return matcher.accept_string(call) and matcher.is_terminated()

        return accepts

    return compile_schema


def llguidance_engine() -> Compile:
    from llguidance import LLMatcher, LLTokenizer

    tokenizer = LLTokenizer("byte")

    def compile_schema(schema: str) -> Accepts:
        grammar = LLMatcher.grammar_from_json_schema(schema, defaults={"whitespace_flexible": True})
        start = LLMatcher(tokenizer, grammar, log_level=0)
        if start.is_error():
            raise ValueError(start.get_error())

        def accepts(call: str) -> bool:
            matcher = start.deep_copy()
            return matcher.consume_tokens(tokenizer.tokenize_str(call)) and matcher.is_accepting()

        return accepts

    return compile_schema


def main(engine: str) -> None:
    compile_schema = {"xgrammar": xgrammar_engine, "llguidance": llguidance_engine}[engine]()
    for line in sys.stdin.buffer:
        schema, *calls = line.decode().rstrip("\n").split("\t")
        try:
            accepts = compile_schema(schema)
        except (RuntimeError, ValueError) as error:
            print("refused", " ".join(str(error).split()), flush=True)
        else:
            print("compiled", "".join(str(int(accepts(call))) for call in calls), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
