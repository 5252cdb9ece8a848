"""Checks what `dump-tools` exports against the vendors' own SDKs: `sdk_check.py APILENS SOURCE...`."""

import copy
import json
import re
import subprocess
import sys
from collections import Counter

import anthropic
from anthropic.types import ToolParam
from google.genai import types as gemini
from jsonschema import Draft202012Validator
from openai.lib._pydantic import _ensure_strict_json_schema
from openai.types.chat import ChatCompletionFunctionToolParam
from openai.types.responses import FunctionToolParam
from pydantic import TypeAdapter

TYPES = {
    "anthropic": TypeAdapter(ToolParam),
    "openai": TypeAdapter(ChatCompletionFunctionToolParam),
    "openai-responses": TypeAdapter(FunctionToolParam),
}
STRICT_KEYWORDS = {"type", "description", "properties", "required", "additionalProperties", "items", "anyOf", "enum"}
BOUNDS = {"format", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minItems", "maxItems"}


def nodes(schema):
    yield schema
    items = [schema["items"]] if "items" in schema else []
    for inner in [*schema.get("properties", {}).values(), *schema.get("anyOf", []), *items]:
        yield from nodes(inner)


def check_strict(vendor, schema):
    for node in nodes(schema):
        assert set(node) <= STRICT_KEYWORDS | BOUNDS, node
        assert ("type" in node) != ("anyOf" in node), node
        assert "object" not in node.get("type", "") or node["additionalProperties"] is False, node
    if vendor == "anthropic":
        # The SDK moves whatever the API would refuse into a description.
        def descriptions(root):
            return {node["description"] for node in nodes(root) if "description" in node}

        assert descriptions(anthropic.transform_schema(schema)) <= descriptions(schema), schema
    else:
        copied = copy.deepcopy(schema)
        assert _ensure_strict_json_schema(copied, path=(), root=copied) == schema, schema


def check_anthropic_request(schemas):
    every = [node for schema in schemas for node in nodes(schema)]
    assert len(schemas) <= 20
    assert sum(len(node["properties"]) - len(node["required"]) for node in every if "properties" in node) <= 24
    assert sum("anyOf" in node or isinstance(node["type"], list) for node in every) <= 16


def definitions(vendor, tools):
    """Each tool's name, schema and strictness, once the SDK's type has taken it with no key lost."""
    for tool in tools:
        if vendor == "gemini":
            for function in gemini.Tool.model_validate(tool).function_declarations:
                assert re.match(r"[A-Za-z_]", function.name), function.name
                yield function.name, function.parameters_json_schema, False
        else:
            assert TYPES[vendor].validate_python(tool) == tool, tool
            function = tool.get("function", tool)
            yield function["name"], function.get("input_schema") or function["parameters"], function.get("strict")


def check(command, vendor, flags, counts):
    export = subprocess.run([*command, "--format", vendor, *flags], capture_output=True, check=False)
    if b"Gemini refuses a name" in export.stderr:
        counts["refused for a name"] += 1
        return
    assert export.returncode == 0, export.stderr
    found = list(definitions(vendor, json.loads(export.stdout)))
    for name, schema, is_strict in found:
        assert re.fullmatch(r"[\w-]{1,64}", name, re.ASCII), name
        assert schema["type"] == "object", schema
        assert all(re.fullmatch(r"[\w.-]{1,64}", key, re.ASCII) for key in schema["properties"]), schema
        # The other exports hold the same schemas as the plain one for Anthropic.
        if vendor == "anthropic" or vendor == "openai" and is_strict:
            Draft202012Validator.check_schema(schema)
        if is_strict:
            check_strict(vendor, schema)
        counts[f"{vendor} {'strict' if is_strict else 'left not strict' if flags else 'plain'}"] += 1
    if vendor == "anthropic":
        check_anthropic_request([schema for _, schema, is_strict in found if is_strict])


def main(binary, *sources):
    counts = Counter()
    exports = [("gemini", [])] + [(vendor, flags) for vendor in TYPES for flags in ([], ["--strict"])]
    for source in sources:
        for mode in ("direct", "meta"):
            for vendor, flags in exports:
                try:
                    check([binary, "dump-tools", source, "--mode", mode, "--scripts"], vendor, flags, counts)
                except Exception as error:
                    error.add_note(f"in {source}, {mode} mode, for {vendor} {flags}")
                    raise
    print(json.dumps(counts, sort_keys=True))


if __name__ == "__main__":
    main(*sys.argv[1:])
