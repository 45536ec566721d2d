#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>

void skip_suite(const char *reason) {
  printf("skipped: %s\n", reason);
  exit(77); /* SKIP_RETURN_CODE in tests/CMakeLists.txt */
}

int main(int argc, char **argv) {
  (void)argc;
  Suite *suite = suite_create(argv[0]);
  TCase *tests = tcase_create("tests");
  tcase_set_timeout(tests, 300); /* against a hang, not a measure of speed */
  add_tests(tests);
  suite_add_tcase(suite, tests);
  SRunner *runner = srunner_create(suite);
  srunner_run_all(runner, CK_ENV);
  const int failed = srunner_ntests_failed(runner);
  srunner_free(runner);
  return failed > 0;
}
