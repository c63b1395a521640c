"""Named starting points, in the shape of a config file."""

from typing import Any

PRESETS: dict[str, dict[str, Any]] = {
    "demo": {"scene": {"cameras": 6}},
    "paper": {
        "scenes": 160,
        "dialogs": 11_244,
        "shares": {"fashion": {"scenes": 140, "dialogs": 7200}, "furniture": {"scenes": 20, "dialogs": 4000}},
        "scene": {"cameras": 10},
    },
}
