"""Runs inside Pyodide: compiles the sources that /job/job.json lists, each to bytecode or a complaint."""

import json
import py_compile
from pathlib import Path

if __name__ == "__main__":
    for key, name, optimize in json.loads(Path("/job/job.json").read_text()):
        try:
            py_compile.compile(
                f"/job/{key}.py",
                cfile=f"/job/{key}",
                dfile=name,
                doraise=True,
                optimize=optimize,
                invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH,
            )
        except py_compile.PyCompileError as error:
            Path(f"/job/{key}.error").write_text(f"{name}: {error.exc_value}")
