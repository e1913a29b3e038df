"""Crash report files."""

import json
import platform
import traceback
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from saves.export import build_export_payload
from saves.format import SaveError, build_save_envelope
from saves.replays import get_game_version
from tui.session.services import GameServices

MAX_REPORTED_KEYS = 60


def write_crash_report(error: BaseException, services: GameServices, key_history: list[str]) -> Path:
    """Write a report that is also the last valid save: loading it and replaying its keys repeats `error`."""
    if services.crash_context.campaign_session:
        with suppress(SaveError):
            services.crash_context.last_saved_state = build_export_payload(
                services.crash_context.campaign_session.campaign_save.slot
            )
    report = {
        "version": get_game_version(),
        "python": platform.python_version(),
        "traceback": "".join(traceback.format_exception(error)).splitlines(),
        "keys": key_history[-MAX_REPORTED_KEYS:],
        "action": repr(services.crash_context.fight_session.action_in_progress)
        if services.crash_context.fight_session
        else None,
        **(
            build_save_envelope(*services.crash_context.last_saved_state)
            if services.crash_context.last_saved_state
            else {}
        ),
    }
    path = services.store.root / "crashes" / f"{datetime.now():%Y%m%d-%H%M%S}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(report, indent=1), encoding="utf-8")
    return path
