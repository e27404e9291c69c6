"""What a developer's machine may lack, and CI must have."""

import os

import pytest


def require(present, reason):
    if not present:
        if os.environ.get("CI") == "true":
            pytest.fail(reason)
        pytest.skip(reason, allow_module_level=True)
