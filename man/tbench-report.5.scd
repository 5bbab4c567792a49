tbench-report(5)

# NAME

tbench-report - the JSON that tbench writes, and its saved machines

# DESCRIPTION

One shape serves probe, run, watch and compare. Its schema, with every key, is
installed as share/tbench/report.schema.json. Readers ignore keys that they do
not know, and a fact that is not known is null. Every later tbench opens a
report or a saved machine of format version 1.

# TOP LEVEL

*format*, *format_version*, *kind*
	"tbench", 1, and the command that wrote it.

*complete*
	False if the run was interrupted.

*machine*
	cpu, budget, limits, cuda, launcher, variables and runtimes.

*results*, *references*
	The rows, and those of the workloads that track the machine's drift.

*findings*
	Each has an id, a severity, a message and a fix. See *tbench-findings*(7).

*run*, *recommendations*
	The conditions of a run, and the smallest counts within 5% of the best.

*settings*, *workers*
	From probe: what exec would set, and each share of the budget.

*watch*
	From watch: totals over the whole tree, its threads and its processes.

*comparisons*, *gate*, *differences*, *reports*, *fleet*
	From compare and run --by. The gate's status is pass, fail or error. The
	results of a comparison are those of its last report.

# ROWS

*id*
	The benchmark, then /axis=value for each axis in order of name, with / and
	% in values percent-encoded. An axis at its neutral value is left out.

*workload_version*
	Rises when the work changes. Rows of different versions are incomparable.

*status*
	ok, skipped or failed. The last two have a reason and no samples.

*samples*
	One value for each round. Readers recompute every summary from these.

*counters*
	The median over the rounds, or the maximum for threads_seen and peak_rss_bytes.

*details*
	Texts, such as the library's path and kernel.

# COMPARISONS

*base*, *new*
	The medians, in the base's unit.

*ratio*, *interval*
	The new cost over the base's, so above 1 is worse; and its 95% interval.

*verdict*
	slower, faster, same, unresolved, drifted, incomparable, failed, skipped,
	missing or added.

# SAVED MACHINES

A folder with the files of /sys and /proc that probe reads, and a folder named
tbench with the format version, the CPUID registers and the GPUs.

# SEE ALSO

*tbench*(1)
