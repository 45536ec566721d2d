"""Small cases that move fast, so that a few hundred steps hold many rebuilds, migrations and losses."""

import harness

# The water is thrown along an open trough, over a step and out of the domain.
SPILL_2D = """
dimensions = 2; deltap = 0.02; time = { end = 0.3; }; allow = { water_loss = true; };
domain = { min = [-0.1, -0.1]; max = [1.1, 0.6]; };
fluids = ( { name = "water"; sound_speed = 25; } );
geometry = (
  { name = "trough"; role = "wall"; shape = "tank"; min = [0, 0]; max = [1.0, 0.4]; open = ["x+", "z+"]; },
  { name = "water"; role = "fluid"; shape = "box"; min = [0.1, 0]; max = [0.7, 0.3]; velocity = [2.5, 0]; },
  { name = "step"; role = "wall"; shape = "box"; min = [0.8, 0]; max = [0.88, 0.06]; }
);
gauges = ( { name = "near"; position = [0.4]; }, { name = "far"; position = [0.9]; } );
probes = ( { name = "face"; position = [0.8, 0.03]; }, { name = "stream"; position = [0.6, 0.1]; } );
output = { frames_every = 0; series_every = 0.01; };
"""

SPILL_3D = """
deltap = 0.04; time = { end = 0.16; }; allow = { water_loss = true; };
domain = { min = [-0.15, -0.15, -0.15]; max = [0.76, 0.65, 0.5]; };
fluids = ( { name = "water"; sound_speed = 25; } );
geometry = (
  { name = "floor"; role = "wall"; shape = "box"; min = [0, 0, -0.12]; max = [0.72, 0.56, 0]; },
  { name = "water"; role = "fluid"; shape = "box"; min = [0, 0, 0]; max = [0.48, 0.4, 0.2]; velocity = [2.5, 1, 0]; },
  { name = "post"; role = "wall"; shape = "box"; min = [0.56, 0.2, 0]; max = [0.64, 0.32, 0.16]; }
);
gauges = ( { name = "near"; position = [0.3, 0.2]; }, { name = "far"; position = [0.6, 0.45]; } );
probes = ( { name = "face"; position = [0.56, 0.26, 0.06]; }, { name = "stream"; position = [0.4, 0.3, 0.1]; } );
output = { frames_every = 0; series_every = 0.01; };
"""

# Its particles lie on 4 lines of cells, so of 7 ranks some own nothing.
DROP_2D = """
dimensions = 2; deltap = 0.02; time = { end = 0.2; }; allow = { water_loss = true; };
fluids = ( { name = "water"; sound_speed = 25; } );
geometry = (
  { name = "plate"; role = "wall"; shape = "box"; min = [0, -0.06]; max = [0.2, 0]; },
  { name = "water"; role = "fluid"; shape = "box"; min = [0, 0]; max = [0.2, 0.2]; velocity = [1.5, -1]; }
);
probes = ( { name = "middle"; position = [0.1, 0.05]; } );
output = { frames_every = 0; series_every = 0.01; };
"""


def settings(**keys):
    """Options that override case keys, whose dots are written `__`."""
    return [f"--set={key.replace('__', '.')}={value}" for key, value in keys.items()]


class Runner:
    """Runs one case again and again, each time in a new folder."""

    def __init__(self, folder, text, *options):
        self.folder, self.options, self.count = folder, options, 0
        self.case = harness.write_case(folder, text)

    def __call__(self, *options, **launch):
        self.count += 1
        return harness.run(self.case, self.folder / f"run_{self.count}", *self.options, *options, **launch)


def assert_same_result(run, reference):
    assert run.hash == reference.hash
    assert run.series_texts() == reference.series_texts()
    for key in ("steps", "time", "particles", "rebuilds"):
        assert run.summary[key] == reference.summary[key], key


def per_rank(summary, key):
    return [rank[key] for rank in summary["per_rank"]]
