"""The section of Settings that makes, switches, exports, imports and deletes workspaces."""
