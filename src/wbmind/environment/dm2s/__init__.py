"""The WBA hackathon's delayed match-to-sample task, as a Gymnasium environment."""

from wbmind.environment.dm2s.config import read_config
from wbmind.environment.dm2s.env import DM2SEnv
from wbmind.environment.dm2s.factory import PROFILES, make_env
from wbmind.environment.dm2s.games import GAMES, POINTS
from wbmind.environment.dm2s.settings import ChallengeSettings
from wbmind.environment.dm2s.trials import Stimulus, TrialOutcome

__all__ = [
    "GAMES",
    "POINTS",
    "PROFILES",
    "ChallengeSettings",
    "DM2SEnv",
    "Stimulus",
    "TrialOutcome",
    "make_env",
    "read_config",
]
