from importlib.util import find_spec

from tests.required import require


def require_extra():
    found = all(map(find_spec, ("faust", "kafka", "prometheus_client")))
    require(found, 'These tests need the extra: pip install ".[cluster]"')
