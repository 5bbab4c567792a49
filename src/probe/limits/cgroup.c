#include "probe/limits/cgroup.h"

#include "os/file.h"

/* Far deeper than any real cgroup; it bounds the work on a damaged saved machine. */
enum { DEEPEST_CGROUP = 256 };

struct tb_cgroup_files tb_cgroup_files_read(const char *root, const char *process)
{
	/* Always our own mounts: they are where we can read any process's cgroup. */
	char *mounts = tb_root_read(root, "/proc/self/mountinfo");
	if (!mounts)
		mounts = tb_root_read(root, "/proc/mounts");
	return (struct tb_cgroup_files){
		.membership = tb_root_read(root, "%s/cgroup", process),
		.cpuset = tb_root_read(root, "%s/cpuset", process),
		.mounts = mounts,
	};
}

void tb_cgroup_files_free(struct tb_cgroup_files *files)
{
	free(files->membership);
	free(files->cpuset);
	free(files->mounts);
}

struct membership {
	char *path;
	char *controllers; /* of a v1 hierarchy; NULL for v2 */
};

/* Lines are "ID:CONTROLLERS:PATH". A hybrid host lists "0::/" even for a controller on v1. */
static struct membership find_membership(const char *text, const char *controller)
{
	struct membership found = { 0 };
	TB_EACH_PART(line, text, "\r\n") {
		strsep(&line, ":"); /* the ID */
		const char *controllers = strsep(&line, ":");
		const char *path = line;
		if (!path)
			continue;
		if (!*controllers) {
			tb_replace(&found.path, tb_strdup(path));
		} else if (tb_has_word(controllers, ",", controller)) {
			tb_replace(&found.path, tb_strdup(path));
			found.controllers = tb_strdup(controllers);
			break;
		}
	}
	return found;
}

/* The kernel writes a space as \040. This undoes that, in place. */
static char *unescape(char *field)
{
	char *out = field;
	for (const char *in = field; *in; out++) {
		if (*in == '\\' && strspn(in + 1, "01234567") >= 3) {
			*out = (char)((in[1] - '0') << 6 | (in[2] - '0') << 3 | (in[3] - '0'));
			in += strlen("\\040");
		} else {
			*out = *in;
			in++;
		}
	}
	*out = '\0';
	return field;
}

struct mount {
	const char *root, *point, *type, *options;
};

/* Skips `skipped` fields of a line and takes the next one. NULL if the line has ended. */
static char *take_field(char **line, int skipped)
{
	for (int i = 0; i < skipped; i++)
		strsep(line, " ");
	return strsep(line, " ");
}

/*
 * Cuts the line apart, and points the mount's fields into it. In mountinfo it is "ID PARENT DEV
 * ROOT POINT ... - TYPE SOURCE OPTIONS", and in /proc/mounts "SOURCE POINT TYPE OPTIONS ...".
 */
static bool parse_mount(char *line, struct mount *mount)
{
	char *dash = strstr(line, " - ");
	if (dash)
		*dash = '\0';
	char *root = dash ? take_field(&line, 3) : NULL;
	char *point = take_field(&line, dash ? 0 : 1);
	if (!point)
		return false;
	if (dash)
		line = dash + strlen(" - ");
	mount->root = root ? unescape(root) : "/";
	mount->point = unescape(point);
	mount->type = take_field(&line, 0);
	mount->options = take_field(&line, dash ? 1 : 0);
	return dash || mount->options;
}

static bool holds(const struct mount *mount, const char *controller, bool v2)
{
	if (v2)
		return tb_equal(mount->type, "cgroup2");
	return tb_equal(mount->type, controller) ||
	       (tb_equal(mount->type, "cgroup") && tb_has_word(mount->options, ",", controller));
}

/* The part of `path` below a mount's root, or NULL. In a container the root is a prefix of it. */
static const char *below(const char *path, const char *root)
{
	const char *rest = tb_equal(root, "/") ? path : tb_after(path, root);
	if (!rest || tb_has_word(rest, "/", ".."))
		return NULL;
	/* "/docker/abc" is not below "/docker/ab". */
	if (*rest && *rest != '/')
		return NULL;
	return rest;
}

/* Replaces `levels` with the folder `rest` below a mount point, and its parents up to there. */
static void list_levels(const char *point, const char *rest, struct tb_strings *levels)
{
	if (!rest || tb_equal(rest, "/"))
		rest = "";
	char *folder = tb_format("%s%s", point, rest);
	tb_strings_free(levels);
	tb_strings_add(levels, folder);
	while (levels->count < DEEPEST_CGROUP) {
		char *slash = strrchr(folder + strlen(point), '/');
		if (!slash)
			break;
		*slash = '\0';
		tb_strings_add(levels, folder);
	}
	free(folder);
}

/*
 * Of several mounts, this takes the one that shows the most ancestors of `path`. A later mount at
 * the same point hides an earlier one, so it wins whatever it shows.
 */
static bool find_mount(const char *mounts, const char *controller, const char *path,
		       struct tb_cgroup *group)
{
	const char *chosen = NULL;
	long best = 0;
	TB_EACH_PART(line, mounts, "\r\n") {
		struct mount mount;
		if (!parse_mount(line, &mount) || !holds(&mount, controller, group->v2))
			continue;
		const char *rest = below(path, mount.root);
		/* A mount that does not hold the path is the last resort. */
		long shown = rest ? (long)strlen(rest) : -1;
		if (!chosen || shown > best || tb_equal(mount.point, chosen)) {
			best = shown;
			chosen = mount.point;
			group->is_cut_off = !tb_equal(mount.root, "/");
			list_levels(mount.point, rest, &group->levels);
		}
	}
	return group->levels.count > 0;
}

/* With no list of mounts, assumes that the hierarchy is where systemd and Docker mount it. */
static void assume_usual_mount(const struct membership *member, const char *path,
			       struct tb_cgroup *group)
{
	struct tb_text point = { 0 };
	tb_text_add(&point, "/sys/fs/cgroup");
	if (!group->v2)
		tb_text_add(&point, "/%s", member->controllers);
	list_levels(point.data, below(path, "/"), &group->levels);
	free(point.data);
}

struct tb_cgroup tb_cgroup_find(const struct tb_cgroup_files *files, const char *controller)
{
	struct membership member = find_membership(files->membership, controller);
	const char *path = "/";
	if (member.path)
		path = member.path;
	else if (files->cpuset && tb_equal(controller, "cpuset"))
		path = files->cpuset;
	/* Without a membership file, a v1 mount of the controller is the only sign of v1. */
	struct tb_cgroup group = { .v2 = member.path && !member.controllers };
	if (!find_mount(files->mounts, controller, path, &group) && !member.controllers) {
		group.v2 = true;
		find_mount(files->mounts, controller, path, &group);
	}
	if (!files->mounts)
		assume_usual_mount(&member, path, &group);
	free(member.path);
	free(member.controllers);
	return group;
}
