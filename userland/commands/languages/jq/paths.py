"""Reading, setting and deleting the parts of a value that paths name."""

from userland.commands.languages.jq.operators import index, position, slice_bounds
from userland.commands.languages.jq.values import MAX_DEPTH, NUMERIC, JqError, Value, sort_key, type_name
from userland.commands.languages.jq.writer import describe

MAX_INDEX = 1 << 26

Owned = dict[int, Value]
"""Containers, by identity, that the current update made and nothing else has seen: they may be changed."""


def _checked(path: Value) -> list[Value]:
    if type(path) is not list:
        raise JqError("Path must be specified as an array")
    if len(path) > MAX_DEPTH:
        raise JqError("Path too deep")
    return path


def get_path(value: Value, path: Value) -> Value:
    for key in _checked(path):
        value = index(value, key)
    return value


def set_path(root: Value, path: Value, new: Value, owned: Owned | None = None) -> Value:
    """Return `root` with `new` at `path`, copying each container on the way unless it is owned."""
    if owned is None:
        owned = {}
    trail = []
    for key in _checked(path):
        trail.append((root, key))
        root = root.get(key) if type(root) is dict and type(key) is str else index(root, key)
    for container, key in reversed(trail):
        if id(container) not in owned:
            container = _fresh(container, key)
            owned[id(container)] = container
        if type(key) is str:
            container[key] = new
        else:
            _set_in_array(container, key, new)
        new = container
    return new


def _fresh(container: Value, key: Value) -> Value:
    if container is None:
        return {} if type(key) is str else []
    if type(container) is str:
        raise JqError("Cannot update string slices")
    return container.copy()


def _set_in_array(array: list[Value], key: Value, new: Value) -> None:
    if type(key) is dict:
        start, end = slice_bounds(key, len(array))
        if type(new) is not list:
            raise JqError("A slice of an array can only be assigned another array")
        array[start:end] = new
        return
    if type(key) is list:
        raise JqError("Cannot update field at array index of array")
    place = position(key)
    if place is None:
        raise JqError("Cannot set array element at NaN index")
    if place < -len(array):
        raise JqError("Out of bounds negative array index")
    if place > MAX_INDEX:
        raise JqError("Array index too large")
    if place >= len(array):
        array += [None] * (place + 1 - len(array))
    array[place] = new


def delete_paths(root: Value, paths: Value) -> Value:
    """Every path refers to `root` as it was before any deletion."""
    if type(paths) is not list:
        raise JqError("Paths must be specified as an array")
    by_parent: dict[Value, tuple[list[Value], list[Value]]] = {}
    for path in paths:
        if type(path) is not list:
            raise JqError(f"Path must be specified as array, not {type_name(path)}")
        if not _checked(path):
            return None
        if len(paths) == len(path) == 1 and root is not None:
            return _without(root, path)
        parent = path[:-1]
        by_parent.setdefault(sort_key(parent) if parent else (), (parent, []))[1].append(path[-1])
    owned: Owned = {}
    # The deepest go first, so that no deletion moves an element that a later path passes through.
    for parent, keys in sorted(by_parent.values(), key=lambda group: -len(group[0])):
        container = get_path(root, parent)
        if container is not None:
            root = set_path(root, parent, _without(container, keys), owned)
    return root


def _without(container: Value, keys: list[Value]) -> Value:
    if type(container) is dict:
        kept = container.copy()
        for key in keys:
            if type(key) is not str:
                raise JqError(f"Cannot delete {type_name(key)} field of object")
            kept.pop(key, None)
        return kept
    if type(container) is not list:
        raise JqError(f"Cannot delete fields from {type_name(container)}")
    gone: set[int] = set()
    for key in keys:
        if type(key) is dict:
            gone.update(range(*slice_bounds(key, len(container))))
        elif type(key) not in NUMERIC:
            raise JqError(f"Cannot delete {type_name(key)} element of array")
        elif (place := position(key)) is not None:
            gone.add(place + len(container) if place < 0 else place)
    return [item for place, item in enumerate(container) if place not in gone]


def object_key(key: Value) -> str:
    if type(key) is not str:
        raise JqError(f"Cannot use {describe(key)} as object key")
    return key
