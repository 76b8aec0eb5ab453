"""A Ray on loopback that contacts no other host, for tests and benchmarks."""

import contextlib
import os
import sys
import tempfile
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from unittest import mock

CHECKED = "2.61.0"
"""The release whose sockets were traced, in a network namespace, under the settings below."""


@contextlib.contextmanager
def local_ray(cpus: int) -> Iterator[None]:
    """Import Ray only inside this, since it reads some of the settings as it loads."""
    assert "ray" not in sys.modules
    assert version("ray") == CHECKED, f"these settings are known to keep only Ray {CHECKED} on loopback"
    # Its sockets' paths must be short.
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as home:
        # Without this file, Ray asks the clouds' metadata addresses where it is, even with reporting off.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        settings = {
            "HOME": home,
            "RAY_USAGE_STATS_ENABLED": "0",
            # On any system, this makes the node's address 127.0.0.1, with no probe of a route outward.
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_DATA_DISABLE_PROGRESS_BARS": "1",
        }
        with mock.patch.dict(os.environ, settings):
            import ray

            ray.init(
                address="local",
                num_cpus=cpus,
                # Stated counts are not detected. On finding a TPU, Ray would ask a metadata address about it.
                num_gpus=0,
                resources={"TPU": 0},
                include_dashboard=False,
                object_store_memory=256 << 20,
                _node_ip_address="127.0.0.1",
                _temp_dir=home,
            )
            try:
                yield
            finally:
                ray.shutdown()
