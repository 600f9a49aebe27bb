"""The Files panel: a live tree or list of the workspace, with search, transfers, a trash and mounts."""
