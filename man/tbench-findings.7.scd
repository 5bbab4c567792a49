tbench-findings(7)

# NAME

tbench-findings - what each finding means

# DESCRIPTION

A finding has a stable id, a message with the numbers seen, and a fix. Its
severity is info, warning or error, and *--strict* fails on the last two. What
a benchmark provokes on purpose is info.

# THE MACHINE AND THE ENVIRONMENT

*threads-exceed-quota*
	Runtimes, or the cases of a run, have more threads than the quota has CPUs.

*threads-exceed-mask*
	Runtimes will start more threads than the mask has CPUs.

*runtime-reads-no-variable*
	Such a runtime takes its count only from a call or a flag.

*bad-thread-variable*
	A thread variable is empty or is no valid count.

*variables-override*
	A runtime follows one variable where another asks for a different count.

*variable-breaks-runtime*
	A value that is valid for OpenMP makes another runtime fail.

*binding-shrinks-mask*
	OpenMP will pin the main thread, and later pools inherit that.

*efficiency-cores*
	A default team will put lock-step work on efficiency cores.

*task-limit*
	pids.max or RLIMIT_NPROC has no room for one pool.

*pod-without-limit*
	A Kubernetes pod sees the whole node. Set TBENCH_CPU_LIMIT.

*slurm-not-enforced*
	Slurm granted fewer CPUs than the mask allows.

*launcher-binding*
	The launcher bound the rank to fewer CPUs than it has threads.

*ranks-share-cpus*
	Unbound ranks each size their pools for the whole node.

*workers-exceed-budget*
	There are more workers than cores for them.

*pinning-under-quota*
	A quota shares these CPUs with others, so pinning is unwise.

*power-saving*
	The governor lowers timings and makes them unsteady.

*machine-loaded*
	Other work is using half of the CPUs or more.

# A RUN

*fastest-runtime*
	Which deployable runtime launches tasks fastest.

*paying-grain*
	The smallest measured grain at which threads beat a plain loop.

*core-kinds*
	What an efficiency core is worth, and whether adding them helps.

*workspace-spills*
	Requests did not fit; the fix is the capacity that ends it.

*streams-collide*
	Logical streams wrapped onto the same real one.

*streams-exceed-queues*
	There are more streams than CUDA_DEVICE_MAX_CONNECTIONS.

*launch-bound*
	Launching took 80% of the time or more.

*device-full*
	The GPU or the CPUs had no room for more streams.

*blas-threads-clamped*
	The BLAS took fewer threads than were asked for.

*old-blas-kernel*
	OpenBLAS leaves the CPU's widest vectors unused.

*noisy-samples*
	Medians are uncertain by 10% or more.

*two-peaked-samples*
	A case ran at one of two speeds, which its median hides.

*other-load*
	Other processes or other guests took CPU time during the run.

*ranks-share-node*
	Several ranks measured on one node at once.

*rank-holds-part-of-node*
	The launcher gave the rank only some of the node.

*program-ignores-threads*
	The command had the same threads at every count.

*best-workers*
	Which split into processes and threads gave most throughput.

# A WATCH, AND SOME RUNS

*oversubscribed*
	More threads than the budget were runnable, in a quarter of the samples or
	more.

*team-per-caller*
	Each thread that calls into OpenMP has a team of its own.

*thread-churn*
	Threads keep starting and ending.

*pinned-together*
	Busy threads share a mask that is too small, although more CPUs are allowed.

*two-openmp-runtimes*
	One process has loaded two.

*throttled*
	The quota stopped the cgroup in 5% of its periods or more.

*idle-spinning*
	Idle workers burn CPU.

*variable-had-no-effect*
	A thread variable is set that the runtime in use does not follow.

*blas-default-pool*
	OpenBLAS has its full pool. Its variable must be set before the process
	starts.

*cannot-tell*
	Sampling was too short, or was not allowed to look.

# A COMPARISON

*unresolved-slowdown*
	Rows are beyond the margin, but the test is not sure.

*machine-drifted*
	Rows are worse by no more than the machine itself moved.

*rows-incomparable*
	The work or the unit of some rows changed.

*no-baseline*
	No baseline is from this kind of machine.

# SEE ALSO

*tbench*(1)
