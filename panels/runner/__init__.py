"""The Launcher: finds, installs and starts other people's agents."""
