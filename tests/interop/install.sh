#!/usr/bin/env bash
# Installs the third-party programs that the interop tests run, into .interop. Needs micromamba.
set -euo pipefail
cd "$(dirname "$0")/../.."
wanted=$(sha256sum < tests/interop/install.sh)
[ "$(cat .interop/installed 2>/dev/null)" = "$wanted" ] && exit 0
rm -rf .interop

# The conformance suite needs a newer Node than Debian has.
micromamba create --quiet --yes --prefix "$PWD/.interop/tools" --channel conda-forge nodejs=22 actionlint uv
export PATH="$PWD/.interop/tools/bin:$PATH"
npm install --silent --no-audit --no-fund --prefix .interop \
  @modelcontextprotocol/server-everything@2026.8.31 \
  @modelcontextprotocol/conformance@0.2.0-alpha.12 \
  kubernetes-mcp-server@0.0.67

environment() {
  uv venv --quiet --python .venv/bin/python ".interop/$1"
  uv pip install --quiet --python ".interop/$1" "${@:2}"
}
environment sqlite mcp-server-sqlite==2025.4.25 'mcp<2'
environment sqlite-old mcp-server-sqlite==2025.4.25 mcp==1.6.0 'pydantic<2.12'
environment neo4j mcp-neo4j-data-modeling==0.8.2
environment fastmcp fastmcp==4.2.12
echo "$wanted" > .interop/installed
