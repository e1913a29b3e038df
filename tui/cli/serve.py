"""`remnant serve` and `remnant playtests`."""

import json
from argparse import Namespace
from importlib.util import find_spec

from content.library import ContentSources, UnknownNameError
from content.loading.packs import load_library
from engine.serialization.converter import converter, format_unknown_name
from saves.store import get_data_directory
from tui.ssh.config import (
    MEGABYTE,
    ServerConfig,
    configure_logging,
    get_playtests_directory,
    get_server_directory,
)
from tui.ssh.playtests import format_playtest_summary, load_playtest_results
lazy from tui.ssh import server  # requires the optional asyncssh

ASYNCSSH_MISSING_MESSAGE = (
    "`serve` needs asyncssh, which is not installed. In the game's folder, run `make serve`, "
    "or install the ssh extra: pip install '.[ssh]'"
)


def run_serve_command(args: Namespace) -> int:

    if find_spec("asyncssh") is None:
        raise OSError(ASYNCSSH_MISSING_MESSAGE)
    directory = get_server_directory(get_data_directory())
    packs = tuple(path.expanduser().absolute() for path in args.pack)
    library = load_library(ContentSources(pack_paths=packs), strict=True)
    featured_encounter_id = (args.feature or "").strip().lower()
    if args.feature is not None and featured_encounter_id not in library.encounters:
        raise UnknownNameError(format_unknown_name("encounter", args.feature, library.encounters))
    keys_path = (args.authorized_keys or directory / "authorized_keys").expanduser().absolute()
    config = ServerConfig(
        directory=directory,
        authorized_keys_path=keys_path,
        host=args.host,
        port=args.port,
        allows_guests=args.guests,
        packs=packs,
        max_players=args.max_players,
        login_timeout_seconds=args.login_seconds,
        idle_timeout_seconds=args.idle_minutes * 60,
        quota_bytes=args.storage_mb * MEGABYTE,
        guest_quota_bytes=args.guest_storage_mb * MEGABYTE,
        max_tables=args.max_tables,
        featured_encounter_id=featured_encounter_id,
    )
    configure_logging()
    server.run_server(config)
    return 0


def run_playtests_command(args: Namespace) -> int:

    configure_logging()
    results = load_playtest_results(get_playtests_directory(get_server_directory(get_data_directory())))
    print(
        json.dumps(converter.unstructure(results), indent=2)
        if args.json
        else format_playtest_summary(results)
    )
    return 0
