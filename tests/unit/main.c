#include "unit.h"

int main(int argc, char **argv)
{
	Suite *suite = suite_create(argc > 0 ? argv[0] : "tbench");
	TCase *tests = tcase_create("all");
	add_tests(tests);
	suite_add_tcase(suite, tests);
	SRunner *runner = srunner_create(suite);
	srunner_run_all(runner, CK_ENV);
	int failed = srunner_ntests_failed(runner);
	srunner_free(runner);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
