"""Where packages come from unless the user says otherwise."""

PYPI = ""
PYPI_FILES = ""
PYODIDE_VERSION = "314.0.8"
PYODIDE = f"https://cdn.jsdelivr.net/pyodide/v{PYODIDE_VERSION}/full"
