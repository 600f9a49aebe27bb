"""The host command: `pinion serve`, `pinion build` and `pinion sh`."""
