"""The `delve` command, the League's client, the terminal game, and the web page with its gateway."""
