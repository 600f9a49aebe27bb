"""`help`: a synopsis and a short description of every builtin and compound command."""

from dataclasses import dataclass
from functools import cache

from userland.glob import fnmatch
from userland.shell.builtins.arguments import parse_options
from userland.shell.errors import ShellError
from userland.shell.execution.steps import Outcome
from userland.shell.state import Shell
from userland.shell.variables.startup import VERSION

# A synopsis at the margin, then its description, indented.
_TEXT = """
. filename [arguments]
    Run a file's commands in this shell.
:
    Do nothing, successfully.
[ arg... ]
    Evaluate a conditional expression, as `test` does.
[[ expression ]]
    Evaluate a conditional expression, without splitting or globbing its words.
    It has the tests of `test`, and == (pattern), =~ (regular expression), &&, || and !.
alias [-p] [name[=value] ... ]
    Define or show aliases.
bg [job_spec ...]
    Continue stopped jobs in the background.
break [n]
    Leave the innermost loop, or N loops.
builtin [shell-builtin [arg ...]]
    Run a builtin, even if a function has its name.
caller [expr]
    Show the line and file from which the current function was called.
case WORD in [PATTERN [| PATTERN]...) COMMANDS ;;]... esac
    Run the commands of the first pattern that matches.
cd [-L|[-P [-e]] [-@]] [dir]
    Change the working directory.
    DIR is HOME by default and OLDPWD if it is `-`. CDPATH is searched. -P resolves symbolic links.
command [-pVv] command [arg ...]
    Run a command, passing over functions, or say what it is.
    -v prints its name or path, -V a sentence; -p searches the standard PATH.
compgen [-abcdefgjksuv] [-o option] [-A action] [-G globpat] [-W wordlist] [-F function] [word]
    Print the completions of a word.
complete [-abcdefgjksuv] [-pr] [-o option] [-A action] [-W wordlist] [-F function] [name ...]
    Say how a command's arguments are completed.
compopt [-o|+o option] [-DEI] [name ...]
    Change or show completion options.
continue [n]
    Start the next turn of the innermost loop, or of the Nth.
coproc [NAME] command [redirections]
    Start a command in the background, with pipes to and from it in the array NAME.
declare [-aAfFgiIlnrtux] [name[=value] ...] or declare -p [-aAfFilnrtux] [name ...]
    Set variables and their attributes, or show them.
    -a array, -A associative array, -i integer, -l lower case, -u upper case, -n name reference,
    -r read-only, -x exported; + in place of - removes one. -g makes a global inside a function.
    -p shows variables, -f functions, -F functions' names.
dirs [-clpv] [+N] [-N]
    Show the directory stack.
    -c clears it, -l spells out ~, -p prints one a line, -v numbers them.
disown [-h] [-ar] [jobspec ... | pid ...]
    Remove jobs from the job table.
echo [-neE] [arg ...]
    Write the arguments, separated by spaces.
    -n omits the newline; -e interprets backslash escapes, and -E does not.
enable [-a] [-nps] [name ...]
    Enable builtins or, with -n, disable them.
eval [arg ...]
    Join the arguments and run them as commands.
exec [-cl] [-a name] [command [argument ...]] [redirection ...]
    Replace the shell with a command or, without one, keep the redirections.
exit [n]
    End the shell with status N, or that of the last command.
export [-fn] [name[=value] ...] or export -p
    Pass variables, or with -f functions, to commands. -n stops passing them.
false
    Fail.
fc [-e ename] [-lnr] [first] [last] or fc -s [pat=rep] [command]
    List, edit or repeat commands from the history.
fg [job_spec]
    Bring a job to the foreground.
for NAME [in WORDS ... ] ; do COMMANDS; done
    Run commands for each word, or count with: for (( start; test; step )).
function name { COMMANDS ; } or name () { COMMANDS ; }
    Define a function.
getopts optstring name [arg ...]
    Read the next option into NAME, its value into OPTARG and its position into OPTIND.
    A colon follows each letter that takes a value. A leading colon silences errors.
hash [-lr] [-p pathname] [-dt] [name ...]
    Remember or show where commands were found. -r forgets them all.
help [-dms] [pattern ...]
    Describe builtins. -d gives one line, -s the synopsis.
history [-c] [-d offset] [n] or history -anrw [filename] or history -ps arg [arg...]
    Show or change the command history.
if COMMANDS; then COMMANDS; [ elif COMMANDS; then COMMANDS; ]... [ else COMMANDS; ] fi
    Run commands if a condition succeeds.
jobs [-lnprs] [jobspec ...] or jobs -x command [args]
    List jobs.
    -l adds process IDs, -p prints only those; -r lists running jobs, -s stopped ones.
kill [-s sigspec | -n signum | -sigspec] pid | jobspec ... or kill -l [sigspec]
    Send a signal, TERM by default, to processes or jobs. -l lists signals.
let arg [arg ...]
    Evaluate arithmetic, and fail if the last result is 0.
local [option] name[=value] ...
    Make variables that last until the function returns. It takes the options of `declare`.
logout [n]
    End a login shell.
mapfile [-d delim] [-n count] [-O origin] [-s count] [-t] [-u fd] [-C callback] [-c quantum] [array]
    Read lines into an array.
    -t drops the delimiter, -n limits the count, -s skips lines, -O sets the first index.
popd [-n] [+N | -N]
    Remove a directory from the stack, and change to the new top one.
printf [-v var] format [arguments]
    Format and write the arguments, or with -v assign the result.
    Besides C's formats: %b expands escapes, %q quotes for the shell, %(format)T formats a time.
pushd [-n] [+N | -N | dir]
    Add a directory to the stack, or rotate it, and change to the top one.
pwd [-LP]
    Print the working directory. -P resolves symbolic links.
read [-ers] [-a array] [-d delim] [-i text] [-n nchars] [-N nchars] [-p prompt] [-t timeout] [-u fd] [name ...]
    Read a line and split it at IFS into variables, or into REPLY.
    -r keeps backslashes, -a fills an array, -d sets the delimiter, -n and -N count characters,
    -p prompts, -s hides typing, -t gives up after some seconds, -u reads another descriptor.
readarray [-d delim] [-n count] [-O origin] [-s count] [-t] [-u fd] [-C callback] [-c quantum] [array]
    Read lines into an array, as `mapfile` does.
readonly [-aAf] [name[=value] ...] or readonly -p
    Stop variables, or with -f functions, from changing.
return [n]
    Leave a function or a sourced file with status N.
select NAME [in WORDS ... ;] do COMMANDS; done
    Offer a numbered menu, and run commands for each choice.
set [-abefhkmnptuvxBCEHPT] [-o option-name] [--] [-] [arg ...]
    Set options and positional parameters, or list variables.
    -e ends the shell on a failure, -u on an unset variable; -x traces; -o pipefail fails a pipeline
    if any part does. + in place of - turns an option off. `set -o` lists them all.
shift [n]
    Drop the first N positional parameters.
shopt [-pqsu] [-o] [optname ...]
    Set (-s), unset (-u), test (-q) or show shell options.
source filename [arguments]
    Run a file's commands in this shell.
suspend [-f]
    Stop this shell until it is continued.
test [expr]
    Evaluate a conditional expression.
    Files: -e -f -d -s -r -w -x -L -p -nt -ot -ef. Strings: -z -n = != < >. Variables: -v.
    Integers: -eq -ne -lt -le -gt -ge. Combine them with ! -a -o and parentheses.
time [-p] pipeline
    Report how long a pipeline takes, in the format of TIMEFORMAT.
times
    Show the processor time used.
trap [-lp] [[arg] signal_spec ...]
    Run a command on a signal, or on EXIT, ERR, DEBUG or RETURN.
    An empty ARG ignores the signal and `-` restores it. -p shows traps; -l lists signals.
true
    Succeed.
type [-afptP] name [name ...]
    Say what each name would run.
    -t prints its kind, -p or -P its path, -a every meaning.
typeset [-aAfFgiIlnrtux] name[=value] ... or typeset -p [-aAfFilnrtux] [name ...]
    Set variables and their attributes, as `declare` does.
ulimit [-SHacdefilmnpqrstuvxR] [limit]
    Show or record resource limits, which are not enforced.
umask [-p] [-S] [mode]
    Show or set the permissions that new files lack.
unalias [-a] name [name ...]
    Remove aliases, or with -a all of them.
unset [-f] [-v] [-n] [name ...]
    Remove variables (-v), functions (-f) or name references (-n).
until COMMANDS; do COMMANDS-2; done
    Repeat commands for as long as a condition fails.
wait [-fn] [-p var] [id ...]
    Wait for jobs, and return the status of the last. -n waits for whichever ends first.
while COMMANDS; do COMMANDS-2; done
    Repeat commands for as long as a condition succeeds.
"""


