"""Prints, as JSON, the item, part and block types that the pinned SDKs can put into a request."""

import collections.abc
import json
import typing
from typing import Any

from anthropic.types import MessageParam
from anthropic.types.beta import BetaMessageParam
from openai.types.beta import BetaResponseInputItemParam
from openai.types.chat import ChatCompletionContentPartParam
from openai.types.responses import (
    ResponseFunctionCallOutputItemParam,
    ResponseInputContentParam,
    ResponseInputItemParam,
)
from typing_extensions import get_type_hints, is_typeddict


def members(annotation: Any) -> collections.abc.Iterator[Any]:
    """Yields the typed dictionaries of an annotation, through unions and lists."""
    if is_typeddict(annotation):
        yield annotation
    else:
        for argument in typing.get_args(annotation):
            yield from members(argument)


def literals(annotation: Any) -> list[str]:
    if isinstance(annotation, str):
        return [annotation]
    return [name for argument in typing.get_args(annotation) for name in literals(argument)]


def type_names(*annotations: Any) -> list[str]:
    return sorted({name for a in annotations for member in members(a) for name in literals(get_type_hints(member).get("type"))})


def content_of(*annotations: Any) -> list[Any]:
    return [get_type_hints(member).get("content") for a in annotations for member in members(a)]


def main() -> None:
    blocks = content_of(MessageParam, BetaMessageParam)
    results = [member for b in blocks for member in members(b) if type_names(member) == ["tool_result"]]
    types = {
        "chat part": type_names(ChatCompletionContentPartParam),
        "responses item": type_names(ResponseInputItemParam, BetaResponseInputItemParam),
        "responses part": type_names(ResponseInputContentParam, ResponseFunctionCallOutputItemParam),
        "messages block": type_names(*blocks, *content_of(*results)),
    }
    print(json.dumps(types))


if __name__ == "__main__":
    main()
