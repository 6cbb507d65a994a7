from tests.runner.rig import rig

__all__ = ["rig"]
