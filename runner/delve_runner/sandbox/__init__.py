"""The sandbox for strangers' bots. docs/sandbox.md says what it allows, and why."""
