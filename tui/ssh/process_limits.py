"""The resource limits of the server's child processes."""

import resource
import sys

from tui.ssh.config import MEGABYTE

MAX_MEMORY_BYTES = 512 * MEGABYTE


def apply_resource_limits() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    hard_limit = resource.getrlimit(resource.RLIMIT_DATA)[1]
    if hard_limit == resource.RLIM_INFINITY and sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
