#!/usr/bin/env bash
# Installs the third-party programs that the interop tests run, into .interop. Needs Node and npm.
set -euo pipefail
cd "$(dirname "$0")/../.."
wanted=$(sha256sum < "tests/interop/install.sh")
[ "$(cat .interop/installed 2>/dev/null)" = "$wanted" ] && exit 0
mkdir -p .interop
npm install --silent --no-audit --no-fund --prefix .interop @modelcontextprotocol/server-everything@2026.8.31
echo "$wanted" > .interop/installed
