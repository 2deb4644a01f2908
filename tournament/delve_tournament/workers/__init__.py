"""Venues on Ray: one actor for each CPU, on this machine or a cluster."""
