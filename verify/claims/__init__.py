"""The supplement's claims. Every module here is scanned, except those whose name starts with `_`."""
