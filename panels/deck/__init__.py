"""The Deck panel: presents a Markdown file with reveal.js."""
