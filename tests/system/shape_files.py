"""Writes cases from shapes, and the files that shapes are read from."""

import shutil
import struct

import h5py
import harness
import numpy as np


def case_of(folder, *shapes, top="deltap = 0.05;"):
    listed = ",\n".join(f"{{ {shape} }}" for shape in shapes)
    return harness.write_case(folder, f"{top} time = {{ end = 1; }}; geometry = ( {listed} );")


def cube_facets(side):
    """Anticlockwise from outside, with the lid last."""
    square = np.array([[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]])
    faces = [np.roll(np.c_[square, [high] * 6], axis + 1, 1)[:: 2 * high - 1] for axis in range(3) for high in (0, 1)]
    return side * np.reshape(faces, (12, 3, 3))


def write_stl(path, facets, header=b"cube"):
    records = [struct.pack("<12fH", 0, 0, 0, *facet.ravel(), 0) for facet in facets]
    path.write_bytes(header.ljust(80) + struct.pack("<I", len(facets)) + b"".join(records))


def write_grid(path, heights, cell, corner=(0, 0)):
    rows, columns = heights.shape
    header = f"ncols {columns}\nnrows {rows}\nxllcorner {corner[0]}\nyllcorner {corner[1]}\ncellsize {cell}"
    np.savetxt(path, heights[::-1], header=header, comments="")


def lattice(*counts):
    return (np.indices(counts).reshape(len(counts), -1).T + 0.5) * 0.05


def write_h5sph(path, real="f4", order=1):
    """Water in a cube of 0.4 with no lid, whose floor is patch 2."""
    facets, water = cube_facets(0.4)[:10, ::-1], lattice(8, 8, 4)
    normals = np.cross(facets[:, 1] - facets[:, 0], facets[:, 2] - facets[:, 0]) / 0.16
    counts = [len(water), 30, 10]
    fields = {"ParticleType": np.repeat([1, 2, 3], counts), "AbsoluteIndex": np.arange(sum(counts))}
    fields["KENT"] = np.r_[np.zeros(sum(counts) - 2, int), 2, 2]
    for axis in range(3):
        fields[f"Coords_{axis}"] = np.r_[water, facets.reshape(-1, 3), facets.mean(1)][:, axis]
        fields[f"Normal_{axis}"] = np.r_[np.zeros(sum(counts) - 10), normals[:, axis]]
        fields[f"VertexParticle{axis + 1}"] = np.r_[[0] * (sum(counts) - 10), len(water) + axis + 3 * np.arange(10)]
    names = list(fields)[::order]
    types = [(name, real if fields[name].dtype.kind == "f" else "i4") for name in names]
    with h5py.File(path, "w") as file:
        file["Compound"] = np.rec.fromarrays([fields[name] for name in names], dtype=types)


def case_of_every_file(folder, is_shared=True):
    """Uses each kind of file several times, or else a copy of it each time."""
    write_stl(folder / "cube", cube_facets(0.2)[:11])
    write_grid(folder / "grid", np.array([[0, 0.1], [0.05, 0.2]]), 0.2)
    write_h5sph(folder / "crixus")
    np.savetxt(folder / "points", lattice(3, 3, 3))
    uses = [
        ("wall", "mesh", "cube", ""),
        ("wall", "mesh", "cube", "thickness = 0.1;"),
        ("fluid", "mesh", "cube", "rotate = [0, 20, 0];"),
        ("wall", "terrain", "grid", 'nodes = "edges";'),
        ("wall", "terrain", "grid", ""),
        ("wall", "particles", "crixus", "kent = 2;"),
        ("wall", "particles", "crixus", ""),
        ("fluid", "particles", "crixus", ""),
        ("fluid", "particles", "points", ""),
        ("wall", "particles", "points", "scale = 1.1;"),
    ]
    shapes = []
    for number, (role, shape, name, keys) in enumerate(uses):
        file = name if is_shared else shutil.copy(folder / name, folder / f"{name}{number}")
        shapes.append(f'role = "{role}"; shape = "{shape}"; file = "{file}"; translate = [{number}, 0, 0]; {keys}')
    return case_of(folder, *shapes)
