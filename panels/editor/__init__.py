"""The editor panel: one text file in CodeMirror."""
