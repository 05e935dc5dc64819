#!/usr/bin/env bash
# Signs in through a real Keycloak on loopback. Needs Java 17, Chromium and a build.
# Keycloak is fetched with Maven, unless KEYCLOAK_HOME names an unpacked one.
set -euo pipefail
cd "$(dirname "$0")/.."

VERSION=26.4.7
if [ -z "${KEYCLOAK_HOME:-}" ]; then
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  mvn --quiet dependency:copy -DoutputDirectory="$work" \
    -Dartifact="org.keycloak:keycloak-quarkus-dist:$VERSION:tar.gz"
  tar -xzf "$work"/*.tar.gz -C "$work"
  export KEYCLOAK_HOME="$work/keycloak-$VERSION"
fi
npx vitest run test/e2e/keycloak.test.ts
