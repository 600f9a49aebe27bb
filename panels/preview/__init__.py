"""The preview panel: Markdown, tables, images, sound, video and PDF, and the bytes of anything else."""
