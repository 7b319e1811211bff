#!/usr/bin/env bash
# Checks that the other layers use the ECS only through its interface: interface.sh ROOT
set -euo pipefail
cd "$1"

# index_map.h is a plain container, which knows nothing of a world.
if grep -rnP --include='*.[ch]' --exclude-dir=ecs \
    '"server/ecs/(?!(host|executor|change_log|digest|order|index_map)\.h)|world->(storage|job|depth|commands|random)\b|ecs_(storage|record|value)\b' \
    server tools; then
    echo "outside server/ecs, use only what server/ecs/host.h offers"
    exit 1
fi
