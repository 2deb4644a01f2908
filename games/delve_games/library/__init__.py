"""The compiled rules as a C library, for bots that search in their own process. See docs/search.md."""
