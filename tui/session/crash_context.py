"""The record of which game is open, for the crash report and the final save on exit."""

from __future__ import annotations  # or defining a class would resolve the lazy imports in its fields

from typing import Any, Protocol

from attrs import define

from saves.format import SaveSummary
lazy from saves.campaigns import CampaignSave
lazy from tui.session.autosave import Autosave
lazy from tui.session.fight import FightSession


class OpenCampaign(Protocol):
    """The part of `CampaignSession` that is needed on exit."""

    autosave: Autosave
    campaign_save: CampaignSave

    @property
    def save_error(self) -> str: ...

    def save_game(self) -> None: ...


@define
class CrashContext:
    """`last_saved_state` is the summary and payload of the skirmish save that was last read or written."""

    fight_session: FightSession | None = None
    campaign_session: OpenCampaign | None = None
    last_saved_state: tuple[SaveSummary, dict[str, Any]] | None = None

    @property
    def current_session(self) -> FightSession | OpenCampaign | None:
        return self.fight_session or self.campaign_session
