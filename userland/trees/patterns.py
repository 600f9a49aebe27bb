"""Patterns that choose files by path, as `--exclude` takes them in du and tar."""

from userland.glob import compile_pattern, escape


class NamePattern:
    """Matches a path, or unless `anchored` any tail of it. With `leading`, also all that is below a match."""

    def __init__(
        self,
        text: str,
        *,
        wildcards: bool = True,
        anchored: bool = False,
        leading: bool = False,
        ignore_case: bool = False,
        match_slash: bool = True,
    ) -> None:
        pattern = text if wildcards else escape(text)
        self._matches = compile_pattern(pattern, ignore_case=ignore_case, pathname=not match_slash).matches
        self._anchored = anchored
        self._leading = leading

    def matches(self, path: str) -> bool:
        while True:
            tail, slash = path, "/"
            while slash:
                if self._matches(tail):
                    return True
                if self._anchored:
                    break
                _, slash, tail = tail.partition("/")
            path = path.rpartition("/")[0] if self._leading else ""
            if not path:
                return False
