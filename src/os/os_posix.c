/* The part of os.h that is the same on every system. */
#include "os/os.h"

#include <limits.h>
#include <unistd.h>

const char *tb_os_hostname(void)
{
	static char name[_POSIX_HOST_NAME_MAX + 1];
	if (!name[0])
		gethostname(name, sizeof(name) - 1);
	return name;
}
