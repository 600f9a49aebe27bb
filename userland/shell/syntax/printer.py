"""Writes a syntax tree back as source, laid out as `declare -f` lays it out."""

from userland.shell.syntax import tree
from userland.shell.syntax.simple import is_quoted, unquote

_INDENT = "    "


def command_text(node: tree.Node) -> str:
    """Returns a command as `jobs` and BASH_COMMAND show it: on one line where it can be."""
    printer = _Printer(multiline=False)
    printer.command(node)
    return printer.finish().rstrip("\n")


def function_text(name: str, body: tree.Node) -> str:
    printer = _Printer(multiline=True)
    printer.function(name, body)
    return printer.finish()


def condition_text(node: tree.Check | tree.Logic) -> str:
    if isinstance(node, tree.Check):
        return " ".join([*node.words[:-1], node.operator, node.words[-1]])
    texts = [condition_text(operand) for operand in node.operands]
    if node.operator == "(":
        return f"( {texts[0]} )"
    return f"! {texts[0]}" if node.operator == "!" else f" {node.operator} ".join(texts)


def _redirect_text(redirect: tree.Redirect) -> str:
    source, operator, target = redirect.source, redirect.operator, redirect.target
    usual = 0 if operator[0] == "<" else 1
    if operator in ("<&", ">&"):
        if source is None and (target.isdigit() or target == "-"):
            source = usual
        operator = ">&" if target == "-" else operator
    elif source == usual:
        source = None
    written = "" if source is None else f"{{{source}}}" if isinstance(source, str) else str(source)
    if operator in ("<<", "<<-") and is_quoted(target):
        target = f"'{unquote(target)}'"
    return written + operator + ("" if operator in ("<&", ">&", "<<", "<<-") else " ") + target


class _Printer:
    def __init__(self, multiline: bool) -> None:
        self._multiline = multiline
        self._text = ""
        self._level = 0
        self._documents: list[tree.Redirect] = []

    def finish(self) -> str:
        self._flush_documents()
        return self._text

    def _flush_documents(self) -> bool:
        documents, self._documents = self._documents, []
        if documents:
            self._text += "\n" + "".join(f"{item.document}{unquote(item.target)}\n" for item in documents)
        return bool(documents)

    def _line(self, text: str = "") -> None:
        self._flush_documents()
        self._text += "\n" + _INDENT * self._level + text

    def _semicolon(self) -> None:
        if not self._flush_documents() and not self._text.endswith(" &"):
            self._text += ";"

    def _indented(self, body: tree.Node, terminated: bool = True) -> None:
        self._level += 1
        self._line()
        self.command(body)
        if terminated:
            self._semicolon()
        self._level -= 1

    def _redirects(self, redirects: list[tree.Redirect], lead: str = " ") -> None:
        if redirects:
            self._text += lead + " ".join(map(_redirect_text, redirects))
            self._documents += [item for item in redirects if item.operator in ("<<", "<<-")]

    def function(self, name: str, body: tree.Node) -> None:
        redirects: list[tree.Redirect] = []
        if isinstance(body, tree.Redirected) and isinstance(body.command, tree.Group):
            redirects, body = body.redirects, body.command
        outer, self._multiline = self._multiline, True
        self._text += f"{name} () "
        self._line()
        self.command(body if isinstance(body, tree.Group) else tree.Group(body.line, body))
        self._redirects(redirects)
        self._multiline = outer

    def command(self, node: tree.Node) -> None:
        match node:
            case tree.Simple():
                words = " ".join(node.assignments + node.words)
                self._text += words
                self._redirects(node.redirects, " " if words else "")
            case tree.Pipeline():
                self._text += (node.timing + " " if node.timing else "") + "! " * node.negated
                self._chain([("|" if index else "", stage) for index, stage in enumerate(node.commands)])
            case tree.AndOr():
                self._chain(node.links)
            case tree.Sequence():
                self._sequence(node.commands)
            case tree.Background():
                self.command(node.command)
                self._text += " &"
            case tree.Redirected():
                self.command(node.command)
                self._redirects(node.redirects)
            case tree.Arithmetic():
                self._text += f"(({node.expression}))"
            case tree.Conditional():
                self._text += f"[[ {condition_text(node.expression)} ]]"
            case tree.Coprocess():
                self._text += f"coproc {node.name} "
                self.command(node.command)
            case tree.FunctionDefinition():
                self._text += "function "
                self.function(node.name, node.body)
            case _:
                self._compound(node)

    def _compound(self, node: tree.Node) -> None:
        match node:
            case tree.Subshell():
                self._text += "( "
                self.command(node.body)
                self._flush_documents()
                self._text += " )"
            case tree.Group() if self._multiline:
                self._text += "{ "
                self._indented(node.body, terminated=False)
                self._line("}")
            case tree.Group():
                self._text += "{ "
                self.command(node.body)
                self._semicolon()
                self._text += " }"
            case tree.If():
                self._if(node.clauses, node.otherwise)
            case tree.While():
                self._headed("until" if node.until else "while", node.condition, "do", node.body)
                self._line("done")
            case tree.For():
                self._loop(f"{node.keyword} {node.name} in {' '.join(node.words)};", node.body)
            case tree.ArithmeticFor():
                sections = (text or "1" for text in (node.start, node.condition, node.step))
                self._loop(f"for (({'; '.join(sections)}))", node.body)
            case tree.Case():
                self._case(node)

    def _chain(self, links: list[tuple[str, tree.Node]]) -> None:
        for operator, command in links:
            if operator:
                self._text += " " + operator
                gap = "  " if self._flush_documents() else " "
                self._text += gap
            self.command(command)

    def _sequence(self, commands: list[tree.Node]) -> None:
        for command in commands[:-1]:
            self.command(command)
            self._semicolon()
            if self._multiline and not isinstance(command, tree.Background):
                self._line()
            else:
                self._text += " "
        self.command(commands[-1])

    def _headed(self, keyword: str, condition: tree.Node, opener: str, body: tree.Node) -> None:
        self._text += keyword + " "
        self.command(condition)
        self._semicolon()
        self._text += " " + opener
        self._indented(body)

    def _if(self, clauses: list[tuple[tree.Node, tree.Node]], otherwise: tree.Node | None) -> None:
        for index, (condition, body) in enumerate(clauses):
            if index:
                self._line("else")
                self._level += 1
                self._line()
            self._headed("if", condition, "then", body)
        if otherwise:
            self._line("else")
            self._indented(otherwise)
        for _ in clauses[1:]:
            self._line("fi;")
            self._level -= 1
        self._line("fi")

    def _loop(self, header: str, body: tree.Node) -> None:
        self._text += header
        self._line("do")
        self._indented(body)
        self._line("done")

    def _case(self, node: tree.Case) -> None:
        self._text += f"case {node.word} in "
        self._level += 1
        for clause in node.clauses:
            self._line(" | ".join(clause.patterns) + ")")
            if clause.body:
                self._indented(clause.body, terminated=False)
            else:
                self._text += "\n"
            self._line(clause.terminator)
        self._level -= 1
        self._line("esac")
