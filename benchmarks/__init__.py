"""Measurements. `make bench` runs those that compare speed with a peer."""
