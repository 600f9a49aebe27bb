"""What `pkg` installs, and how: WebAssembly and JavaScript programs, pinned by version and hash."""
