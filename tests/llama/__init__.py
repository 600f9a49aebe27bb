"""The agent against llama.cpp's own server. Too slow for every run: see scripts/test-llama."""
