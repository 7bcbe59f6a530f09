#!/usr/bin/env bash
# Prints key=KEY, under which the built program is cached. It covers the sources and the system that they are
# linked against. hashFiles() cannot do this, as it sees nothing outside the workspace.
set -euo pipefail
cd "$(dirname "$0")/../.."

hash=$(find action.yml CMakeLists.txt cmake src scripts/setup.sh /etc/os-release -xtype f -print0 |
  LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum)
echo "key=paceline-program-$(uname -m)-${hash:0:32}"
