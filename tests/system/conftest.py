import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "tools"))  # for spume_tools


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: left out under the sanitizers")


def pytest_collection_modifyitems(items):
    """A worker takes a file at a time, so a long one that started late would leave the others idle."""
    long = "slurm", "ranks", "water", "random_cases", "balance", "option_pairs", "memory", "growth", "signals"
    first = [f"test_{name}" for name in long]
    items.sort(key=lambda item: first.index(item.path.stem) if item.path.stem in first else len(first))
