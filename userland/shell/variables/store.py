"""The table of variables, with dynamic scope by shallow binding.

`values` holds the visible value of every name, so that a read is one look-up. A name is in `flags` if it
is anything but a plain scalar; any other name may be assigned by a store into `values`. A scope holds the
bindings that its own variables hide.
"""

from abc import ABC, abstractmethod
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager

from userland.shell.arithmetic.numbers import wrap
from userland.shell.errors import AbortError, ShellError
from userland.shell.limits import MAX_STRING_LENGTH, string_too_long
from userland.shell.syntax.scanner import is_name
from userland.shell.syntax.words import parse_reference
from userland.shell.variables.values import (
    ARRAY,
    ASSOCIATIVE,
    CASE,
    EXPORT,
    INDEXED,
    INTEGER,
    LOWER,
    NAMEREF,
    READONLY,
    UPPER,
    Array,
    AssociativeArray,
    Computed,
    Entry,
    IndexedArray,
    Key,
    Reference,
    Value,
)

Binding = tuple[Value | None, int | None]
Scope = dict[str, Binding]
SAVED_OPTIONS = "-"
"""The name under which `local -` keeps the options in a scope."""
_MAX_REFERENCE_CHAIN = 8


class TemporaryScope(Scope):
    """The scope of the assignments written before one command."""


class _EveryName:
    def __contains__(self, name: object) -> bool:
        return True


SEALED = _EveryName()
"""As `guarded`, makes it an error to do anything that would come out differently in a subshell."""


