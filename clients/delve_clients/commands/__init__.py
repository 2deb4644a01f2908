"""The commands of `delve`. They parse flags and print; the work is done by library calls."""
