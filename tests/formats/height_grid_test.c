#include "base/heap.h"
#include "formats/fixture.h"
#include "formats/terrain/height_grid.h"

#include <math.h>

#define SIZE "ncols 3\nnrows 2\n"
#define PLACE "xllcorner 500000\nyllcorner 4600000\ncellsize 2\n"
#define GRASS "north: 4600004\nsouth: 4600000\neast: 500006\nwest: 500000\nrows: 2\ncols: 3\n"

static height_grid grid;

static const char *const spellings[] = {
    SIZE PLACE "1 2 -9999\n4 5.5 6\n",
    "\uFEFFNROWS\t2\r\nNCOLS 3\r\nXLLCENTER 500001\r\nYLLCENTER 4600001,0\r\nDX 2\r\nDY 2\r\nNODATA_value 0\r\n"
    "\r\n1 2 0,0 4\r\n5,5 6",
    "A title\n" SIZE "# a comment\n" PLACE "NODATA_value -3.402823e38\n1 2 -3.4028234663852886e+38\n4 5.5 6\n# end\n",
    SIZE PLACE "nodata_value NaN\n1 2 -nan\n4 5.5 6\n",
    GRASS "1 2 *\n4 5.5 6\n",
    "proj: 1\nzone:11\n" GRASS "null: none\ntype: float\n1 2 none\n4 5.5 6\n",
    GRASS "null:-1\nmultiplier : 0.5\n2 4 -1\n8 11 12\n",
};

START_TEST(every_spelling_gives_the_same_grid) {
  EXPECT_READ(height_grid_read(text_write(spellings[_i]), &grid));
  ck_assert(grid.columns == 3 && grid.rows == 2);
  ck_assert(grid.origin[0] == 500001 && grid.origin[1] == 4600001 && grid.spacing[0] == 2 && grid.spacing[1] == 2);
  ck_assert(bytes_equal(grid.heights, (float[]){4, 5.5F, 6, 1, 2}, 5 * sizeof(float)));
  ck_assert(isnan(grid.heights[5]) && !grid.looks_like_degrees);
  height_grid_stretch_to_edges(&grid);
  ck_assert(grid.origin[0] == 500000 && grid.origin[1] == 4600000 && grid.spacing[0] == 3 && grid.spacing[1] == 4);
  height_grid_release(&grid);
}

START_TEST(degrees_are_noticed) {
  EXPECT_READ(
      height_grid_read(text_write(SIZE "xllcorner -116.3\nyllcorner 48.7\ndx 0.0004\ndy 0.0003\n1 2 3 4 5 6"), &grid));
  ck_assert(grid.looks_like_degrees && grid.spacing[0] == 0.0004 && grid.spacing[1] == 0.0003);
  height_grid_release(&grid);
}

static const refusal refusals[] = {
    {"0 0 1\n0 1 1\n", "input: this is not an ESRI or GRASS ASCII grid"},
    {SIZE PLACE "1.0 2.0 3.0\n4.0 5.0\n",
     "input:7: expected a finite height or the header's mark for no data, but the file ends"},
    {SIZE PLACE "1 2 3\n4 5 6\n7 8 9\n", "input:8: there is more than the 3 by 2 values"},
    {SIZE PLACE "1 2 3\n4 nan 6\n", "input:7: expected a finite height"},
    {SIZE PLACE "1 2 3\n4 1e39 6\n", "found \"1e39\""},
    {SIZE PLACE "* * *\n* * *\n", "every cell is marked"},
    {"ncols 30000\nnrows 30000\n" PLACE "1 2 3\n", "declares 30000 by 30000 values, but only"},
    {"ncols 4294967296\nnrows 4294967296\n" PLACE "1 2 3\n", "at most 1,000,000,000"},
    {"ncols -3\n", "input:1: ncols is -3"},
    {"ncols 2.5\n", "a whole number"},
    {"ncols\n3\n", "input:1: expected a value"},
    {SIZE "ncols 3\n", "input:3: ncols is given twice"},
    {SIZE "cellsize 0\n", "must be above 0"},
    {SIZE "xllcorner inf\n", "input:3: expected a finite number"},
    {SIZE "xllcorner 0\nyllcorner 0\n1 2 3 4 5 6\n", "without cellsize"},
    {SIZE PLACE "xllcenter 0\n1 2 3 4 5 6\n", "both xllcorner and xllcenter"},
    {"north: 0\nsouth: 1\neast: 1\nwest: 0\nrows: 2\ncols: 2\n1 2 3 4", "north must be greater than south"},
    {"north: 48:42:30N\n", "input:1: north is in degrees"},
};

START_TEST(a_bad_grid_is_refused) {
  EXPECT_REFUSED(height_grid_read(text_write(refusals[_i].text), &grid), refusals[_i].message);
  ck_assert_ptr_null(grid.heights);
}

START_TEST(a_geotiff_is_refused) {
  EXPECT_REFUSED(height_grid_read(bytes_write("II*\0\10\0\0", 8), &grid), "input: this is a GeoTIFF");
  ck_assert_ptr_nonnull(strstr(status_message(), "gdal_translate -of AAIGrid"));
  EXPECT_REFUSED(height_grid_read(bytes_write("\1\0\2\0", 4), &grid),
                 "If it is a binary grid, convert it with gdal_translate");
}

void add_tests(TCase *tests) {
  scratch_add(tests);
  tcase_add_loop_test(tests, every_spelling_gives_the_same_grid, 0, COUNT_OF(spellings));
  tcase_add_test(tests, degrees_are_noticed);
  tcase_add_loop_test(tests, a_bad_grid_is_refused, 0, COUNT_OF(refusals));
  tcase_add_test(tests, a_geotiff_is_refused);
}
