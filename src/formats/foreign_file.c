#include "formats/foreign_file.h"

#include "base/heap.h"

#include <string.h>

typedef enum { RASTER, DATA_SET, ARCHIVE, POINT_CLOUD, OTHER_MESH, CAD_MODEL, MAP_LAYER, NOT_FETCHED } file_family;

typedef struct {
  const char *start;
  size_t length;
  const char *name;
  file_family family;
} signature;

#define STARTS(bytes) bytes, sizeof(bytes) - 1

static const signature SIGNATURES[] = {
    {STARTS("II*\0"), "a GeoTIFF or another TIFF image", RASTER},
    {STARTS("MM\0*"), "a GeoTIFF or another TIFF image", RASTER},
    {STARTS("II+\0"), "a GeoTIFF or another TIFF image", RASTER},
    {STARTS("MM\0+"), "a GeoTIFF or another TIFF image", RASTER},
    {STARTS("EHFA_HEADER_TAG"), "an Erdas Imagine raster", RASTER},
    {STARTS("DSAA"), "a Surfer grid", RASTER},
    {STARTS("DSBB"), "a Surfer grid", RASTER},
    {STARTS("DSRB"), "a Surfer grid", RASTER},
    {STARTS("\x89PNG"), "a PNG image", RASTER},
    {STARTS("\xff\xd8\xff"), "a JPEG image", RASTER},
    {STARTS("\0\0\0\x0cjP  "), "a JPEG 2000 image", RASTER},
    {STARTS("<VRTDataset"), "a GDAL virtual raster", RASTER},
    {STARTS("SQLite format 3\0"), "a GeoPackage or another SQLite database", DATA_SET},
    {STARTS("CDF\x01"), "a NetCDF file", DATA_SET},
    {STARTS("CDF\x02"), "a NetCDF file", DATA_SET},
    {STARTS("CDF\x05"), "a NetCDF file", DATA_SET},
    {STARTS("\x89HDF"), "an HDF5 file, such as NetCDF-4, BAG or h5sph", DATA_SET},
    {STARTS("PK\x03\x04"), "a zip archive, or a format built on one, such as 3MF or xlsx", ARCHIVE},
    {STARTS("\x1f\x8b"), "a gzip archive", ARCHIVE},
    {STARTS("BZh91AY"), "a bzip2 archive", ARCHIVE},
    {STARTS("\xfd\x37zXZ"), "an xz archive", ARCHIVE},
    {STARTS("\x28\xb5\x2f\xfd"), "a Zstandard archive", ARCHIVE},
    {STARTS("7z\xbc\xaf"), "a 7-Zip archive", ARCHIVE},
    {STARTS("Rar!\x1a"), "a RAR archive", ARCHIVE},
    {STARTS("LASF"), "a LAS or LAZ point cloud", POINT_CLOUD},
    {STARTS("ASTM-E57"), "an E57 point cloud", POINT_CLOUD},
    {STARTS("ply\n"), "a PLY file", OTHER_MESH},
    {STARTS("ply\r"), "a PLY file", OTHER_MESH},
    {STARTS("glTF"), "a glTF scene", OTHER_MESH},
    {STARTS("Kaydara FBX"), "an FBX scene", OTHER_MESH},
    {STARTS("# vtk DataFile"), "a VTK file", OTHER_MESH},
    {STARTS("ISO-10303-21"), "a STEP or IFC model", CAD_MODEL},
    {STARTS("3D Geometry File Format"), "a Rhino model", CAD_MODEL},
    {STARTS("BLENDER-v"), "a Blender scene", CAD_MODEL},
    {STARTS("AC10"), "a DWG drawing", CAD_MODEL},
    {STARTS("\0\0\x27\x0a"), "a shapefile", MAP_LAYER},
    {STARTS("version https://git-lfs"), "a Git LFS pointer", NOT_FETCHED}};

#define TO_GRID "gdal_translate -of AAIGrid INPUT terrain.asc"

static const char *remedy_for(file_family family, wanted_file wanted) {
  if (family == NOT_FETCHED) return "Fetch the file itself with git lfs pull";
  if (family == ARCHIVE) return "Unpack it, or export its contents in that form";
  if (wanted == WANTED_PARTICLES) return "Export its points as rows of x, y and z";
  const bool is_model = family == OTHER_MESH || family == CAD_MODEL;
  if (wanted == WANTED_MESH && family == RASTER)
    return "For ground, use shape = \"terrain\", and convert it with " TO_GRID;
  if (wanted == WANTED_MESH)
    return family == CAD_MODEL ? "Export it as STL from a CAD program"
                               : "Make an STL of it, as MeshLab or ParaView can";
  if (is_model) return "Export it as STL, and use shape = \"mesh\"";
  if (family == RASTER) return "Convert it with " TO_GRID;
  if (family == DATA_SET) return "Find the name of its heights with gdalinfo, and convert those with " TO_GRID;
  return "Grid its heights, as PDAL or gdal_grid can, and convert the result with " TO_GRID;
}

spume_status foreign_file_explain(const char *path, const input_head *head, wanted_file wanted) {
  static const char *const readable[] = {"A mesh must be STL or OBJ", "A terrain must be an ESRI or GRASS ASCII grid",
                                         "Particles must be xyz text or h5sph"};
  for (const signature *known = SIGNATURES; known < SIGNATURES + COUNT_OF(SIGNATURES); known++)
    if (head->size >= known->length && memcmp(head->bytes, known->start, known->length) == 0)
      return status_fail(SPUME_BAD_INPUT, "%.1000s: this is %s. %s. %s", path, known->name, readable[wanted],
                         remedy_for(known->family, wanted));
  /* BIL, FLT and HGT grids have no signature. */
  const size_t length = head->size < HEAD_BYTES ? head->size : HEAD_BYTES;
  if (wanted != WANTED_TERRAIN || bytes_are_utf16(head->bytes, length) || !memchr(head->bytes, 0, length))
    return SPUME_BAD_INPUT;
  return status_fail(
      SPUME_BAD_INPUT,
      "%.1000s: this is not text: it holds zero bytes. %s. If it is a binary grid, convert it with " TO_GRID, path,
      readable[wanted]);
}
