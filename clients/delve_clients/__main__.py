"""Where the `delve` command starts. It checks the system before it imports anything that needs Unix."""

import sys


def main() -> None:
    if sys.platform == "win32":
        sys.exit("delve: Delve Arena does not run on Windows. Install it in WSL 2, which is Linux.")
    from delve_clients import cli

    cli.main()


if __name__ == "__main__":
    main()
