"""The names of the `set -o` and `shopt` options, which a shell keeps together in one set."""

# In the order of `$-`.
LETTERS = {
    "a": "allexport", "b": "notify", "e": "errexit", "f": "noglob", "h": "hashall", "i": "interactive",
    "k": "keyword", "m": "monitor", "n": "noexec", "p": "privileged", "t": "onecmd", "u": "nounset",
    "v": "verbose", "x": "xtrace", "B": "braceexpand", "C": "noclobber", "E": "errtrace", "H": "histexpand",
    "P": "physical", "T": "functrace", "c": "command_string", "s": "standard_input",
}  # fmt: skip
INVOCATION_ONLY = frozenset({"interactive", "command_string", "standard_input"})

_LONG_ONLY = "emacs history ignoreeof interactive-comments nolog pipefail posix vi"
SET_OPTIONS = sorted({*LETTERS.values(), *_LONG_ONLY.split()} - INVOCATION_ONLY)

_SHOPT = """autocd assoc_expand_once cdable_vars cdspell checkhash checkjobs checkwinsize cmdhist compat31
    compat32 compat40 compat41 compat42 compat43 compat44 complete_fullquote direxpand dirspell dotglob
    execfail expand_aliases extdebug extglob extquote failglob force_fignore globasciiranges globskipdots
    globstar gnu_errfmt histappend histreedit histverify hostcomplete huponexit inherit_errexit
    interactive_comments lastpipe lithist localvar_inherit localvar_unset login_shell mailwarn
    no_empty_cmd_completion nocaseglob nocasematch noexpand_translation nullglob patsub_replacement progcomp
    progcomp_alias promptvars restricted_shell shift_verbose sourcepath varredir_close xpg_echo"""
SHOPT_OPTIONS = _SHOPT.split()

_DEFAULTS = """braceexpand hashall interactive-comments checkwinsize cmdhist complete_fullquote extquote
    force_fignore globasciiranges globskipdots hostcomplete interactive_comments patsub_replacement progcomp
    promptvars sourcepath"""
DEFAULT_OPTIONS = frozenset(_DEFAULTS.split())
