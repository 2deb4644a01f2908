"""Delve Arena."""
