"""Identifying the content with which a playtest was fought."""

import json
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from attrs import evolve

from content.library import Library
lazy from content.factories import combatants
lazy from content.loading.toml_reader import read_pack_files
lazy from engine.campaign.content import CampaignContent

EARLIER_VERSION = "earlier"  # the fight or its campaign began before the content last changed
UNKNOWN_VERSION = "unknown"  # as in every result written by version 0.1.0


def hash_packs(packs: Iterable[Path]) -> str:
    """Hash the parsed tables of `packs`, so that comments and layout do not count. Empty for no packs."""
    tables = [table for pack in packs for _, table in read_pack_files(pack, [])]
    return sha256(json.dumps(tables, sort_keys=True, default=str).encode()).hexdigest()[:6] if tables else ""


def is_campaign_content_current(library: Library, content: CampaignContent) -> bool:
    """Whether `content` has the rules configuration, story and foes of `library`, ignoring heroes."""
    catalog = evolve(
        combatants.build_encounter_catalog(library, content.rules_id),
        characters=content.catalog.characters,
        teams=content.catalog.teams,
    )
    return (
        content.rules.config == library.rules[content.rules_id].config
        and content.acts == tuple(library.acts.get(act) for act in content.spec.acts)
        and content.contracts == library.contracts
        and content.catalog == catalog
    )
