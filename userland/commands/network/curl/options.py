"""The declaration of curl."""

import math

from userland.command import Command
from userland.options import Arguments, Option, UsageError

OPTIONS = (
    Option("-X, --request=METHOD", "use this method"),
    Option("-H, --header=LINE", "add a header, or with @FILE several; `Name:` removes one"),
    Option("-d, --data=DATA, --data-ascii", "post DATA, or @FILE without its line ends"),
    Option("--data-binary=DATA", "post DATA, or @FILE as it is"),
    Option("--data-raw=DATA", "post DATA, even if it starts with @"),
    Option("--data-urlencode=DATA", "post [NAME=]TEXT or [NAME]@FILE, escaped"),
    Option("--json=DATA", "post DATA or @FILE as JSON"),
    Option("-F, --form=NAME=VALUE", "post a form's field; VALUE may be @FILE to upload or <FILE to read"),
    Option("--form-string=NAME=TEXT", "post a form's field as it is"),
    Option("-G, --get", "put the data in the query"),
    Option("--url-query=DATA", "add to the query, as --data-urlencode would"),
    Option("-T, --upload-file=FILE", "put FILE"),
    Option("-u, --user=USER:PASSWORD", "log in"),
    Option("--basic", "with HTTP Basic (the default)"),
    Option("--oauth2-bearer=TOKEN", "log in with a token"),
    Option("-A, --user-agent=NAME", "set User-Agent, which a browser does not allow"),
    Option("-e, --referer=URL", "set Referer, which a browser does not allow"),
    Option("-b, --cookie=NAME=VALUE", "set Cookie, which a browser does not allow"),
    Option("-r, --range=RANGE", "ask for these bytes"),
    Option("-C, --continue-at=OFFSET", "resume from OFFSET, or with - from the end of the output file"),
    Option("--compressed", "ask for a compressed response, and unpack it"),
    Option("--url=URL", "the same as an operand"),
    Option("-L, --location", "follow redirects"),
    Option("--max-redirs=COUNT", "at most so many (default 50)"),
    Option("--proto=LIST", "allow only these protocols, such as =https"),
    Option("-I, --head", "get only the headers"),
    Option("-i, --include, --show-headers", "put the headers before the body"),
    Option("-D, --dump-header=FILE", "write the headers to FILE"),
    Option("-o, --output=FILE", "write the next address's body to FILE"),
    Option("-O, --remote-name", "write it to a file named as in the address"),
    Option("--remote-name-all", "do that for all"),
    Option("-J, --remote-header-name", "with -O, take the name that the server suggests"),
    Option("--output-dir=DIR", "put those files in DIR"),
    Option("--create-dirs", "make their directories"),
    Option("--remove-on-error", "remove a file that is incomplete"),
    Option("-w, --write-out=FORMAT", "print FORMAT afterwards, with variables such as %{http_code}"),
    Option("-f, --fail", "exit with 22 and no body if the status is 400 or more"),
    Option("--fail-with-body", "the same, with the body"),
    Option("--fail-early", "stop at the first address that fails"),
    Option("-m, --max-time=SECONDS", "give up after this long"),
    Option("--connect-timeout=SECONDS", "limit the time to connect, which in a browser is its own affair"),
    Option("--retry=COUNT", "try again after a time-out or a status of 408, 429, 500, 502, 503 or 504"),
    Option("--retry-delay=SECONDS", "wait this long in between, instead of doubling from 1"),
    Option("--retry-max-time=SECONDS", "start no new try after this long"),
    Option("--retry-connrefused", "also if there is no connection"),
    Option("--retry-all-errors", "also after any failure"),
    Option("-s, --silent", "show no progress, warnings or errors"),
    Option("-S, --show-error", "show errors even so"),
    Option("--no-progress-meter", "show no progress"),
    Option("-#, --progress-bar", "show progress as a bar (the default)"),
    Option("-v, --verbose", "show the headers of request and response"),
    Option("-N, --no-buffer", "write output as it comes (the default)"),
    Option("-g, --globoff", "take {} and [] in addresses as they are (the default)"),
    Option("-q, --disable", "read no .curlrc (the default)"),
    Option("-k, --insecure", "accepted, but certificates are checked all the same"),
    Option("-h, --help", "show this help"),
    Option("-V, --version", "show the version"),
)
CURL = Command(
    "curl",
    "Transfer data from or to an HTTP address.",
    usage="[OPTION]... URL...",
    options=OPTIONS,
    notes="In a browser, the server must allow requests from this page (CORS), and chooses which headers show.",
    differences=(
        "Only HTTP and HTTPS, to servers that allow it by CORS. In a browser a bare host name means HTTPS.",
        "A browser follows redirects even without `-L`, and hides them; for a task with limited origins they fail.",
        "A browser does not send `Cookie`, `Host`, `User-Agent`, `Referer` or `Origin` as given.",
        "`{}` and `[]` in addresses are not expanded.",
        "Progress is one bar, shown only on a terminal.",
    ),
    failure=2,
    # No browser speaks a TLS older than 1.2, and what follows --url must keep its place among the operands.
    prepare=lambda words: [word for word in words if word not in ("--tlsv1.2", "--url")],
)


def number(args: Arguments, key: str, default: float = 0) -> float:
    try:
        value = float(args.get(key, str(default)))
    except ValueError:
        value = math.nan
    if not math.isfinite(value) or (value < 0 and key != "max-redirs"):
        raise UsageError(f"option --{key}: expected a proper numerical parameter")
    return value
