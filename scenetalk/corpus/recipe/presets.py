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
    "hard": {
        "dialogs": 2000,
        "dialogs_per_scene": 20,
        "twins": 0.25,
        "shares": {"fashion": {"scenes": 2, "dialogs": 2}, "furniture": {"scenes": 1, "dialogs": 1}},
        "splits": {"train": 30, "dev": 4, "devtest": 33, "teststd": 33},
        "unseen": {"stores": 0.2, "items": 0.15, "share": 0.2},
        "scene": {"cameras": 6, "look_alikes": 1},
        "dialog": {
            "mention_kinds": {"look": 0.15, "pointing": 0.4, "order": 2, "anchor": 4, "history_anchor": 4},
            "sparing": True,
            "anchor_chain": 2,
            "views": 4,
            "two_views": 0.7,
            "exclusions": 0.3,
            "comes_back": 0.5,
            "sets": 0.3,
            "absent": 0.12,
            "corrections": 0.15,
            "max_turns": 14,
            "min_goals": 5,
        },
    },
}
