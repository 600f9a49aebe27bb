"""The file types that rg's -t and -T name."""

from userland.options import Arguments, CommandError

_TYPES = {
    "asm": "*.S *.asm *.s",
    "awk": "*.awk",
    "bazel": "*.BUILD *.bazel *.bazelrc *.bzl BUILD WORKSPACE",
    "c": "*.[chH] *.[chH].in *.cats",
    "clojure": "*.clj *.cljc *.cljs *.cljx",
    "cmake": "*.cmake CMakeLists.txt",
    "config": "*.cfg *.conf *.config *.ini",
    "cpp": "*.[ChH] *.[ChH].in *.[ch]pp *.[ch]pp.in *.[ch]xx *.[ch]xx.in *.cc *.cc.in *.hh *.hh.in *.inl",
    "cs": "*.cs",
    "csharp": "*.cs",
    "css": "*.css *.scss",
    "csv": "*.csv",
    "cython": "*.pxd *.pxi *.pyx",
    "dart": "*.dart",
    "diff": "*.diff *.patch",
    "docker": "*Dockerfile*",
    "elixir": "*.eex *.ex *.exs",
    "erlang": "*.erl *.hrl",
    "fish": "*.fish",
    "go": "*.go",
    "gradle": "*.gradle",
    "graphql": "*.graphql *.graphqls",
    "groovy": "*.gradle *.groovy",
    "h": "*.h *.hpp",
    "haskell": "*.c2hs *.cpphs *.hs *.hsc *.lhs",
    "html": "*.ejs *.htm *.html",
    "java": "*.java *.jsp *.jspx *.properties",
    "jinja": "*.j2 *.jinja *.jinja2",
    "js": "*.cjs *.js *.jsx *.mjs *.vue",
    "json": "*.json composer.lock",
    "jsonl": "*.jsonl",
    "julia": "*.jl",
    "jupyter": "*.ipynb *.jpynb",
    "kotlin": "*.kt *.kts",
    "less": "*.less",
    "lisp": "*.el *.jl *.lisp *.lsp *.sc *.scm",
    "lock": "*.lock package-lock.json",
    "log": "*.log",
    "lua": "*.lua",
    "make": "*.mak *.mk [Gg][Nn][Uu]makefile [Mm]akefile [Mm]akefile.am [Mm]akefile.in",
    "markdown": "*.markdown *.md *.mdown *.mdx *.mkdn",
    "md": "*.markdown *.md *.mdown *.mdx *.mkdn",
    "nix": "*.nix",
    "objc": "*.h *.m",
    "ocaml": "*.ml *.mli *.mll *.mly",
    "perl": "*.PL *.perl *.pl *.plh *.plx *.pm *.t",
    "php": "*.php *.php3 *.php4 *.php5 *.phtml",
    "protobuf": "*.proto",
    "ps": "*.cdxml *.ps1 *.ps1xml *.psd1 *.psm1",
    "py": "*.py *.pyi",
    "python": "*.py *.pyi",
    "r": "*.R *.Rmd *.Rnw *.r",
    "readme": "*README README*",
    "rst": "*.rst",
    "ruby": "*.gemspec *.rb *.rbw .irbrc Gemfile Rakefile config.ru",
    "rust": "*.rs",
    "sass": "*.sass *.scss",
    "scala": "*.sbt *.scala",
    "sh": "*.bash *.bashrc *.csh *.ksh *.sh *.tcsh *.zsh .bash_login .bash_profile .profile .zshrc",
    "sql": "*.psql *.sql",
    "svelte": "*.svelte",
    "svg": "*.svg",
    "swift": "*.swift",
    "tex": "*.bib *.cls *.dtx *.ins *.ltx *.sty *.tex",
    "tf": "*.tf",
    "toml": "*.toml Cargo.lock",
    "ts": "*.cts *.mts *.ts *.tsx",
    "txt": "*.txt",
    "typescript": "*.cts *.mts *.ts *.tsx",
    "vim": "*.vim",
    "vue": "*.vue",
    "xml": "*.dtd *.rng *.sch *.xhtml *.xjb *.xml *.xml.dist *.xsd *.xsl *.xslt",
    "yaml": "*.yaml *.yml",
    "zig": "*.zig",
    "zsh": "*.zsh .zlogin .zlogout .zprofile .zshenv .zshrc",
}


def file_types(args: Arguments) -> dict[str, list[str]]:
    """The globs of each type, after --type-add and --type-clear."""
    types = {name: globs.split() for name, globs in _TYPES.items()}
    for key, value in args.given:
        if key == "type-clear":
            types.pop(value or "", None)
        elif key == "type-add":
            name, _, glob = (value or "").partition(":")
            included = glob.removeprefix("include:").split(",") if glob.startswith("include:") else []
            if not (name and glob) or any(other not in types for other in included):
                raise CommandError("invalid definition (format is type:glob, e.g., html:*.html)")
            globs = [each for other in included for each in types[other]] or [glob]
            types.setdefault(name, []).extend(globs)
    return types


def type_globs(types: dict[str, list[str]], name: str) -> list[str]:
    if name == "all":
        return [glob for globs in types.values() for glob in globs]
    if name not in types:
        raise CommandError(f"unrecognized file type: {name}")
    return types[name]
