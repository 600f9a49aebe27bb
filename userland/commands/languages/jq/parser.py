"""Parses a filter or a module."""

from functools import lru_cache

from userland.commands.languages.jq import patterns
from userland.commands.languages.jq import syntax as s
from userland.commands.languages.jq.lexer import Token, tokenize
from userland.commands.languages.jq.operators import negate
from userland.commands.languages.jq.patterns import Pattern
from userland.commands.languages.jq.syntax import IDENTITY, CompileError, Node, Place
from userland.commands.languages.jq.values import NUMERIC, Value, literal, type_name
from userland.commands.languages.jq.writer import quote

MAX_NESTING = 150

_ASSIGNMENT, _COMPARISON, _PRODUCT = 2, 5, 7
_LEVELS = {
    "//": 1,
    **dict.fromkeys(("=", "|=", "+=", "-=", "*=", "/=", "%=", "//="), _ASSIGNMENT),
    "or": 3,
    "and": 4,
    **dict.fromkeys(("==", "!=", "<", "<=", ">", ">="), _COMPARISON),
    **dict.fromkeys("+-", 6),
    **dict.fromkeys("*/%", _PRODUCT),
}
_KEYWORDS = frozenset(
    {"as", "def", "if", "then", "elif", "else", "end", "and", "or", "reduce", "foreach", "try", "catch"}
    | {"label", "break", "import", "include", "module"}
)
_CONSTANTS = {"null": None, "true": True, "false": False}


@lru_cache(maxsize=256)
def parse(source: str, name: str = "<top-level>") -> s.Module:
    return _Parser(source, name).module()


