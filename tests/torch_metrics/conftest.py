import importlib.util
import os

# Without these libraries the folder is left out, except in CI, which must have everything.
if not (os.environ.get("FASTROC_NO_SKIPS") or importlib.util.find_spec("lightning")):
    collect_ignore_glob = ["*.py"]
