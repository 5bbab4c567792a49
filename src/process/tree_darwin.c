/* With no /proc the tree stays empty: watch refuses to start, and a sweep's counts are null. */
#include "process/tree.h"

bool tb_tree_is_supported(void)
{
	return false;
}

void tb_tree_adopt_orphans(void)
{
}

void tb_tree_sample(struct tb_tree *tree)
{
	tree->samples++;
}

void tb_tree_free(struct tb_tree *tree)
{
	free(tree->ignored.items);
}