class _Parser:
    def __init__(self, source: str, name: str) -> None:
        self.source = source
        self.name = name
        self.tokens = tokenize(source, name)[::-1]
        self.token = self.tokens.pop()
        self.open_functions: list[s.Function] = []
        self.nesting = 0

    def advance(self) -> Token:
        token = self.token
        if token.kind == "end":
            raise self.unexpected()
        self.token = self.tokens.pop()
        return token

    def accept(self, text: str) -> bool:
        found = self.token.text == text
        if found:
            self.advance()
        return found

    def expect(self, text: str) -> None:
        if not self.accept(text):
            raise self.unexpected(f", expecting '{text}'")

    def take(self, kind: str) -> str:
        if self.token.kind != kind:
            raise self.unexpected()
        return self.advance().text

    def place(self, token: Token) -> Place:
        start = min(token.start, len(self.source.rstrip()) - 1)
        return Place(self.source, max(start, 0), len(token.text), self.name)

    def unexpected(self, expecting: str = "") -> CompileError:
        found = "end of file" if self.token.kind == "end" else f"'{self.token.text}'"
        return CompileError(f"syntax error, unexpected {found}{expecting}", self.place(self.token))

    def descend(self) -> None:
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            raise CompileError(f"program is nested more than {MAX_NESTING} deep", self.place(self.token))

    def module(self) -> s.Module:
        metadata = self.metadata() if self.accept("module") else {}
        imports = []
        while self.token.text in ("import", "include"):
            is_import = self.advance().text == "import"
            path, alias = self.string(), None
            if not isinstance(path, s.Constant):
                raise CompileError("Import path must be constant", self.place(self.token))
            if is_import:
                self.expect("as")
                alias = self.take("variable" if self.token.kind == "variable" else "name")
            imports.append(s.Import(path.value, alias, {} if self.accept(";") else self.metadata()))
        functions = self.functions()
        main = None if self.token.kind == "end" else self.query()
        if self.token.kind != "end":
            raise self.unexpected(", expecting end of file")
        return s.Module(metadata, imports, functions, main)

    def metadata(self) -> dict[str, Value]:
        place, node = self.place(self.token), self.query()
        if not isinstance(node, s.Constant):
            raise CompileError("Module metadata must be constant", place)
        if type(node.value) is not dict:
            raise CompileError("Module metadata must be an object", place)
        self.expect(";")
        return node.value

    def functions(self) -> list[s.Function]:
        functions = []
        while self.accept("def"):
            if self.token.text in _KEYWORDS:
                raise self.unexpected()
            function = s.Function(self.take("name"), [])
            while self.accept(";" if function.parameters else "("):
                function.parameters.append(self.take("variable" if self.token.kind == "variable" else "name"))
            if function.parameters:
                self.expect(")")
            self.expect(":")
            self.open_functions.append(function)
            function.body = self.closed(";")
            functions.append(self.open_functions.pop())
        return functions

    def closed(self, closer: str) -> Node:
        node = self.query()
        self.expect(closer)
        return node

    def query(self) -> Node:
        self.descend()
        stages: list[Node] = []
        while not stages or self.accept("|"):
            items = [self.item()]
            while self.accept(","):
                items.append(self.item())
            stages.append(items[0] if len(items) == 1 else s.Comma(items))
        self.nesting -= 1
        return stages[0] if len(stages) == 1 else s.Pipe(stages)

    def item(self) -> Node:
        """An expression, or one of the forms that take in everything to their right."""
        if functions := self.functions():
            return s.Define(functions, self.query())
        if self.accept("label"):
            name = self.take("variable")
            self.expect("|")
            return s.Label("*" + name, self.query())
        source = self.expression()
        if not self.accept("as"):
            return source
        alternatives = self.patterns()
        self.expect("|")
        return patterns.bind(source, alternatives, self.query())

    def expression(self, lowest: int = 1) -> Node:
        left, nesting = self.term(), self.nesting
        while (level := _LEVELS.get(self.token.text, 0)) >= lowest:
            operator = self.advance().text
            self.descend()
            right = self.expression(level + (operator != "//"))
            left = (s.Assign if level == _ASSIGNMENT else s.Binary)(operator, left, right)
            if level in (_ASSIGNMENT, _COMPARISON) and _LEVELS.get(self.token.text) == level:
                raise self.unexpected()
        self.nesting = nesting
        return left

    def term(self) -> Node:
        node, nesting = self.primary(), self.nesting
        while True:
            if self.token.kind == "field":
                node = s.Index(node, s.Constant(self.advance().text[1:]), self.accept("?"))
            elif self.token.text == "." and self.tokens[-1].text != "[":
                self.advance()
                node = s.Index(node, self.string(), self.accept("?"))
            elif self.token.text in (".", "["):
                self.accept(".")
                node = self.subscript(node)
            elif self.accept("?"):
                node = s.Try(node)
            else:
                self.nesting = nesting
                return node
            self.descend()

    def subscript(self, target: Node) -> Node:
        self.expect("[")
        if self.accept("]"):
            iterate = s.Call("%_each_if_any" if self.accept("?") else "%_each")
            return iterate if target is IDENTITY else s.Pipe([target, iterate])
        open_start = self.token.text == ":"
        key = s.Constant(None) if open_start else self.query()
        if self.accept(":"):
            end = s.Constant(None) if self.token.text == "]" and not open_start else self.query()
            key = _object([(s.Constant("start"), key), (s.Constant("end"), end)])
        self.expect("]")
        return s.Index(target, key, self.accept("?"))

    def primary(self) -> Node:
        kind, text, _ = self.token
        if kind == "field":
            return IDENTITY
        if text == '"' or (kind == "format" and self.tokens[-1].text == '"'):
            return self.string()
        if kind == "name":
            return self.keyword() if text in _KEYWORDS else self.call()
        if kind == "variable":
            return self.variable()
        if kind == "number":
            return s.Constant(literal(self.advance().text))
        if kind == "format":
            return s.Call("%format", [s.Constant(self.advance().text[1:])])
        if self.accept("."):
            return s.Index(IDENTITY, self.string(), self.accept("?")) if self.token.text == '"' else IDENTITY
        if self.accept(".."):
            return s.Call("%recurse")
        if self.accept("("):
            return self.closed(")")
        if self.accept("["):
            return s.Constant([]) if self.accept("]") else _array(self.closed("]"))
        if self.accept("{"):
            return self.object()
        if not self.accept("-"):
            raise self.unexpected()
        operand = self.operand()
        if isinstance(operand, s.Constant) and type(operand.value) in NUMERIC:
            return s.Constant(negate(operand.value))
        return s.Pipe([operand, s.Call("%_negate")])

    def operand(self) -> Node:
        self.descend()
        node = self.term()
        self.nesting -= 1
        return node

    def variable(self) -> Node:
        token = self.advance()
        if token.text == "$__loc__":
            return s.Constant({"file": self.name, "line": self.source.count("\n", 0, token.start) + 1})
        return s.Variable(token.text, self.place(token))

    def call(self) -> Node:
        token = self.advance()
        call = s.Call(token.text, [], self.place(token))
        while self.accept(";" if call.arguments else "("):
            call.arguments.append(self.query())
        if call.arguments:
            self.expect(")")
        elif call.name in _CONSTANTS:
            return s.Constant(_CONSTANTS[call.name])
        for function in self.open_functions:
            function.calls.add(call.signature)
        return call

    def keyword(self) -> Node:
        if self.accept("if"):
            return self.conditional()
        if self.accept("try"):
            return s.Try(self.operand(), self.operand() if self.accept("catch") else None)
        if self.accept("break"):
            place = self.place(self.token)
            return s.Pipe([s.Variable("*" + self.take("variable"), place), s.Call("%error")])
        if self.token.text not in ("reduce", "foreach"):
            raise self.unexpected()
        is_foreach = self.advance().text == "foreach"
        self.descend()
        source = self.expression()
        self.nesting -= 1
        self.expect("as")
        alternatives = self.patterns()
        self.expect("(")
        start, update, extract = self.closed(";"), self.query(), None
        if is_foreach:
            extract = self.query() if self.accept(";") else IDENTITY
        self.expect(")")
        return patterns.fold(source, alternatives, start, update, extract)

    def conditional(self) -> Node:
        branches = [(self.closed("then"), self.query())]
        while self.accept("elif"):
            self.descend()
            branches.append((self.closed("then"), self.query()))
        node = self.query() if self.accept("else") else IDENTITY
        self.expect("end")
        self.nesting -= len(branches) - 1
        for condition, then in reversed(branches):
            node = s.If(condition, then, node)
        return node

    def string(self) -> Node:
        name = self.advance().text[1:] if self.token.kind == "format" else None
        self.expect('"')
        parts: list[Node] = [s.Constant(self.advance().text)]
        while self.advance().text != '"':
            inner = self.closed(")")
            parts.append(s.Pipe([inner, s.Call("%format", [s.Constant(name)])]) if name else inner)
            parts.append(s.Constant(self.take("text")))
        return parts[0] if len(parts) == 1 else s.Template(parts)

    def key(self) -> Node:
        """The key of an object or of an object pattern, unless it is a variable."""
        if self.token.kind == "name":
            return s.Constant(self.advance().text)
        if self.token.text != "(":
            return self.string()
        place = self.place(self.advance())
        key = self.closed(")")
        if isinstance(key, s.Constant) and type(key.value) is not str:
            raise CompileError(f"Cannot use {type_name(key.value)} ({quote(key.value)}) as object key", place)
        if self.token.text != ":":
            raise self.unexpected(", expecting ':'")
        return key

    def object(self) -> Node:
        self.descend()
        entries: list[tuple[Node, Node]] = []
        while not self.accept("}"):
            variable = self.token.text[1:] if self.token.kind == "variable" else None
            key = self.variable() if variable else self.key()
            if self.accept(":"):
                stages = [self.expression()]
                while self.accept("|"):
                    stages.append(self.expression())
                entries.append((key, stages[0] if len(stages) == 1 else s.Pipe(stages)))
            else:
                entries.append((s.Constant(variable), key) if variable else (key, s.Index(IDENTITY, key)))
            if self.token.text != "}":
                self.expect(",")
        self.nesting -= 1
        return _object(entries)

    def patterns(self) -> list[Pattern]:
        alternatives = [self.pattern()]
        while self.accept("?//"):
            alternatives.append(self.pattern())
        if sum(len(pattern.names()) for pattern in alternatives) > MAX_NESTING:
            raise CompileError(f"a pattern may bind at most {MAX_NESTING} names", self.place(self.token))
        return alternatives

    def pattern(self) -> Pattern:
        if self.token.text not in ("[", "{"):
            return Pattern(self.take("variable"))
        self.descend()
        is_array = self.advance().text == "["
        parts: list[tuple[Node, Pattern]] = []
        while not parts or self.accept(","):
            if is_array:
                parts.append((s.Constant(len(parts)), self.pattern()))
            elif self.token.kind == "variable":
                name = self.advance().text
                parts.append((s.Constant(name[1:]), Pattern(name)))
                if self.accept(":"):
                    parts.append((s.Constant(name[1:]), self.pattern()))
            else:
                key = self.key()
                self.expect(":")
                parts.append((key, self.pattern()))
        self.expect("]" if is_array else "}")
        self.nesting -= 1
        return Pattern(None, parts)


def _array(body: Node) -> Node:
    items = body.items if isinstance(body, s.Comma) else [body]
    values = [item.value for item in items if isinstance(item, s.Constant)]
    return s.Constant(values) if len(values) == len(items) else s.Array(body)


def _object(entries: list[tuple[Node, Node]]) -> Node:
    pairs = [
        (k.value, v.value) for k, v in entries if isinstance(k, s.Constant) and isinstance(v, s.Constant)
    ]
    return s.Constant(dict(pairs)) if len(pairs) == len(entries) else s.Object(entries)
