"""Completes a position that an app has described for the Advisor. `reading` then checks it."""
