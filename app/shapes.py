"""Makes a dataclass from JSON that may be damaged or mistyped, and says where it is wrong."""

from dataclasses import MISSING, fields, is_dataclass
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from app.errors import UserError

Shape = TypeVar("Shape")
_NAMES = {
    str: "text",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    list: "a list",
    dict: "an object",
}


class ShapeError(UserError):
    pass


def shaped(kind: type[Shape], value: object) -> Shape:
    """`kind`'s fields may be text, numbers, lists, dictionaries and other dataclasses."""
    result: Shape = _convert(kind, value, "")
    return result


def _convert(kind: Any, value: Any, place: str) -> Any:
    plain = dict if is_dataclass(kind) else get_origin(kind) or kind
    if type(value) is not plain and (plain, type(value)) != (float, int):
        raise ShapeError(f"{f'“{place}”' if place else 'The whole'} must be {_NAMES[plain]}.")
    if is_dataclass(kind):
        return _record(kind, value, f"{place}." if place else "")
    if plain is list:
        return [_convert(get_args(kind)[0], each, f"{place}[{n}]") for n, each in enumerate(value)]
    if plain is dict:
        return {name: _convert(get_args(kind)[1], each, f"{place}.{name}") for name, each in value.items()}
    return value


def _record(kind: Any, values: dict[str, Any], prefix: str) -> Any:
    hints = get_type_hints(kind)
    for name in values:
        if name not in hints:
            raise ShapeError(f"“{prefix}{name}” is not a field. The fields are: {', '.join(hints)}.")
    for field in fields(kind):
        if field.name not in values and field.default is field.default_factory is MISSING:
            raise ShapeError(f"“{prefix}{field.name}” is missing.")
    converted = {name: _convert(hints[name], each, prefix + name) for name, each in values.items()}
    try:
        return kind(**converted)
    except ShapeError as error:  # From its `__post_init__`.
        raise ShapeError(f"In “{prefix[:-1]}”: {error}" if prefix else str(error)) from None
