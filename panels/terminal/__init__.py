"""The Terminal panel: xterm.js on a terminal of the kernel."""
