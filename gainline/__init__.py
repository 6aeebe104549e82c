"""The command line."""

import sys
from pathlib import Path

# `models`, `engine` and the rest are common names. Ours must win over a user's own `models.py`,
# which `python -m` or PYTHONPATH would put first.
sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