@dataclass(slots=True)
class Topic:
    synopsis: str
    description: list[str]


@cache
def topics() -> dict[str, Topic]:
    found: list[Topic] = []
    for line in _TEXT.strip().splitlines():
        if line.startswith(" "):
            found[-1].description.append(line)
        else:
            found.append(Topic(line, []))
    return {topic.synopsis.split()[0]: topic for topic in found}


def page(name: str) -> str:
    topic = topics()[name]
    return "\n".join([f"{name}: {topic.synopsis}", *topic.description, ""])


def help_(sh: Shell, arguments: list[str]) -> Outcome:
    options, patterns = parse_options(arguments, "dms")
    if not patterns:
        rows = "".join(f"  {name:10}{topic.description[0].strip()}\n" for name, topic in topics().items())
        advice = (
            "Type `help NAME` for one of these, `ls /usr/bin` for the other commands, and `COMMAND --help`."
        )
        return sh.write(f"Pinion's shell, compatible with GNU bash {VERSION}\n{advice}\n\n{rows}")
    names = []
    for pattern in patterns:
        names += (
            [pattern] if pattern in topics() else [name for name in topics() if fnmatch(name, pattern + "*")]
        )
    if not names:
        raise ShellError(
            f"no help topics match `{patterns[-1]}'.  Try `help help' or `{patterns[-1]} --help'."
        )
    if "d" in options:
        return sh.write("".join(f"{name} - {topics()[name].description[0].strip()}\n" for name in names))
    return sh.write(
        "".join(page(name).partition("\n")[0] + "\n" if "s" in options else page(name) for name in names)
    )
