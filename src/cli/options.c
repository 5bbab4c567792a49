#include "cli/options.h"

#include <stddef.h>

#include "probe/shares.h"

#define FIELD(name) .offset = offsetof(struct tb_args, name)

enum {
	REPORTING = TB_PROBE | TB_RUN | TB_COMPARE | TB_SHOW,
	WITH_ROWS = TB_RUN | TB_COMPARE | TB_SHOW
};

/* clang-format off */
const struct tb_option tb_options[] = {
	{ "--print", "WHAT", TB_PROBE, tb_parse_text,
	  "print only this, for scripts", FIELD(print), .choices = "threads,env,cpus" },
	{ "--workers", "N", TB_PROBE | TB_EXEC, tb_parse_count,
	  "split the budget among N processes", FIELD(workers), .min = 1, .max = TB_MAX_WORKERS },
	{ "--worker", "I", TB_PROBE | TB_EXEC, tb_parse_count,
	  "one share of those, counted from 0", FIELD(worker), .max = TB_MAX_WORKERS },
	{ "--pin", NULL, TB_EXEC, tb_parse_flag,
	  "also bind the program to its CPUs", FIELD(pin) },
	{ "--save", "DIR", TB_PROBE, tb_parse_text,
	  "save this machine, for --sysroot", FIELD(save) },
	{ "--sysroot", "DIR", TB_PROBE, tb_parse_text,
	  "replay a saved tree of /sys and /proc", FIELD(source.sysroot) },
	{ "--topology", "XML", TB_PROBE, tb_parse_text,
	  "replay a file from lstopo", FIELD(source.topology) },
	{ "--cpuid", "FILE", TB_PROBE, tb_parse_text,
	  "replay a CPUID dump", FIELD(source.cpuid) },

	{ "--threads", "LIST", TB_RUN, tb_parse_sweep,
	  "thread counts, auto or max (default: a ladder up to max)", .repeats = false },
	{ "--streams", "LIST", TB_RUN, tb_parse_sweep,
	  "sizes of the stream pool", .repeats = false },
	{ "--backend", "LIST", TB_RUN, tb_parse_sweep,
	  "back ends; one that is named must work", .choices = "cpu,cuda" },
	{ "--axis", "NAME=LIST", TB_RUN, tb_parse_sweep,
	  "the values of any axis", .repeats = true },
	{ "--env", "NAME=LIST", TB_RUN, tb_parse_sweep,
	  "an environment variable as an axis", .repeats = true },
	{ "--iter", "N", TB_RUN, tb_parse_sweep,
	  "launch: roots in each repeat (100000)", .repeats = false },
	{ "--warmup-iter", "N", TB_RUN, tb_parse_sweep,
	  "launch: untimed roots (10)", .repeats = false },
	{ "--benchmark-iter", "N", TB_RUN, tb_parse_sweep,
	  "launch: timed repeats (3)", .repeats = false },
	{ "--rounds", "N", TB_RUN, tb_parse_count,
	  "observations of each case (10)", FIELD(rounds), .min = 1, .max = 100000 },
	{ "--timeout", "SECONDS", TB_RUN | TB_PROBE, tb_parse_number,
	  "for one observation (120), or the GPU driver's answer (60)",
	  FIELD(timeout), .min = 0.001, .max = 1e7 },
	{ "--cuda-path", "DIR", TB_RUN | TB_PROBE, tb_parse_cuda_path,
	  "look here first for the CUDA driver, cuBLAS and cuDNN", .repeats = true },
	{ "--list", NULL, TB_RUN, tb_parse_flag,
	  "print the ids of the cases, and measure nothing", FIELD(list) },

	{ "--filter", "REGEX", WITH_ROWS, tb_parse_filter,
	  "keep only the ids that match", .repeats = true },
	{ "--exclude", "REGEX", WITH_ROWS, tb_parse_filter,
	  "drop the ids that match", .repeats = true },
	{ "--label", "TEXT", TB_PROBE | TB_RUN, tb_parse_text,
	  "a name for the report", FIELD(label) },
	{ "--format", "FORMAT", REPORTING, tb_parse_format,
	  "the format of standard output (text)", .repeats = false },
	{ "--json", NULL, REPORTING, tb_parse_format,
	  "the same as --format json", .repeats = false },
	{ "--output", "[FORMAT:]FILE", REPORTING, tb_parse_output,
	  "also write the report to a file", .alias = "-o", .repeats = true },
	{ "--strict", NULL, TB_ANY_COMMAND, tb_parse_flag,
	  "exit with 1 if there is a warning", FIELD(strict) },
	{ "--quiet", NULL, TB_ANY_COMMAND, tb_parse_flag,
	  "no progress and no notes; errors are still printed", FIELD(quiet), .alias = "-q" },
	{ "--help", NULL, TB_ANY_COMMAND, tb_parse_flag,
	  "print this help", FIELD(help), .alias = "-h" },
	{ "--version", NULL, TB_ANY_COMMAND, tb_parse_flag,
	  "print the version", FIELD(version) },
	{ 0 },
};
/* clang-format on */
