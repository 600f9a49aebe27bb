"""The Settings panel. Each section is one module, listed in `panel.SECTIONS`."""