class Variables(ABC):
    """The variables of one shell. `guarded` holds the names whose assignment must go through `assign`."""

    __slots__ = ("exported", "flags", "function_scope", "guarded", "owner", "scopes", "values")

    values: dict[str, Value]
    flags: dict[str, int]
    guarded: Container[str]
    scopes: list[Scope]
    function_scope: int
    owner: object
    exported: dict[str, str] | None

    @abstractmethod
    def evaluate(self, expression: str) -> int:
        """Evaluates arithmetic."""

    @abstractmethod
    def key(self, name: str, subscript: str) -> Key:
        """Expands the subscript of an element of `name`."""

    @abstractmethod
    def warn(self, message: str) -> None:
        """Reports a problem that does not stop the command."""

    @abstractmethod
    def bad_subscript(self, name: str) -> None:
        """Reports a negative subscript that reaches before the start of an array."""

    @abstractmethod
    def restore_options(self, names: str) -> None:
        """Makes these the only `set -o` options that are on."""

    def export_all(self, enabled: bool) -> None:
        self.guarded = _EveryName() if enabled else self.flags

    def resolve(self, name: str) -> tuple[str, str | None]:
        """Follows namerefs to a name and its subscript. The name is empty if they go round in a circle."""
        first, subscript = name, None
        for _ in range(_MAX_REFERENCE_CHAIN):
            value = self.values.get(name)
            if not isinstance(value, Reference):
                return name, subscript
            name, inner = parse_reference(value.target) or (value.target, None)
            subscript = inner or subscript
        self.warn(f"warning: {first}: circular name reference")
        return "", None

    def lookup(self, name: str) -> str | Array | None:
        value = self.values.get(name)
        if type(value) is IndexedArray or type(value) is AssociativeArray:
            return value
        if isinstance(value, Reference):
            name, subscript = self.resolve(name)
            if subscript in ("@", "*"):
                return " ".join(self.elements(name))
            return self.element(name, self.key(name, subscript)) if subscript else self.lookup(name)
        if isinstance(value, int):
            return str(value)
        if not isinstance(value, Computed):
            return value
        if self.guarded is SEALED:
            raise ShellError(f"{name}: its value depends on the subshell")
        return value.read(self)

    def get(self, name: str) -> str | None:
        """Returns what `$name` expands to, or None if it is unset."""
        value = self.values.get(name)
        if value is None or type(value) is str:
            return value
        if type(value) is int:
            return str(value)
        found = self.lookup(name)
        if isinstance(found, IndexedArray):
            return found.items.get(0)
        return found.items.get("0") if isinstance(found, AssociativeArray) else found

    def attributes(self, name: str) -> int:
        """Returns the attributes of a variable, or of the one that it refers to."""
        flags = self.flags.get(name, 0)
        return self.flags.get(self.resolve(name)[0], 0) if flags & NAMEREF else flags

    def is_declared(self, name: str) -> bool:
        return name in self.values or name in self.flags or any(name in scope for scope in self.scopes)

    def names(self) -> list[str]:
        return sorted({*self.values, *self.flags}.union(*self.scopes))

    def elements(self, name: str) -> list[str]:
        value = self.lookup(name)
        return [] if value is None else [value] if isinstance(value, str) else list(value.ordered().values())

    def element(self, name: str, key: Key) -> str | None:
        value = self.lookup(name)
        if value is None or isinstance(value, str):
            return value if key == 0 else None
        if isinstance(key, int) and key < 0 and isinstance(value, IndexedArray):
            key += value.end
            if key < 0:
                self.bad_subscript(name)
        return value.items.get(key)

    def assign(self, name: str, value: str, append: bool = False) -> None:
        if name not in self.guarded and not append:
            self.values[name] = value
            return None
        old = self.values.get(name)
        if isinstance(old, Reference):
            name, subscript = self._target(name)
            if subscript:
                return self.assign_element(name, self.key(name, subscript), value, append)
            old = self.values.get(name)
        flags = self.writable(name)
        if flags & ARRAY:
            return self.assign_element(name, "0" if flags & ASSOCIATIVE else 0, value, append)
        if flags & NAMEREF:
            return self.bind_reference(name, value)
        value = self._converted(flags, (self.get(name) or "") if append else "", value)
        if not isinstance(old, Computed):
            self.values[name] = value
        elif old.write:
            old.write(self, value)
        if self.guarded is not self.flags:
            self.set_flags(name, flags | EXPORT)
        elif flags & EXPORT:
            self.exported = None
        return None

    def assign_reference(self, text: str, value: str) -> None:
        """Assigns to `name` or `name[subscript]`, as builtins that take a variable do."""
        name, subscript = (text, None) if is_name(text) else checked_reference(text)
        if subscript is None:
            self.assign(name, value)
        else:
            self.assign_element(name, self.key(name, subscript), value)

    def bind_reference(self, name: str, target: str) -> None:
        if not parse_reference(target):
            raise ShellError(f"`{target}': not a valid identifier")
        self.values[name] = Reference(target)
        self.exported = None

    def assign_element(self, name: str, key: Key, value: str, append: bool = False) -> None:
        array = self.values.get(name)
        if type(array) is IndexedArray or type(array) is AssociativeArray:
            kind = self.flags[name]
            usual = type(key) is int and key >= 0 if kind == INDEXED else kind == ASSOCIATIVE and key
            if usual and array.owner is self.owner and self.guarded is not SEALED:
                if key not in array.items:
                    return array.set(key, value)
                array.items[key] = self._converted(0, array.items[key], value) if append else value
                return None
        array = self.writable_array(name)
        index = self._position(name, array, key)
        if append or self.flags.get(name) not in (INDEXED, ASSOCIATIVE):
            value = self._converted(
                self.attributes(name), array.items.get(index, "") if append else "", value
            )
        return array.set(index, value)

    def assign_array(self, name: str, entries: Sequence[str | Entry], append: bool = False) -> None:
        """Assigns an array literal. For an associative array, entries without keys alternate key and value."""
        array = self.writable_array(name, empty=not append)
        flags = self.attributes(name)
        if isinstance(array, AssociativeArray):
            return self._fill_associative(name, entries)
        if flags == INDEXED and Entry not in map(type, entries):
            return array.extend(entries)
        index = array.end
        for entry in entries:
            if isinstance(entry, str):
                array.set(index, entry if flags == INDEXED else self._converted(flags, "", entry))
            else:
                index = self.evaluate(entry.key or "")
                index += array.end if index < 0 else 0
                if index < 0:
                    raise ShellError(f"[{entry.key}]={entry.value}: bad array subscript")
                self.assign_element(name, index, entry.value, entry.append)
            index += 1
        return None

    def _fill_associative(self, name: str, entries: Sequence[str | Entry]) -> None:
        if entries and isinstance(entries[0], str):
            words = [word if isinstance(word, str) else f"[{word.key}]={word.value}" for word in entries]
            entries = [Entry(key, value) for key, value in zip(words[::2], [*words[1::2], ""], strict=False)]
        for entry in entries:
            if isinstance(entry, str):
                self.warn(f"{name}: {entry}: must use subscript when assigning associative array")
            else:
                self.assign_element(name, entry.key or "", entry.value, entry.append)

    def _position(self, name: str, array: Array, key: Key) -> Key:
        index = key
        if isinstance(key, int) and key < 0 and isinstance(array, IndexedArray):
            index = key + array.end
        if index == "" or (isinstance(index, int) and index < 0):
            raise ShellError(f"{name}[{key}]: bad array subscript")
        return index

    def writable(self, name: str) -> int:
        """Returns the attributes of a variable that is about to change."""
        flags = self.flags.get(name, 0)
        if flags & READONLY or self.guarded is SEALED:
            raise ShellError(f"{name}: readonly variable")
        return flags

    def writable_array(self, name: str, empty: bool = False) -> Array:
        """Returns the array of this name for changing in place, making one of a scalar if need be."""
        value = self.values.get(name)
        if type(value) is Reference:
            target, subscript = self._target(name)
            if subscript:
                raise ShellError(f"`{value.target}': not a valid identifier")
            return self.writable_array(target, empty)
        flags = self.writable(name)
        if not empty and (type(value) is IndexedArray or type(value) is AssociativeArray):
            if value.owner is not self.owner:
                self.values[name] = value = value.copy(self.owner)
            return value
        array = AssociativeArray(None, self.owner) if flags & ASSOCIATIVE else IndexedArray(None, self.owner)
        if flags & ARRAY and isinstance(value, Computed):
            return array
        if value is not None and not empty:
            array.set("0" if flags & ASSOCIATIVE else 0, self.get(name) or "")
        self.values[name] = array
        self.set_flags(name, flags & ~NAMEREF if flags & ARRAY else flags & ~NAMEREF | INDEXED)
        return array

    def _target(self, name: str) -> tuple[str, str | None]:
        target, subscript = self.resolve(name)
        if not target:
            raise AbortError(f"{name}: cannot assign through a circular name reference")
        return target, subscript

    def _converted(self, flags: int, old: str, value: str) -> str:
        if flags & INTEGER:
            return str(wrap(self.evaluate(old) + self.evaluate(value)) if old else self.evaluate(value))
        if len(old) + len(value) > MAX_STRING_LENGTH:
            raise string_too_long()
        value = old + value
        if flags & CASE:
            return value.lower() if flags & LOWER else value.upper() if flags & UPPER else value.capitalize()
        return value

    def set_flags(self, name: str, flags: int) -> None:
        if (flags | self.flags.get(name, 0)) & EXPORT:
            self.exported = None
        if flags or name not in self.values or isinstance(self.values[name], Computed):
            self.flags[name] = flags
        else:
            self.flags.pop(name, None)

    def hide(self, scope: Scope, name: str) -> None:
        """Makes `name` an unset variable of `scope`. It stays exported if the one that it hides is."""
        if name in scope:
            return
        flags = self.flags.get(name)
        if flags is not None:
            self.writable(name)
            del self.flags[name]
            if flags & EXPORT:
                self.flags[name] = EXPORT
                self.exported = None
        scope[name] = (self.values.pop(name, None), flags)

    def is_temporary(self, name: str) -> bool:
        """Tells whether `name` was assigned before the running builtin, or the call of its function."""
        recent = self.scopes[max(self.function_scope - 1, 0) :]
        return any(type(scope) is TemporaryScope and name in scope for scope in recent)

    def outlast_command(self, name: str) -> None:
        """Keeps a variable that was assigned before the running builtin, as `x=1 export x` does."""
        if self.scopes and type(self.scopes[-1]) is TemporaryScope:
            self.scopes[-1].pop(name, None)

    def leave_scope(self) -> None:
        values, flags = self.values, self.flags
        for name, (value, attributes) in self.scopes.pop().items():
            if attributes is not None or name in flags:
                if name == SAVED_OPTIONS:
                    self.restore_options(str(value))
                else:
                    self._swap(name, (value, attributes))
            elif value is None:
                values.pop(name, None)
            else:
                values[name] = value

    def _swap(self, name: str, binding: Binding) -> Binding:
        previous = self.values.pop(name, None), self.flags.pop(name, None)
        value, flags = binding
        if value is not None:
            self.values[name] = value
        if flags is not None:
            self.flags[name] = flags
        if ((flags or 0) | (previous[1] or 0)) & EXPORT:
            self.exported = None
        return previous

    @contextmanager
    def outer_binding(self, name: str, first_scope: int = 0) -> Iterator[None]:
        """Uncovers the binding that `name` has below `first_scope`: by default, the global one."""
        scope = next((scope for scope in self.scopes[first_scope:] if name in scope), None)
        if scope is None:
            yield
            return
        inner = self._swap(name, scope[name])
        try:
            yield
        finally:
            scope[name] = self._swap(name, inner)

    @contextmanager
    def outside_last_scope(self) -> Iterator[None]:
        scope = self.scopes.pop()
        inner = {name: self._swap(name, binding) for name, binding in scope.items()}
        try:
            yield
        finally:
            scope.update({name: self._swap(name, binding) for name, binding in inner.items()})
            self.scopes.append(scope)

    @contextmanager
    def discarding_changes(self) -> Iterator[None]:
        values, flags, guarded, owner, exported = (
            self.values,
            self.flags,
            self.guarded,
            self.owner,
            self.exported,
        )
        self.values, self.flags, self.owner = values.copy(), flags.copy(), (borrower := object())
        self.guarded = self.flags if guarded is flags else guarded
        try:
            yield
        finally:
            self.values, self.flags, self.guarded, self.exported = values, flags, guarded, exported
            # Another owner means that a job now shares the arrays.
            self.owner = owner if self.owner is borrower else self.owner

    def unset(self, name: str) -> None:
        """A function's own local stays local; one of a caller goes, and shows what it hid."""
        if self.flags.get(name, 0) & READONLY:
            raise ShellError(f"{name}: cannot unset: readonly variable")
        for depth in reversed(range(len(self.scopes))):
            if name in self.scopes[depth]:
                self._swap(
                    name, (None, None) if depth == self.function_scope else self.scopes[depth].pop(name)
                )
                return
        self._swap(name, (None, None))

    def uncover(self, name: str) -> None:
        """Drops a local of the running function, so that the name means what it does in the caller."""
        self._swap(name, self.scopes[self.function_scope].pop(name))

    def unset_element(self, name: str, key: Key) -> None:
        value = self.lookup(name)
        if isinstance(value, str):
            if key != 0:
                raise ShellError(f"{name}: not an array variable")
            self.unset(name)
        elif value is not None:
            array = self.writable_array(name)
            array.remove(self._position(name, array, key))

    def exported_variables(self) -> dict[str, str]:
        found = {}
        for name, flags in self.flags.items():
            if flags & EXPORT and not flags & ARRAY:
                value = self.values.get(name)
                text = value.target if isinstance(value, Reference) else self.get(name)
                if text is None:
                    text = self._hidden_export(name)
                if text is not None:
                    found[name] = text
        return found

    def _hidden_export(self, name: str) -> str | None:
        for scope in reversed(self.scopes):
            value, flags = scope.get(name, (None, None))
            if isinstance(value, str | int) and flags and flags & EXPORT:
                return str(value)
        return None


def checked_reference(text: str) -> tuple[str, str | None]:
    reference = parse_reference(text)
    if not reference:
        raise ShellError(f"`{text}': not a valid identifier")
    return reference
