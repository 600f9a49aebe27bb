"""Pinion's benchmark: start-up and shell workloads, beside other browser shells in one Chromium."""
