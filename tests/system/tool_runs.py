"""Small runs for the tests of spume-report and spume-export, and a way to call those without a new Python."""

import harness
from spume_tools.program import start

# Markup, mathtext, a quote, a separator, a formula and a letter that Matplotlib's font lacks.
ODD_NAME = '=</script><b id="x">$\\nope{$, 水'
ODD_QUOTED = ODD_NAME.replace("\\", "\\\\").replace('"', '\\"')

# The tank turns anticlockwise about the origin, at 30 degrees a second.
ROLLING = f"""
name = "{ODD_QUOTED}"; dimensions = 2; deltap = 0.02; time = {{ end = 0.04; }};
geometry = (
  {{ name = "post"; role = "wall"; shape = "box"; min = [0.3, 0.26]; max = [0.36, 0.32]; }},
  {{ name = "tank"; role = "wall"; shape = "tank"; min = [0, 0]; max = [0.8, 0.2]; open = ["z+"];
    motion = {{ type = "constant"; angular_velocity = 30; pivot = [0, 0]; }}; }},
  {{ role = "fluid"; shape = "box"; min = [0, 0]; max = [0.8, 0.1]; }}
);
gauges = ( {{ name = "left"; position = [0.1]; }}, {{ name = "{ODD_QUOTED}"; position = [0.6]; }} );
probes = ( {{ name = "P1"; position = [0.4, 0.04]; }}, {{ name = "rider"; position = [0.7, 0.0]; on = "tank"; }} );
output = {{ frames_every = 0.02; series_every = 0.01; extra_fields = ["surface"]; }};
"""

# Water in one corner of a closed box, far from the origin.
BOXED = """
name = "boxed"; deltap = 0.05; time = { end = 0.005; };
geometry = (
  { role = "wall"; shape = "tank"; min = [412000, 5120000, 0]; max = [412000.8, 5120000.4, 0.4]; },
  { role = "fluid"; shape = "box"; min = [412000, 5120000, 0]; max = [412000.3, 5120000.2, 0.2]; }
);
"""


def run_text(folder, text, *options, **settings):
    return harness.run(harness.write_case(folder, text), folder / "run", *options, **settings)


def tool(name, *words):
    """The exit status."""
    return start(name, [str(word) for word in words])
