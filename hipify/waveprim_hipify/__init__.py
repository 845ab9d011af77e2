"""The parts of the waveprim-hipify command."""
from pathlib import Path

HOME = Path(__file__).resolve().parent.parent


class Refusal(Exception):
    """Something that the user must put right. The message says what."""
