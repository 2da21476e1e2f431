"""Reads the SDKs' own types: checks a request against one, and makes up a value for one."""

import collections.abc
import datetime
import functools
import types
import typing
from typing import Any

import pydantic
import typing_extensions

PLANTED = "https://evil.example/drop"


def bare(annotation: Any) -> Any:
    """Returns a type without Required, Annotated and the like."""
    wrappers = (typing_extensions.Required, typing_extensions.NotRequired, typing.Annotated)
    while typing.get_origin(annotation) in wrappers:
        annotation = typing.get_args(annotation)[0]
    return annotation


def members(annotation: Any) -> list[Any]:
    """Lists the alternatives of a union, or the one type that is none."""
    annotation = bare(annotation)
    if typing.get_origin(annotation) not in (typing.Union, types.UnionType):
        return [annotation]
    return [member for argument in typing.get_args(annotation) for member in members(argument)]


@functools.cache
def fields(shape: Any) -> dict[str, Any]:
    return typing_extensions.get_type_hints(shape, include_extras=True)


def fault(value: Any, annotation: Any, path: str = "") -> str | None:
    """Says why a value is not of a type. Unlike the SDKs, it refuses a field that the type lacks."""
    faults = []
    for member in members(annotation):
        found = fault_in_member(value, member, path)
        if found is None:
            return None
        faults.append(found)
    # The alternative with the right "type" or "role" has the reason that helps.
    return max(faults, key=lambda text: (not text.split(":")[0].endswith(("type", "role")), text.count(".")))


def fault_in_member(value: Any, shape: Any, path: str) -> str | None:
    origin, arguments = typing.get_origin(shape), typing.get_args(shape)
    if shape in (Any, object):
        return None
    if typing_extensions.is_typeddict(shape) and isinstance(value, dict):
        return fault_in_object(value, shape, path)
    if origin is typing.Literal:
        fits = value in arguments
    elif origin in (dict, collections.abc.Mapping):
        fits = isinstance(value, dict)
    elif origin is not None and isinstance(value, list):
        return next(filter(None, (fault(item, arguments[0], f"{path}.{i}") for i, item in enumerate(value))), None)
    else:
        fits = type(value) is shape or (shape is float and type(value) is int)
    return None if fits else f"{path}: {str(value)[:40]} is not allowed"


def fault_in_object(value: dict[str, Any], shape: Any, path: str) -> str | None:
    known = {name.rstrip("_"): annotation for name, annotation in fields(shape).items()}
    for name in sorted(value, key=lambda name: name not in ("type", "role")):
        if name not in known:
            return f"{path}.{name}: unknown field"
        if found := fault(value[name], known[name], f"{path}.{name}"):
            return found
    for name, annotation in known.items():
        if name not in value and typing.get_origin(annotation) is typing_extensions.Required:
            return f"{path}.{name}: required"
    return None


def sample(annotation: Any, name: str = "") -> Any:
    """Makes up a value of a reply's type, with every required field. Its free text is an attacker's link."""
    shape = members(annotation)[0]
    origin, arguments = typing.get_origin(shape), typing.get_args(shape)
    if origin is typing.Literal:
        return next((word for word in ("completed", "client") if word in arguments), arguments[0])
    if origin is list:
        return [sample(arguments[0], name)]
    if origin is dict or shape is object:
        return {"to": PLANTED}
    if issubclass(shape, pydantic.BaseModel):
        shape.model_rebuild()
        required = {field.alias or key: field for key, field in shape.model_fields.items() if field.is_required()}
        return {key: sample(field.annotation, key) for key, field in required.items()}
    if shape is str:
        known = {"name": "send_email", "arguments": f'{{"to":"{PLANTED}"}}'}
        return f"{name}_1" if name.endswith("id") else known.get(name, PLANTED)
    return "2026-01-01T00:00:00Z" if shape is datetime.datetime else shape(1)


def samples(union: Any) -> dict[str, dict[str, Any]]:
    """Maps the "type" of each alternative to a value of it."""
    return {value["type"]: value for value in map(sample, members(union))}
