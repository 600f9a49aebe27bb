"""The Files panel: a live tree of the workspace, with uploads and downloads."""
