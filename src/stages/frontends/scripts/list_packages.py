"""Prints what a user's own environment has: NAME-VERSION for each package.

The named packages may be edited in place or built from source, so a stamp of their files is printed too.
"""

import hashlib
import importlib.metadata
import importlib.util
import os
import sys
from pathlib import Path


def stamp_of(module: str) -> str:
    spec = importlib.util.find_spec(module)
    digest = hashlib.sha256()
    for root in (spec.submodule_search_locations if spec else None) or []:
        for folder, _, names in sorted(os.walk(root)):
            for file in sorted(Path(folder, name) for name in names if name.endswith((".py", ".so"))):
                status = file.stat()
                digest.update(f"{file} {status.st_size} {status.st_mtime_ns}".encode())
    return digest.hexdigest()


def main(*packages: str) -> None:
    names = {one.name.replace("-", "_") for one in importlib.metadata.distributions() if one.name}
    for name in sorted(names):
        print(f"{name}-{importlib.metadata.version(name)}")
    for package in packages:
        print(stamp_of(package))


if __name__ == "__main__":
    main(*sys.argv[1:])
