# Sourced from the project's root: installs the locked dependencies and activates them.
venv="${CONTEXTCAP_VENV:-$PWD/.venv-dev}"
[ -d "$venv" ] || "${PYTHON:-python3}" -m venv "$venv"
if [ -d "$venv/Scripts" ]; then source "$venv/Scripts/activate"; else source "$venv/bin/activate"; fi

# Packages are installed uncompiled, and many tests start a process.
unset PYTHONDONTWRITEBYTECODE

wanted="$(cat requirements-dev.txt pyproject.toml | cksum)"
if [ "$(cat "$venv/installed" 2>/dev/null)" != "$wanted" ]; then
  python -m pip install --quiet --no-compile --no-deps -r requirements-dev.txt
  python -m pip install --quiet --no-deps --no-build-isolation --editable .
  echo "$wanted" > "$venv/installed"
fi
