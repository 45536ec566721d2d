"""Reads particles with VTK's own readers, as ParaView does, and gives them as Run.frame() does."""

import numpy as np
from harness import by_id
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOHDF import vtkHDFReader
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader


def read_with_vtk(path, piece=0, pieces=1):
    """What one of `pieces` processes gets. Insists on one vertex cell for each point."""
    is_polydata = path.suffix == ".vtp"
    reader = vtkXMLPolyDataReader() if is_polydata else vtkHDFReader()
    reader.SetFileName(str(path))
    reader.UpdatePiece(piece, pieces, 0)
    cloud = reader.GetOutput()
    count, data = cloud.GetNumberOfPoints(), cloud.GetPointData()
    cells = cloud.GetVerts() if is_polydata else cloud.GetCells()
    assert cloud.GetNumberOfCells() == count > 0
    np.testing.assert_equal(vtk_to_numpy(cells.GetConnectivityArray()), np.arange(count))
    np.testing.assert_equal(vtk_to_numpy(cells.GetOffsetsArray()), np.arange(count + 1))
    arrays = {data.GetArrayName(k): vtk_to_numpy(data.GetArray(k)) for k in range(data.GetNumberOfArrays())}
    return by_id({**arrays, "Points": vtk_to_numpy(cloud.GetPoints().GetData())})
