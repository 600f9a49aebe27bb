"""Keys, drawing and prompt_toolkit on a kernel terminal, for full-screen programs and the line editor."""
