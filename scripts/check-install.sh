#!/usr/bin/env bash
# Install tonemeter as a user would, outside the checkout, and use it.
#   scripts/check-install.sh EMPTY_FOLDER [SOURCE]
# SOURCE is what pip installs, such as git+file://localhost/…; by default, a wheel built here.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
cd "$1"
python3 -m venv user
export PATH=$PWD/user/bin:$PATH
if [[ -z ${2:-} ]]; then pip wheel --quiet --no-deps --wheel-dir wheel "$root"; fi
source=${2:-file://localhost$(echo "$PWD"/wheel/*.whl)}

pip install --quiet "tonemeter @ $source"
port=$(python -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
tonemeter serve --port "$port" &
server=$!
trap 'kill "$server"' EXIT
python - "$port" <<'PYTHON'
import sys
from tonemeter.client import Client

with Client(f"http://127.0.0.1:{sys.argv[1]}", retries=9) as client:
    for model in ("general", "precise", "lr-svm", "fbsem"):
        assert client.predict("I love it", model=model).sentiment == "positive"
PYTHON

tonemeter summarize "$root/examples/reviews.csv" --report summary.html > summary.txt

train=(tonemeter train "$root/examples/reviews.csv" --out reviews)
if "${train[@]}" 2> refusal.txt; then exit 1; fi
grep -F '[train]' refusal.txt
pip install --quiet "tonemeter[train] @ $source"
"${train[@]}"
tonemeter evaluate reviews "$root/examples/reviews.csv" --report report.html
echo "The installed package serves, summarizes and trains."
