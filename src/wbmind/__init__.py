"""A brain-inspired, modular cognitive architecture."""

import gymnasium

gymnasium.register("wbmind/DM2S-v0", entry_point="wbmind.environment.dm2s:make_env")
